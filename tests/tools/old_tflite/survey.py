"""Holds the target tflite against real interpreters. docs/facts.md describes it."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import cutting
import faults
import samples
from interpreters import CACHE, MIXED, NEWEST, RELEASES, RIGHT, THREW, UNTRIED, WRONG, Job, judge, python_of, run

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build/release"
FACTS = ROOT / "resources/targets/tflite"
TRIALS_PER_FORM = 6
REWRITES = [
    (("int8-per-tensor",), cutting.as_uint8),
    (("plain-float32-rank4",), cutting.as_mediapipe),
    (("dynamic", "recurrent"), cutting.as_symmetric),
]
RUNTIME = json.loads((FACTS / "runtime.json").read_text())
KNOWN_OPS = {*RUNTIME["builtins"], *RUNTIME["customOps"], *RUNTIME["xnnpackOps"]}


class Trial(NamedTuple):
    form: str
    version: int  # that the converter gave the op
    job: Job
    is_quantised: bool


def sample_models(seed: int, others: list[Path]) -> list[Path]:
    """Those of the seed and the others, and then some of them in forms that the converter does not write."""
    folder = CACHE / f"samples-{seed}"
    paths = [*samples.write_samples(folder, seed), *others]
    for starts, rewrite in REWRITES:
        for path in [path for path in paths if path.name.startswith(starts)]:
            paths.append(folder / f"{rewrite.__name__}-{path.name}")
            paths[-1].write_bytes(rewrite(path.read_bytes()))
    return paths


def trials_in(paths: list[Path], is_lowered: bool) -> list[Trial]:
    """A few ops of each form, from as many models as have it."""
    by_form = defaultdict(list)
    for path, values in zip(paths, run(NEWEST, [Job(path.read_bytes(), "tensors", {}) for path in paths]), strict=True):
        model = cutting.read(path.read_bytes())
        forms = subprocess.check_output([BUILD / "test-bin/tflite-forms", path], text=True).splitlines()
        turns: Counter[str] = Counter()
        for form, (graph, operator) in zip(forms, cutting.operators_of(model), strict=True):
            known = values if isinstance(values, dict) and graph is model.subgraphs[0] else {}
            if form.partition(" ")[0] in KNOWN_OPS and (known or not cutting.lacks_shapes(model, graph, operator)):
                turns[form] += 1
                by_form[form].append((turns[form], model, graph, operator, known))
    return [
        Trial(form, model.operatorCodes[op.opcodeIndex].version, *cutting.cut_out(model, graph, op, known, is_lowered))
        for form, found in by_form.items()
        for _, model, graph, op, known in sorted(found, key=lambda each: each[0])[:TRIALS_PER_FORM]
    ]


def letters_of(trials: list[Trial]) -> tuple[list[str], dict[str, list[Any]]]:
    """For each trial a letter for each release, and by release the outcomes themselves."""
    jobs = [trial.job for trial in trials]
    for release in RELEASES:
        python_of(release)  # installs must take turns
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = dict(zip(RELEASES, pool.map(lambda release: run(release, jobs), RELEASES), strict=True))
    letters = [
        "".join(judge(outcomes[release][i], outcomes[NEWEST][i], trial.is_quantised) for release in RELEASES)
        for i, trial in enumerate(trials)
    ]
    return letters, outcomes


def newest_versions() -> dict[str, list[int]]:
    """By op, the newest version that each release loads. The facts of the newest release say which to ask for."""
    asked = [(op, version) for op, entry in RUNTIME["builtins"].items() for version in entry["loads"]]
    jobs = [Job(cutting.pack(cutting.model_with_code(cutting.CODES[op], n)), "nothing", {}) for op, n in asked]
    newest = {op: [0] * len(RELEASES) for op, _ in asked}
    for column, release in enumerate(RELEASES):
        for (op, version), outcome in zip(asked, run(release, jobs), strict=True):
            if not isinstance(outcome, str):
                newest[op][column] = version
    return newest


def merged(letters: tuple[str, ...]) -> str:
    seen = set(letters) - {UNTRIED} or {UNTRIED}
    return seen.pop() if len(seen) == 1 else MIXED if RIGHT in seen else THREW


def lines_of(table: dict[str, Any]) -> str:
    return "{\n" + ",\n".join(f"    {json.dumps(key)}: {json.dumps(table[key])}" for key in sorted(table)) + "\n  }"


def doubt_lucky_trials(letters_by_form: dict[str, list[str]], quantised: set[str]) -> None:
    """Where a quantised form is right for only some scales, its kernel's other forms were right only by luck."""
    kernel_of = {form: (*form.split()[:2], "per-channel" in form) for form in quantised}
    for column in range(len(RELEASES)):
        doubted = {kernel_of[form] for form in quantised if letters_by_form[form][column] == MIXED}
        for form in quantised:
            if kernel_of[form] in doubted and letters_by_form[form][column] == RIGHT:
                letters_by_form[form][column] = MIXED


