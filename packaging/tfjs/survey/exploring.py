"""Chooses which cases to run on which release."""

import math
from collections import Counter, defaultdict
from itertools import combinations, pairwise

from cases import RIGHT
from learning import EDGES, REACHES_GPU, Learner, thin_rules, union
from pictures import Picture, pictures_of
from registry import RELEASES, release_key
from rule_search import Pool, Tests
from runtimes import GPU_BACKENDS, Runtime
from store import History, Sample, Store

# The releases that are explored in their own right, besides the newest. On cpu and wasm the number is how many quarters
# of the cases run there, and on the GPU backends it is the calm rounds that are asked for.
ANCHORS = {
    "cpu": {"3.0.0": 2, "3.19.0": 1},
    "wasm": {"3.0.0": 2, "3.3.0": 1, "3.9.0": 1, "3.19.0": 3, "4.6.0": 1},
    "webgl": {"3.0.0": 1, "3.3.0": 2},
    "webgpu": {"4.6.0": 1},
    "webgl-f16": {},
}
# A shader takes a hundred times as long to compile as a CPU kernel to run. So the GPU backends get a part of each op's
# cases in a round, and an op rests once its rules have foretold some rounds on end.
NEWEST_CALM_ROUNDS = {"webgl": 3, "webgpu": 4, "webgl-f16": 1}
SPARE_ROUNDS = 5
TELLING_CASES = 3
LEAST_RIGHT = 4
SMALL_ON_GPU: set[Tests] = {("input=single",), ("rank<=0",)}
CASES_PER_SAVE = 200


def anchors_of(backend: str) -> list[str]:
    return [*ANCHORS[backend], RELEASES[-1]]


def round_size(pool: Pool) -> int:
    return max(4, round(math.pow(len(pool.samples), 0.7) / 4))


def trait_pairs(pool: Pool) -> list[int]:
    """For each two values of traits that occur together, the cases that have both."""
    values = [cases for name, each in pool.having.items() for cases in each.values() if cases != pool.everything]
    return list({both for first, second in combinations(values, 2) if (both := first & second)} | set(values))


def most_novel(pairs: list[int], candidates: int, tried: int, count: int) -> int:
    """Those of the candidates that show the most pairs of values which the tried cases lack."""
    chosen = 0
    for _ in range(min(count, candidates.bit_count())):
        pairs = [cases for cases in pairs if cases & candidates and not cases & (tried | chosen)]
        best = candidates & ~chosen
        for cases in sorted(pairs, key=int.bit_count, reverse=True):
            best = best & cases or best
        chosen |= best & -best
    return chosen


