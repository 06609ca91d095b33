"""Learns what TF.js does with the layers of a Layers model, or holds `check` to new models. See docs/facts.md."""

import argparse
import base64
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import Any

from layer_kinds import IGNORED, KINDS, rows_of
from layer_models import draw_case

from places import CLI, FACTS, WORK

HERE = Path(__file__).parent
FOLDER = WORK / "layers"
ANCHORS = ("3.0.0", "3.9.0", "3.19.0", "4.6.0", "4.22.0")
BACKENDS = ("cpu", "wasm")
LONGEST_SYMPTOM = 140
Result = dict[str, Any]


def install(release: str) -> Path:
    folder = FOLDER / release
    if not (folder / "installed").exists():
        packages = [f"@tensorflow/tfjs-{name}@{release}" for name in ("core", "layers", "backend-cpu", "backend-wasm")]
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", "--prefix", str(folder), *options, *packages], check=True)
        (folder / "installed").touch()
    return folder


def bundle_of(release: str) -> Path:
    bundle = install(ANCHORS[-1]) / f"layers-{release}.js"
    pack = FOLDER / f"packs/tensorflow-tfjs-layers-{release}.tgz"
    if not bundle.exists():
        pack.parent.mkdir(exist_ok=True)
        if not pack.exists():
            subprocess.run(
                ["npm", "pack", "--silent", f"@tensorflow/tfjs-layers@{release}"], cwd=pack.parent, check=True
            )
        with tarfile.open(pack) as archive:
            content = archive.extractfile(next(one for one in archive if one.name.endswith("/tf-layers.node.js")))
            bundle.write_bytes(content.read() if content else b"")
    return bundle


def read_classes() -> dict[str, list[str]]:
    """For each layer, activation, initializer, regularizer and constraint, the releases that have it."""
    releases = [entry["release"] for entry in json.loads((FACTS / "registry.json").read_text())["releases"]]
    lists = json.loads(subprocess.check_output(["node", HERE / "read_classes.js", *map(bundle_of, releases)]))
    ranges: dict[str, list[str]] = defaultdict(list)
    for release, before, now in zip(releases, [[], *lists], lists, strict=False):
        for name in set(now) - set(before):
            ranges[name].append(release)
        for name in set(before) - set(now):
            ranges[name][-1] += f"..{release}"
    return dict(sorted(ranges.items()))


def run(cases: Path, backend: str, release: str) -> list[Result]:
    subprocess.run(["node", HERE / "run_layers.js", install(release), backend, cases], check=True)
    results: list[Result] = json.loads(Path(f"{cases}.out").read_text())
    return results


def outcome_of(results: list[Result]) -> str:
    """A row that throws only for some sizes is not known to fail."""
    failures = [result["outcome"] for result in results if result["outcome"] != "right"]
    if not failures:
        return "right"
    if any(re.search("not registered for backend|Unknown (layer|activation)", failure) for failure in failures):
        return "lacks"
    # Another model has other sizes and names.
    symptom = re.sub(r"\[[\d,]+\]|\d+\.\d+|probe|(?<=Logits was ).*", "...", failures[0].rstrip("."))[:LONGEST_SYMPTOM]
    is_steady = sum(failure.startswith("throws") for failure in failures) == len(results)
    return symptom if is_steady or symptom.startswith("wrong") else "wrong: it throws for some sizes"


def changes_in(values: list[Any]) -> dict[str, Any]:
    """By anchor, leaving out those that are as the one before."""
    return {ANCHORS[i]: value for i, value in enumerate(values) if i == 0 or value != values[i - 1]}


def row_of(name: str, words: dict[str, str], seen: dict[str, list[list[Result]]]) -> dict[str, Any]:
    stand_ins = {"Tanh"} if "other" in words.values() else set()
    kernels = [
        " ".join(sorted({kernel for result in results for kernel in result.get("kernels", [])} - stand_ins))
        for results in seen["cpu"]
    ]
    # A wrapper's row has its own kernels only. Those of the layer in it come from that layer's row.
    if name == "TimeDistributed":
        kernels = [" ".join(one for one in text.split() if one != "_FusedMatMul") for text in kernels]
    if name == "Bidirectional":
        kernels = [" ".join(one for one in text.split() if one != "Tanh") for text in kernels]
    outcomes = {backend: changes_in([outcome_of(results) for results in seen[backend]]) for backend in BACKENDS}
    return {"kernels": changes_in(kernels)} | outcomes


