"""Finds a few tests on traits that tell failing cases from right ones. A set of cases is the bits of an integer."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce

from loader import attributes_read
from store import Sample

Tests = tuple[str, ...]
ABSENT = "absent"
LONGEST_RULE = 4
BEAM_WIDTH = 8
# In nats. These traits mostly fit by chance, so a rule must gain more to use them.
USUAL_COST, DETAIL_COST = 1.5, 3.5
DETAILS = (
    "divisor",
    "squeezed",
    "-shape",
    "narrowest",
    "axis-from-start",
    "batch",
    "use_cudnn",
    "exponential_avg",
    "num_args",
    "seed",
)
LEAST_SHARE_FOR_EVERY_CALL = 0.4
FAMILIAR_SHARE = 0.1  # of its cost, for a rule that is known elsewhere


def number_of(text: str) -> float | None:
    return float(text) if text[-1].isdigit() and text[0] in "-0123456789" else None


def split_test(test: str) -> tuple[str, str, str]:
    name, _, value = test.partition("=")
    return (name[:-1], name[-1] + "=", value) if name[-1] in "!<>" else (name, "=", value)


def passes(actual: str, relation: str, value: str) -> bool:
    if relation in ("=", "!="):
        return (actual == value) == (relation == "=")
    number = number_of(actual)
    return number is not None and (number >= float(value) if relation == ">=" else number <= float(value))


def tests_on(name: str, values: Iterable[str]) -> list[str]:
    known = sorted(set(values) - {"?"})
    numbers = sorted((value for value in known if number_of(value) is not None), key=float)
    tests = [f"{name}>={value}" for value in numbers[1:]] + [f"{name}<={value}" for value in numbers[:-1]]
    inner = [value for value in known if value not in numbers[:1] + numbers[-1:] or len(numbers) < len(known)]
    return tests + [f"{name}{relation}{value}" for value in inner for relation in ("=", "!=")]


def is_detail(name: str) -> bool:
    return any(word in name for word in DETAILS)


def cost_of(tests: Tests) -> float:
    costs = [DETAIL_COST if is_detail(split_test(test)[0]) else USUAL_COST for test in tests]
    # A bound is likelier than one number, and a value than all the others.
    oddities = [
        (relation in "!=" and number_of(value) is not None) + (relation == "!=")
        for _, relation, value in map(split_test, tests)
    ]
    return sum(costs) + sum(oddities) - 0.1 * ("highest-rank>=" in "".join(tests)) + 0.002 * len("".join(tests))


class Pool:
    """The samples of one op, and which of them pass each test."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.attributes = {name for sample in samples for name in sample.attributes}
        self.dropped = self.attributes - attributes_read().get(samples[0].op, set())
        self.everything = (1 << len(samples)) - 1
        self.having: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for place, sample in enumerate(samples):
            for name, value in sample.traits.items():
                self.having[name][value] |= 1 << place
        for values in self.having.values():
            if lacking := self.everything & ~sum(values.values()):
                values[ABSENT] = lacking
        self.passing: dict[str, int] = {}
        tests = [test for name, values in self.having.items() for test in tests_on(name, values)]
        # Of tests that pass the same samples, the plainest stands for all.
        distinct = {self.passing_test(test): test for test in sorted(tests, key=lambda test: -cost_of((test,)))}
        self.tests = [
            (test, cases, cost_of((test,))) for cases, test in distinct.items() if 0 < cases < self.everything
        ]

    def passing_test(self, test: str) -> int:
        if test not in self.passing:
            name, relation, value = split_test(test)
            values = self.having.get(name, {ABSENT: self.everything})
            self.passing[test] = sum(
                cases for actual, cases in values.items() if actual != "?" and passes(actual, relation, value)
            )
        return self.passing[test]

    def matching(self, tests: Tests) -> int:
        return reduce(lambda cases, test: cases & self.passing_test(test), tests, self.everything)

    def members(self, cases: int) -> list[Sample]:
        return [sample for place, sample in enumerate(self.samples) if cases >> place & 1]


class Search:
    """For the rule that best explains some failures against the cases that were right."""

    def __init__(self, pool: Pool, wanted: int, right: int, is_on_gpu: bool) -> None:
        self.pool, self.wanted, self.right = pool, wanted, right
        self.base = wanted.bit_count() / (wanted.bit_count() + right.bit_count() + 1)
        self.tests = [
            one for one in pool.tests if one[1] & wanted and (is_on_gpu or not one[0].startswith("size-class"))
        ]

    def gain(self, cases: int) -> float:
        """The log-likelihood that is won by giving these cases a rate of failure of their own."""
        hits, misses = (cases & self.wanted).bit_count(), (cases & self.right).bit_count()
        if hits == 0:
            return -math.inf
        rate = hits / (hits + misses)
        won = hits * math.log(rate / self.base) + (misses * math.log((1 - rate) / (1 - self.base)) if misses else 0)
        return won if rate >= self.base else -won

    def best(self, familiar: Iterable[Tests]) -> Tests:
        """Rules that hold on another release, backend or op cost less, so that one fault keeps one rule."""
        scored = [
            (self.gain(self.pool.matching(tests)) - FAMILIAR_SHARE * cost_of(tests), tests)
            for tests in familiar
            if tests
        ]
        scored.append((0 if self.base >= LEAST_SHARE_FOR_EVERY_CALL else -math.inf, ()))
        beam: list[tuple[float, Tests, int, float]] = [(0, (), self.pool.everything, 0)]
        for _ in range(LONGEST_RULE):
            narrower: dict[int, tuple[float, Tests, int, float]] = {}
            for _score, tests, cases, cost in beam:
                for test, passing, price in self.tests if cases & self.right else ():
                    both = cases & passing
                    score = self.gain(both) - cost - price
                    if both != cases and both & self.wanted and score > narrower.get(both, (-math.inf,))[0]:
                        narrower[both] = (score, (*tests, test), both, cost + price)
            beam = sorted(narrower.values(), reverse=True)[:BEAM_WIDTH]
            scored += [entry[:2] for entry in beam]
        return max(scored)[1]


def widened(tests: Tests, may_drop: Callable[[Tests, Tests], bool]) -> Tests:
    """Without the tests that can be spared, the dearest first. `may_drop` is given the rule with and without one."""
    for test in sorted(tests, key=lambda test: -cost_of((test,))):
        rest = tuple(other for other in tests if other != test)
        tests = rest if may_drop(tests, rest) else tests
    return tuple(sorted(tests))