class Explorer:
    def __init__(self, store: Store, backend: str, samples: dict[str, list[Sample]]) -> None:
        self.store, self.backend, self.samples = store, backend, samples
        self.histories = store.histories(backend)

    def run(self, runtime: Runtime, samples: list[Sample]) -> None:
        """What has been run before is not run again."""
        fresh = [sample.name for sample in samples if runtime.release not in self.histories[sample.name]]
        for first in range(0, len(fresh), CASES_PER_SAVE):
            outcomes = list(runtime.run([self.store.case(name) for name in fresh[first : first + CASES_PER_SAVE]]))
            self.store.add_outcomes(self.backend, runtime.release, outcomes)
            for case, outcome in outcomes:
                self.histories[case.name][runtime.release] = outcome

    def run_all(self, wanted: dict[str, list[Sample]]) -> None:
        for release in sorted(wanted, key=release_key, reverse=True):
            print(f"{self.backend}@{release}: {len(wanted[release])} cases", flush=True)
            with Runtime(self.backend, release) as runtime:
                self.run(runtime, wanted[release])

    def available(self, pool: Pool, release: str) -> int:
        return sum((release in sample.releases_on(self.backend)) << place for place, sample in enumerate(pool.samples))

    def telling_cases(self, pool: Pool, pairs: list[int], pictures: list[Picture]) -> int:
        """A few of each way in which the op fails there."""
        chosen = 0
        for cases in (cases for picture in pictures for cases in picture.failures.values()):
            chosen |= most_novel(pairs, cases & ~chosen, 0, TELLING_CASES - (cases & chosen).bit_count())
        return chosen

    def run_round(self, runtime: Runtime, pool: Pool, pairs: list[int], available: int) -> bool:
        """True where the rules so far foretold every outcome."""
        pictures = pictures_of(pool, self.backend, self.histories)
        picture, count = pictures[runtime.release], round_size(pool)
        rules = Learner(pool, picture, self.backend, set()).rules()
        doomed = union(pool, [rule.tests for rule in rules]) | picture.said_to_throw | picture.said_to_be_wrong
        left, chosen = available & ~picture.right & ~picture.failed(), 0
        for rule in thin_rules(pool, picture, rules):
            chosen |= most_novel(pairs, left & pool.matching(rule.tests), picture.failed(), 2)
        # A case that the newest release has run costs one run here, and any other two.
        cheap = left & (pictures[RELEASES[-1]].right | pictures[RELEASES[-1]].failed())
        left = cheap if cheap.bit_count() >= count else left
        chosen |= most_novel(pairs, left & doomed, picture.failed(), count // 4)
        chosen |= most_novel(pairs, left & ~doomed, picture.right, count - count // 4)
        self.run(runtime, pool.members(chosen))
        right = [
            sample for sample in pool.members(chosen) if self.histories[sample.name][runtime.release].kind == RIGHT
        ]
        return right == pool.members(chosen & ~doomed)

    def explore_op(self, runtime: Runtime, pool: Pool, on_cpu: Picture, calm: int, enough: int) -> None:
        available = self.available(pool, runtime.release)
        pairs, on_newest = trait_pairs(pool), pictures_of(pool, self.backend, self.histories)[RELEASES[-1]]
        self.run(runtime, pool.members(self.telling_cases(pool, pairs, [on_newest, on_cpu]) & available))
        for _ in range(enough + SPARE_ROUNDS):
            calm = calm + 1 if self.run_round(runtime, pool, pairs, available) else 0
            if calm >= enough:
                return

    def explore(self, release: str, depth: int) -> None:
        enough = depth + ANCHORS[self.backend].get(release, NEWEST_CALM_ROUNDS[self.backend])
        calm, on_cpu = self.store.calm_rounds(self.backend, release), self.store.histories("cpu")
        with Runtime(self.backend, release) as runtime:
            for op, samples in self.samples.items():
                if calm[op] < enough:
                    print(f"{self.backend}@{release}: {op}", flush=True)
                    pool = Pool(samples)
                    self.explore_op(runtime, pool, pictures_of(pool, "cpu", on_cpu)[release], calm[op], enough)
                    self.store.set_calm_rounds(self.backend, release, op, enough)

    def rules_on(self, release: str, pool: Pool, backend: str, histories: dict[str, History]) -> list[Tests]:
        return [
            rule.tests for rule in Learner(pool, pictures_of(pool, backend, histories)[release], backend, set()).rules()
        ]

    def probes(self, pool: Pool, release: str, own: list[Tests], elsewhere: set[Tests]) -> int:
        """Cases that are expected to run, though they have a part of some rule, or all of another op's."""
        picture = pictures_of(pool, self.backend, self.histories)[release]
        hopeful = self.available(pool, release) & ~(union(pool, own) | picture.said_to_throw | picture.said_to_be_wrong)
        hopeful &= pool.passing_test("size-class>=2") or hopeful
        pairs, chosen = trait_pairs(pool), 0
        parts = {(test,) for tests in own for test in tests} | {*EDGES}
        for tests, least in [
            *((tests, LEAST_RIGHT) for tests in sorted(parts)),
            *((tests, 2) for tests in sorted(elsewhere)),
        ]:
            cases, tried = pool.matching(tests) & hopeful, picture.right | chosen
            chosen |= most_novel(pairs, cases & ~tried, tried, least - (cases & tried).bit_count())
        return chosen

    def probe(self, release: str) -> None:
        """Faults lie close together: in the other forms of a faulty call, and in the ops that share its shader."""
        pools, on_cpu = [Pool(samples) for samples in self.samples.values()], self.store.histories("cpu")
        own = [self.rules_on(release, pool, self.backend, self.histories) for pool in pools]
        shared = {
            tests for tests, count in Counter(tests for rules in own for tests in set(rules)).items() if count > 1
        }
        with Runtime(self.backend, release) as runtime:
            for pool, rules in zip(pools, own, strict=True):
                lent = {(test,) for tests in self.rules_on(release, pool, "cpu", on_cpu) for test in tests}
                for _ in range(SPARE_ROUNDS):
                    probes = pool.members(self.probes(pool, release, rules, shared | lent | SMALL_ON_GPU))
                    self.run(runtime, probes)
                    if all(self.histories[sample.name][release].kind == RIGHT for sample in probes):
                        break
                    rules = self.rules_on(release, pool, self.backend, self.histories)

    def due_releases(self, sample: Sample) -> set[str]:
        """Where a case must still run: its anchors, then the middle between any two runs that disagree."""
        releases, history = sample.releases_on(self.backend), self.histories[sample.name]
        runs = [place for place, release in enumerate(releases) if release in history]
        if not releases or (self.backend in GPU_BACKENDS and not runs):
            return set()
        anchors, quarter = ANCHORS[self.backend], int(sample.name.rpartition("-")[2]) % 4
        due = {releases[-1]}
        if self.backend not in GPU_BACKENDS:
            due |= {release for release, quarters in anchors.items() if release in releases and quarter < quarters}
        # An op that arrives between two anchors is tried on its first release too.
        if anchors and releases[0] not in anchors and quarter < 2:
            due.add(releases[0])
        for first, last in pairwise(runs):
            if history[releases[first]].kind != history[releases[last]].kind:
                due.add(releases[(first + last) // 2])
        return due - history.keys()

    def bisect(self) -> None:
        while True:
            wanted: dict[str, list[Sample]] = defaultdict(list)
            for sample in (sample for samples in self.samples.values() for sample in samples):
                for release in self.due_releases(sample):
                    wanted[release].append(sample)
            if not wanted:
                return
            self.run_all(wanted)

    def unsettled_ops(self) -> set[str]:
        """Those that need more cases, since a rule on the newest release rests on few."""
        unsettled = set()
        for op, samples in self.samples.items():
            pool = Pool(samples)
            picture = pictures_of(pool, self.backend, self.histories)[RELEASES[-1]]
            if thin_rules(pool, picture, Learner(pool, picture, self.backend, set()).rules()):
                unsettled.add(op)
        return unsettled

    def survey(self, depth: int = 0) -> None:
        if self.backend in GPU_BACKENDS:
            for release in reversed(anchors_of(self.backend)):
                self.explore(release, depth)
                if self.backend in REACHES_GPU and ANCHORS[self.backend].get(release, 2) > 1:
                    self.probe(release)
        self.bisect()