def drawn_cases(draws: int) -> Path:
    file = FOLDER / "cases.json"
    known: dict[str, list[Any]] = defaultdict(list)
    for case in json.loads(file.read_text()) if file.exists() else []:
        known[case["row"]].append(case)
    cases = []
    for name in KINDS:
        for words in rows_of(name):
            row = json.dumps([name, words])
            drawn = [draw_case(name, words, Random(f"{row}{seed}"), []) for seed in range(len(known[row]), draws)]
            cases += known[row] + [case | {"row": row} for case in drawn if case]
        print(name, len(cases), flush=True)
    file.write_text(json.dumps(cases))
    return file


def learn(draws: int) -> None:
    file = drawn_cases(draws)
    places: dict[str, list[int]] = defaultdict(list)
    for place, case in enumerate(json.loads(file.read_text())):
        places[case["row"]].append(place)
    results = {backend: [run(file, backend, release) for release in ANCHORS] for backend in BACKENDS}
    rows: dict[str, list[str]] = defaultdict(list)
    for row, cases in places.items():
        name, words = json.loads(row)
        seen = {backend: [[anchor[i] for i in cases] for anchor in results[backend]] for backend in BACKENDS}
        key = " ".join(words[option] for option in sorted(words))
        rows[name].append(f'   "{key}": {json.dumps(row_of(name, words, seen))}')
    entries = []
    for name, kind in sorted(KINDS.items()):
        options = json.dumps({option: words.split() for option, words in sorted(kind.options.items())})
        head = f'  "{name}": {{"options": {options}, "sizes": {json.dumps(kind.sizes.split())}, "rows": {{\n'
        entries.append(head + ",\n".join(rows[name]) + "}}")
    head = json.dumps({"version": 1, "anchors": ANCHORS, "ignored": IGNORED.split(), "classes": read_classes()})
    (FACTS / "layers.json").write_text(head[:-1] + ',\n "layers": {\n' + ",\n".join(entries) + "\n }}\n")
    print(f"{len(places)} rows, from {sum(map(len, places.values()))} models")


def verdicts_on(case: dict[str, Any], targets: list[str], folder: Path) -> list[str]:
    folder.mkdir()
    manifest = [{"paths": ["weights.bin"], "weights": case["weightSpecs"]}]
    (folder / "model.json").write_text(
        json.dumps({"modelTopology": case["modelTopology"], "weightsManifest": manifest})
    )
    (folder / "weights.bin").write_bytes(base64.b64decode(case["weights"]))
    command = [str(CLI), "check", str(folder / "model.json"), "--json", *(f"--target={one}" for one in targets)]
    answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout or "{}")
    return [report["verdict"] for report in answer.get("targets", [])] or ["unopened"] * len(targets)


def hold(seed: int, count: int, releases: list[str]) -> None:
    random = Random(seed)

    def draw_row() -> tuple[str, dict[str, str]]:
        name = random.choice(list(KINDS))
        return name, random.choice(list(rows_of(name)))

    drawn = (draw_case(*draw_row(), random, [draw_row() for _ in range(6)]) for _ in range(count))
    cases = [case for case in drawn if case]
    runtimes = [(backend, release) for release in releases for backend in BACKENDS]
    targets = [f"tfjs-{backend}@{release}" for backend, release in runtimes]
    folder = Path(tempfile.mkdtemp(prefix="hold-", dir=FOLDER))
    (folder / "cases.json").write_text(json.dumps(cases))
    verdicts = [verdicts_on(case, targets, folder / str(number)) for number, case in enumerate(cases)]
    faults = 0
    for column, target in enumerate(targets):
        counts: Counter[str] = Counter()
        for number, result in enumerate(run(folder / "cases.json", *runtimes[column])):
            verdict, outcome = verdicts[number][column], result["outcome"].split(":")[0]
            counts[f"{verdict}/{outcome}"] += 1
            if (verdict == "runs" and outcome != "right") or (verdict == "fails" and outcome != "throws"):
                faults += 1
                print(f"false {verdict}: {target} {folder / str(number)} {result['outcome'][:LONGEST_SYMPTOM]}")
        print(target, dict(sorted(counts.items())))
    if faults:
        sys.exit(f"{faults} verdicts are false.")
    if all("unopened" in row for row in verdicts):
        sys.exit("No model was opened, so no verdict was held.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("learn", "hold"))
    parser.add_argument("--draws", type=int, default=1, help="the models that `learn` makes for each row")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--releases", nargs="+", default=["3.3.0", ANCHORS[-1]])
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if arguments.command == "learn":
        learn(arguments.draws)
    else:
        hold(arguments.seed, arguments.count, arguments.releases)


if __name__ == "__main__":
    main()
