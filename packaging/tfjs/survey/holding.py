"""Holds `check` and `fix` to graphs that the facts were not learned from."""

import json
import math
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cases import RIGHT, THROWS, WRONG, Case, Outcome
from drawing import GENERATORS
from generate import cases_of
from places import CLI
from runtimes import Runtime
from store import Store

EXACT_VERDICTS = {RIGHT: "runs", WRONG: "suspect", THROWS: "fails"}
MODELS_PER_CHECK = 500


def fresh_cases(seed: int, graphs: int) -> list[Case]:
    per_variety = math.ceil(graphs / sum(generator.variety for generator in GENERATORS.values()))
    return [
        case
        for op, generator in GENERATORS.items()
        for case in cases_of(op, seed, range(generator.variety * per_variety))
    ]


def opscope(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([CLI, *arguments], capture_output=True, text=True, check=False)


def verdicts_on(cases: list[Case], target: str, folder: Path) -> list[str]:
    verdicts = []
    for first in range(0, len(cases), MODELS_PER_CHECK):
        files = [case.write(folder) for case in cases[first : first + MODELS_PER_CHECK]]
        done = opscope("check", *files, "--target", target, "--json")
        if done.returncode not in (0, 1):
            raise RuntimeError(f"check refused a graph: {done.stderr}")
        answer = json.loads(done.stdout)
        verdicts += [model["targets"][0]["verdict"] for model in answer.get("models", [answer])]
    return verdicts


def judge(target: str, verdicts: list[str], results: list[tuple[Case, Outcome]]) -> bool:
    counts: Counter[str] = Counter()
    for verdict, (case, outcome) in zip(verdicts, results, strict=True):
        counts[outcome.kind] += 1
        counts["unknown"] += verdict == "unknown"
        counts["inexact"] += verdict != EXACT_VERDICTS[outcome.kind]
        if (verdict, outcome.kind == RIGHT) in (("runs", False), ("fails", True)):
            counts["false all-clear" if verdict == "runs" else "false alarm"] += 1
            print(f"  {case.name} on {target}: check says {verdict}, but it is {outcome.kind}. {outcome.symptom}")
    listed = (RIGHT, WRONG, THROWS, "false all-clear", "false alarm", "unknown", "inexact")
    print(f"{target}: {len(verdicts)} graphs, " + ", ".join(f"{counts[name]} {name}" for name in listed), flush=True)
    return counts["false all-clear"] == 0


def hold_check(cases: list[Case], runtime: Runtime, folder: Path, store: Store | None = None) -> bool:
    verdicts, results = verdicts_on(cases, runtime.target, folder), list(runtime.run(cases))
    if store:
        store.add_cases(cases)
        store.add_outcomes(runtime.backend, runtime.release, results)
    return judge(runtime.target, verdicts, results)


def repaired(case: Case, folder: Path, target: str) -> tuple[Case, list[str]] | None:
    """With the names of the rules that made it. Nothing where `fix` says that it could not."""
    out = folder / f"{case.name}-{target}"
    outputs = [f"--output={name}" for name in case.expected]
    done = opscope("fix", case.write(folder), "--target", target, "--out", out, "--json", *outputs)
    if done.returncode != 0:
        return None
    model = json.loads((out / "model.json").read_text())
    groups = model["weightsManifest"]
    weights = (
        [spec for group in groups for spec in group["weights"]],
        b"".join((out / path).read_bytes() for group in groups for path in group["paths"]),
    )
    fed = {node["name"] for node in model["modelTopology"]["node"]} & case.feeds.keys()
    feeds = {name: tensor for name, tensor in case.feeds.items() if name in fed}
    rules = [change["change"] for change in json.loads(done.stdout)["changes"]]
    return replace(case, topology=model["modelTopology"], feeds=feeds, written_weights=weights), rules


def hold_repairs(cases: list[Case], runtime: Runtime, folder: Path) -> bool:
    """Whatever `fix` writes with status 0 must give TensorFlow's answer."""
    target = runtime.target
    faulty = [
        case for case, verdict in zip(cases, verdicts_on(cases, target, folder), strict=True) if verdict != "runs"
    ]
    attempts = [repaired(case, folder, target) for case in faulty]
    repairs = [repair for repair in attempts if repair]
    broken = 0
    for (case, outcome), (_, rules) in zip(runtime.run([case for case, _ in repairs]), repairs, strict=True):
        if outcome.kind != RIGHT:
            broken += 1
            print(f"  {case.name} on {target}, after {', '.join(rules)}: {outcome.kind}. {outcome.symptom}")
    left = Counter(case.op for case, repair in zip(faulty, attempts, strict=True) if not repair)
    print(
        f"{target}: {len(faulty)} of {len(cases)} graphs do not run, fix repairs {len(repairs)}, {broken} of them badly"
    )
    print("  left: " + ", ".join(f"{count} {op}" for op, count in left.most_common()))
    print(f"  {len({rule for _, rules in repairs for rule in rules})} rules came first in a repair", flush=True)
    return broken == 0


def hold(
    backends: list[str], release: str, cases: list[Case], test: Callable[[list[Case], Runtime, Path], bool]
) -> bool:
    passed = []
    for backend in backends:
        with Runtime(backend, release) as runtime, tempfile.TemporaryDirectory() as folder:
            passed.append(test(cases, runtime, Path(folder)))
    return all(passed)