def write_facts() -> None:
    own = sorted([*ROOT.glob("tests/data/**/*.tflite"), *BUILD.glob("share/opscope/models/*.tflite")])
    # Quantised kernels can be right for some scales and wrong for others, so they get a second seed.
    paths = sample_models(1, own) + [path for path in sample_models(2, []) if "plain" not in path.name]
    trials = trials_in(paths, is_lowered=True)
    by_form = defaultdict(list)
    for trial, letters in zip(trials, letters_of(trials)[0], strict=True):
        by_form[trial.form].append((trial.version, letters))
    letters_by_form = {
        form: [merged(column) for column in zip(*(letters for _, letters in results), strict=True)]
        for form, results in by_form.items()
    }
    doubt_lucky_trials(letters_by_form, {trial.form for trial in trials if trial.is_quantised})
    forms: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for form, results in sorted(by_form.items()):
        op, types, *traits = form.split()
        if (letters := "".join(letters_by_form[form])).strip(UNTRIED):
            forms[f"{op} {types}"][f"{letters} {max(version for version, _ in results)}"].append(" ".join(traits))
    source = f"tests/tools/old_tflite/run.sh facts: {len(trials)} one-op models on each release"
    (FACTS / "kernels.json").write_text(
        f'{{\n  "sources": {json.dumps(source)},\n  "releases": {json.dumps(RELEASES)},\n'
        f'  "newestVersions": {lines_of(newest_versions())},\n  "forms": {lines_of(forms)}\n}}\n'
    )


def verdicts_on(trials: list[Trial]) -> list[list[str]]:
    targets = [word for release in RELEASES for word in ("--target", f"tflite@{release}")]
    with tempfile.TemporaryDirectory() as folder:
        # `check` prints a list only for several models.
        paths = [Path(folder, f"{index}.tflite") for index in range(len(trials) + 1)]
        for path, trial in zip(paths, [*trials, trials[0]], strict=True):
            path.write_bytes(trial.job.content)
        cli = os.environ.get("OPSCOPE_CLI", BUILD / "bin/opscope-cli")
        printed = subprocess.run([cli, "check", *paths, *targets, "--json"], stdout=subprocess.PIPE).stdout
    models = json.loads(printed)["models"][:-1]
    return [
        [target["verdict"] for target in model.get("targets", [])] or ["unread"] * len(RELEASES) for model in models
    ]


def hold(trials: list[Trial]) -> int:
    """Prints each verdict that is wrong, and the counts. Gives the number of false all-clears."""
    fitting = {RIGHT: "runs", THREW: "fails", WRONG: "suspect"}
    counts: dict[str, Counter[str]] = {release: Counter() for release in RELEASES}
    letters, outcomes = letters_of(trials)
    for index, verdicts in enumerate(verdicts_on(trials)):
        for release, letter, verdict in zip(RELEASES, letters[index], verdicts, strict=True):
            if letter == UNTRIED:
                continue
            sort = "false all-clear" if verdict == "runs" else "false alarm" if letter == RIGHT else "inexact"
            sort = "exact" if verdict == fitting[letter] else verdict if verdict in ("unknown", "unread") else sort
            counts[release][sort] += 1
            if sort != "exact":
                outcome = outcomes[release][index]
                detail = outcome[:160] if letter == THREW else "other values" if letter == WRONG else "it ran"
                print(f"{sort}: {trials[index].form} on {release}: {detail}")
    for release, count in counts.items():
        print(f"{release}: {', '.join(f'{number} {sort}' for sort, number in count.most_common())}")
    return sum(count["false all-clear"] for count in counts.values())


def whole_model(path: Path) -> Trial:
    content = path.read_bytes()
    return Trial(path.name, 0, Job(content, "outputs", {}), cutting.is_quantised(cutting.read(content)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("facts", help="write kernels.json again")
    commands.add_parser("faults", help="write faults.json and its fixtures again")
    commands.add_parser("fresh", help="hold the verdicts against new one-op models").add_argument("seed", type=int)
    commands.add_parser("models", help="hold them against whole models").add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.command == "facts":
        write_facts()
    elif arguments.command == "faults":
        faults.write_faults(FACTS / "faults.json", ROOT / "tests/data/tflite_faults")
    elif arguments.command == "fresh":
        sys.exit(hold(trials_in(sample_models(arguments.seed, []), is_lowered=False)) > 0)
    else:
        sys.exit(hold([whole_model(path) for path in arguments.files]) > 0)


if __name__ == "__main__":
    main()
