"""Writes resources/targets/tfjs/survey.json from what the store holds."""

import json
import re
import sys
from collections import Counter, defaultdict
from typing import Any

from cases import THROWS
from exploring import ANCHORS, anchors_of
from learning import REACHES_GPU, Findings, Learner, Rule, rules_by_release
from pictures import Picture, pictures_of
from places import FACTS
from registry import REGISTRY, RELEASES, spans_of
from rule_search import ABSENT, Pool, Tests, is_detail, number_of
from store import Store

Learned = dict[str, Findings]  # by backend
# These make no graph of one node. Their executors were read in the loader's source: they only hold and hand on tensors.
READ_FROM_SOURCE = re.compile(
    r"Const|Placeholder.*|NoOp|Print|Enter|Exit|Merge|Switch|LoopCond|NextIteration|(Stateless)?(If|While)"
    r"|.*Tensor(Array|List).*|HashTable.*|InitializeTable.*|LookupTable.*"
)
# A rule that this many ops need is tried first for the others, since ops share their shaders.
SHARED_BY_OPS = 3
SIZES = ("size-class", "last-size", "other-last-size")


def tried_values(values: set[str], is_attribute: bool) -> list[str | float]:
    """An attribute that is an amount, such as a radius, is taken to work alike for all amounts."""
    numbers = sorted(number for value in values if (number := number_of(value)) is not None)
    words: list[str | float] = [*sorted(value for value in values - {"?", ABSENT} if number_of(value) is None)]
    if is_attribute and len(numbers) > 1:
        return [*words, "any"]
    return words + [int(number) if number.is_integer() else number for number in sorted({*numbers[:1], *numbers[-1:]})]


def rule_entries(learned: Learned) -> list[dict[str, Any]]:
    releases: dict[Rule, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for backend, findings in learned.items():
        for release, rules in findings.rules.items():
            for rule in rules:
                releases[rule][backend].add(release)
    return [
        {"when": rule.tests, "effect": rule.effect, "on": {backend: spans_of(each) for backend, each in on.items()}}
        | {"symptom": rule.symptom}
        for rule, on in sorted(releases.items(), key=lambda entry: (entry[0].tests, entry[0].effect, entry[0].symptom))
    ]


def tests_in(findings: Findings) -> set[Tests]:
    return {rule.tests for rules in findings.rules.values() for rule in rules}


def require_outcomes(backend: str, pool: Pool, pictures: dict[str, Picture]) -> None:
    """An op that was never run would come out as one that never fails."""
    for release in anchors_of(backend):
        is_there = any(release in sample.releases_on(backend) for sample in pool.samples)
        if is_there and not pictures[release].right and not pictures[release].failures:
            sys.exit(
                f"{pool.samples[0].op} has not been run on {backend}@{release}. Finish the survey with `run` first."
            )


def doubt_like_others(backend: str, pools: dict[str, Pool], learned: dict[str, Learned]) -> None:
    """An op's few cases may have missed the fault of a shader that it shares. The newest release decides."""
    newest = RELEASES[-1]
    thrown = [rule for each in learned.values() for rule in each[backend].rules[newest] if rule.effect == THROWS]
    counts = Counter(rule.tests for rule in thrown)
    shared = list({rule.tests: rule for rule in thrown if counts[rule.tests] >= SHARED_BY_OPS}.values())
    for op, pool in pools.items():
        pictures, rules = learned[op][backend]
        if pictures[newest].right:
            doubts = Learner(pool, pictures[newest], backend, set()).doubted_like_others(rules[newest], shared)
            rules.update({release: [*rules[release], *doubts] for release in RELEASES})


def learn(store: Store, pools: dict[str, Pool]) -> dict[str, Learned]:
    learned: dict[str, Learned] = {op: {} for op in pools}
    for backend in ANCHORS:
        histories = store.histories(backend)
        pictures = {op: pictures_of(pool, backend, histories) for op, pool in pools.items()}
        for op, pool in pools.items():
            require_outcomes(backend, pool, pictures[op])
        shared: set[Tests] = set()
        for _ in range(2):
            for op, pool in pools.items():
                known = learned[op]
                known.pop(backend, None)
                familiar = shared.union(*map(tests_in, known.values()))
                known[backend] = Findings(pictures[op], rules_by_release(pool, backend, pictures[op], familiar, known))
            counts = Counter(tests for each in learned.values() for tests in tests_in(each[backend]))
            shared = {tests for tests, count in counts.items() if count >= SHARED_BY_OPS}
        if backend in REACHES_GPU:
            doubt_like_others(backend, pools, learned)
    return learned


def op_text(op: str, pool: Pool, learned: Learned) -> str:
    """One rule a line, so that a change reads well."""
    tried = {name: tried_values(set(values), name in pool.attributes) for name, values in sorted(pool.having.items())}
    # These only follow from the sizes, of which no survey can try all.
    for name in (name for name in tried if name not in pool.attributes and (is_detail(name) or name in SIZES)):
        tried[name] = [*(value for value in tried[name] if isinstance(value, str)), "any"]
    rules = "".join(f"\n    {json.dumps(entry)}," for entry in rule_entries(learned)).removesuffix(",")
    head = f'"graphs": {len(pool.samples)}, "dropped": {json.dumps(sorted(pool.dropped))}'
    return f'  "{op}": {{{head},\n   "tried": {json.dumps(tried)},\n   "rules": [{rules}]}}'


def write_facts(store: Store) -> None:
    pools = {op: Pool(samples) for op, samples in store.samples().items()}
    if not pools:
        sys.exit("Nothing has been surveyed here. Start with `run`.")
    learned = learn(store, pools)
    head = {
        "version": 1,
        "anchors": {backend: anchors_of(backend) for backend in ANCHORS},
        "read_from_source": [op for op in REGISTRY["graph_ops"] if READ_FROM_SOURCE.fullmatch(op)],
    }
    lines = "".join(f' "{key}": {json.dumps(value)},\n' for key, value in head.items())
    ops = ",\n".join(op_text(op, pool, learned[op]) for op, pool in pools.items())
    (FACTS / "survey.json").write_text(f'{{\n{lines} "ops": {{\n{ops}\n }}\n}}\n')
