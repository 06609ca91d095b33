"""Turns the outcomes of one op into rules, for each release of a backend."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from cases import THROWS, WRONG
from pictures import Picture
from registry import RELEASES, package_of
from rule_search import Pool, Search, Tests, split_test, widened

UNRELIABLE, DOUBTFUL = "unreliable", "doubtful"
# A class "throws" only if none of it was right, and this many threw. Two will do for a rule that is known elsewhere.
LEAST_THROWS, LEAST_FAMILIAR_THROWS, LEAST_INNER_THROWS = 4, 2, 8
SURE_SHARE, DOUBTFUL_SHARE = 0.9, 0.2
MOST_IN_FRINGE, FRINGE_SHARE = 4, 0.3
LUCKY_SHARE = 0.3
REACHES_GPU = {"webgl": "size-class>=1", "webgpu": "size-class>=2"}
# Kernels go wrong here in ways that depend on the very sizes, so these are tried before any finer rule.
HIGH_RANK = ("highest-rank>=7",)
EDGES = (("input=empty",), ("result=empty",), HIGH_RANK)
# How many right cases earn an edge.
LEAST_RIGHT: dict[Tests, int] = {("input=empty",): 40, ("result=empty",): 40, HIGH_RANK: 4}
LEAST_RIGHT_ON_GPU = LEAST_RIGHT | {HIGH_RANK: 12, ("highest-rank>=5",): 5}
LEAST_RIGHT_SMALL = 2


@dataclass(frozen=True)
class Rule:
    tests: Tests
    effect: str
    symptom: str


class Learner:
    def __init__(self, pool: Pool, picture: Picture, backend: str, familiar: set[Tests]) -> None:
        self.pool, self.picture = pool, picture
        self.reaches_gpu = REACHES_GPU.get(package_of(backend))
        self.is_on_gpu = self.reaches_gpu is not None
        self.familiar = sorted(familiar)
        self.failed, self.threw = picture.failed(), picture.failed(THROWS)

    def rule_for(self, tests: Tests, own: int) -> Rule:
        """`own` are the failures that it is to explain."""
        cases = self.pool.matching(tests)
        symptoms = Counter({outcome: (those & own).bit_count() for outcome, those in self.picture.failures.items()})
        usual = symptoms.most_common(1)[0][0]
        right, threw = (cases & self.picture.right).bit_count(), (cases & self.threw).bit_count()
        effect = WRONG if usual.kind == WRONG else UNRELIABLE
        least = LEAST_FAMILIAR_THROWS if tests in self.familiar else LEAST_THROWS
        # What a kernel does to memory that is not its own is a matter of chance.
        is_sure = (
            right == 0
            and threw >= SURE_SHARE * (cases & self.failed).bit_count()
            and "out of bounds" not in usual.detail
        )
        if usual.kind == THROWS and is_sure and threw >= least:
            effect = THROWS
        elif (cases & self.failed).bit_count() < DOUBTFUL_SHARE * right:
            effect = DOUBTFUL
        return Rule(tests, effect, usual.detail)

    def takes_in(self, failures: int, tests: Tests, fewer: Tests) -> bool:
        """Whether the wider rule adds no right case, or only a few among those failures."""
        added = self.pool.matching(fewer) & ~self.pool.matching(tests)
        return (added & failures).bit_count() >= FRINGE_SHARE * (added & (failures | self.picture.right)).bit_count()

    def is_spare(self, wrong: int, tests: Tests, fewer: Tests) -> bool:
        """Where nearly all of a class gives wrong values, the rest were right by luck, and the next may not be.

        So it is too wherever an attribute matters and the loader drops it.
        """
        if wrong and any(split_test(test)[0] in self.pool.dropped and "absent" not in test for test in fewer):
            return True
        cases = self.pool.matching(fewer)
        misses = (cases & self.picture.right).bit_count()
        return self.takes_in(0, tests, fewer) or misses <= LUCKY_SHARE * (cases & wrong).bit_count()

    def covering(self, unexplained: int) -> list[Tests]:
        """Rules that leave no failure out, the commonest symptom first."""
        found: list[Tests] = []
        while unexplained:
            wanted = max((cases & unexplained for cases in self.picture.failures.values()), key=int.bit_count)
            # What is left may be the fringe of a rule that was drawn too tight.
            looser = [tuple(test for test in tests if test != dropped) for tests in found for dropped in tests]
            right = self.picture.right & ~union(self.pool, found) or self.picture.right
            tests = Search(self.pool, wanted, right, self.is_on_gpu).best([*self.familiar, *EDGES, *looser])
            found.append(widened(tests, partial(self.is_spare, wanted if wanted & ~self.threw else 0)))
            unexplained &= ~self.pool.matching(found[-1])
        return found

    def merged(self, found: list[Tests], unexplained: int) -> list[Tests]:
        """A rule of few cases is mostly the fringe of a larger one, which is then widened to take them in."""
        fringe = unexplained
        for cases in map(self.pool.matching, found):
            fringe &= ~cases if (cases & fringe).bit_count() > MOST_IN_FRINGE else fringe
        wider = list(dict.fromkeys(widened(tests, partial(self.takes_in, fringe)) for tests in found))
        for tests in reversed(wider.copy()):
            others = union(self.pool, [other for other in wider if other != tests])
            if not self.pool.matching(tests) & unexplained & ~others:
                wider.remove(tests)
        return wider

    def certain_throws(self, uncertain: int) -> list[Rule]:
        """Narrow rules for the parts of wider ones in which every case threw."""
        rules = []
        for cases in sorted(self.picture.failures.values(), key=int.bit_count, reverse=True):
            while (wanted := cases & uncertain).bit_count() >= LEAST_INNER_THROWS:
                others = self.picture.right | self.failed & ~self.threw
                tests = tuple(sorted(Search(self.pool, wanted, others, self.is_on_gpu).best(self.familiar)))
                own = self.pool.matching(tests) & wanted
                if own.bit_count() >= LEAST_INNER_THROWS and (rule := self.rule_for(tests, own)).effect == THROWS:
                    rules.append(rule)
                uncertain &= ~self.pool.matching(tests)
        return rules

    def still_holds(self, rule: Rule, newer: Picture) -> bool:
        """The newest release has the most cases, so its rules stay until those that failed there turn out right."""
        cases = self.pool.matching(rule.tests)
        failed, right = cases & newer.failed() & self.failed, cases & newer.failed() & self.picture.right
        if rule.effect == THROWS:
            return (
                not cases & self.picture.right and (failed & self.threw).bit_count() >= SURE_SHARE * failed.bit_count()
            )
        return right.bit_count() <= LUCKY_SHARE * failed.bit_count()

    def shares(self, rule: Rule, other: Picture) -> bool:
        """Whether a rule of another backend holds here too."""
        return bool(self.pool.matching(rule.tests) & self.failed) and self.still_holds(rule, other)

    def within_seen_sizes(self, rule: Rule) -> list[Rule]:
        """A small tensor may be left to the CPU, so a shader is sure to throw only for sizes at which it did."""
        if self.reaches_gpu is None or rule.effect != THROWS or any("size-class" in test for test in rule.tests):
            return [rule]
        small = self.pool.matching(rule.tests) & ~self.pool.passing_test(self.reaches_gpu)
        if not small or small & self.threw:
            return [rule]
        return [replace(rule, tests=tuple(sorted((*rule.tests, self.reaches_gpu)))), replace(rule, effect=UNRELIABLE)]

    def doubted_edges(self, rules: list[Rule]) -> list[Rule]:
        """An op that fails at an edge has to earn the rest of that edge, by being seen right there many times."""
        doubts, earlier = [], 0
        failures = [(rule, self.pool.matching(rule.tests) & self.failed) for rule in rules]
        right = self.picture.right & ~union(self.pool, [rule.tests for rule in rules])
        for edge, least in (LEAST_RIGHT_ON_GPU if self.is_on_gpu else LEAST_RIGHT).items():
            cases = self.pool.matching(edge)
            within = [rule for rule, failed in failures if failed & ~earlier and not failed & ~cases]
            earlier |= cases
            if self.reaches_gpu and "rank" in edge[0]:
                small = cases & right & ~self.pool.passing_test(self.reaches_gpu)
                edge = (*edge, self.reaches_gpu) if small.bit_count() >= LEAST_RIGHT_SMALL else edge
            is_ruled = any({*rule.tests} <= {*edge} for rule in rules)
            if within and not is_ruled and (self.pool.matching(edge) & right).bit_count() < least:
                doubts.append(Rule(edge, DOUBTFUL, within[0].symptom))
        return doubts

    def doubted_like_others(self, rules: list[Rule], shared: list[Rule]) -> list[Rule]:
        """Ops share their shaders, so what fails in several is doubted in any other that was not seen right there."""
        covered = union(self.pool, [rule.tests for rule in rules])
        doubts = []
        for rule in shared:
            cases = self.pool.matching(rule.tests)
            can_occur = all(self.pool.passing_test(test) for test in rule.tests)
            is_ruled = (cases and not cases & ~covered) or any({*own.tests} <= {*rule.tests} for own in rules)
            if rule.tests and can_occur and not is_ruled and not cases & self.picture.right:
                doubts.append(replace(rule, effect=DOUBTFUL))
        return doubts

    def rules(self, given: Sequence[Rule] = ()) -> list[Rule]:
        """Those that are needed besides the given ones."""
        explained = union(self.pool, [rule.tests for rule in given])
        unexplained = self.failed & ~(explained | self.picture.said_to_throw | self.picture.said_to_be_wrong)
        rules = []
        for tests in self.merged(self.covering(unexplained), unexplained):
            if own := self.pool.matching(tests) & unexplained:
                rules.append(self.rule_for(tests, own))
            unexplained &= ~own
        certain = union(self.pool, [rule.tests for rule in (*given, *rules) if rule.effect == THROWS])
        rules += self.certain_throws(self.threw & ~certain & ~self.picture.said_to_throw)
        rules = [part for rule in rules for part in self.within_seen_sizes(rule)]
        return rules + self.doubted_edges([*given, *rules])


def thin_rules(pool: Pool, picture: Picture, rules: list[Rule]) -> list[Rule]:
    """Those that rest on too few failures to be trusted."""
    return [rule for rule in rules if (pool.matching(rule.tests) & picture.failed()).bit_count() <= MOST_IN_FRINGE]


def union(pool: Pool, rules: list[Tests]) -> int:
    cases = 0
    for tests in rules:
        cases |= pool.matching(tests)
    return cases


class Findings(NamedTuple):
    """Of one op on one backend, by release."""

    pictures: dict[str, Picture]
    rules: dict[str, list[Rule]]


def rules_by_release(
    pool: Pool, backend: str, pictures: dict[str, Picture], familiar: set[Tests], others: dict[str, Findings]
) -> dict[str, list[Rule]]:
    """From the newest release back.

    A GPU backend has few cases, so it starts from the rules of cpu, many of which are the loader's. Those of webgl hold
    with float16 textures in any case.
    """
    on_cpu = others["cpu"] if backend in REACHES_GPU else None
    given = others[package_of(backend)] if backend != package_of(backend) else None
    learned: dict[str, list[Rule]] = {}
    rules: list[Rule] = []
    newer, newer_lent = Picture(), list[Rule]()
    for release in reversed(RELEASES):
        picture, lent = pictures[release], on_cpu.rules[release] if on_cpu else []
        if (picture.right or picture.failures) and (picture, lent) != (newer, newer_lent):
            learner = Learner(pool, picture, backend, familiar)
            rules = [rule for rule in rules if learner.still_holds(rule, newer)]
            if on_cpu:
                rules += [rule for rule in lent if rule not in rules and learner.shares(rule, on_cpu.pictures[release])]
            rules += learner.rules([*rules, *(given.rules[release] if given else [])])
            newer, newer_lent = picture, lent
        learned[release] = rules
    return learned
