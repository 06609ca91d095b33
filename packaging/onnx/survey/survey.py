"""Tries every op, version and combination of types on each release of ONNX Runtime, and writes survey.json.

What was tried is kept, so a second run tries only new probes and releases. The first takes about a quarter of an hour.
"""

import argparse
import json
from collections import defaultdict
from itertools import pairwise
from typing import Any

import onnxruntime

import outcomes
from probes import Probe, growth_probes, probes_of
from runtimes import NOT_ON_NPM, RELEASES, ROOT, WEBGPU_RELEASES, Job, installed, limits_of, stamped, try_all
from schemas import Formal, Schema, all_schemas
from seeds import models_in, ones_for

Box = tuple[frozenset[str], ...]  # by parameter: a set of types


class Table:
    """Texts that are written once, and referred to by their index."""

    def __init__(self) -> None:
        self.indices: dict[str, int] = {}

    def index(self, text: str) -> int:
        return self.indices.setdefault(text, len(self.indices))


def histories_of(probes: list[Probe]) -> list[str]:
    """By probe: a letter for each release, on the CPU, in WebAssembly and on WebGPU."""
    native = [outcomes.native_letters(release, probes) for release in RELEASES]
    wasm = [outcomes.wasm_letters(release, probes, row) for release, row in zip(RELEASES, native, strict=True)]
    gpu: list[list[str]] = []
    for release, row in reversed(list(zip(RELEASES, native, strict=True))):
        if release in WEBGPU_RELEASES:
            gpu.insert(0, outcomes.gpu_letters(release, probes, row, gpu[0] if gpu else None))
        else:
            gpu.insert(0, [outcomes.UNTRIED] * len(probes))
    histories = [" ".join("".join(row[i] for row in rows) for rows in (native, wasm, gpu)) for i in range(len(probes))]
    sound = {probe.schema for probe, history in zip(probes, histories, strict=True) if outcomes.RAN in history}
    return [
        with_untried(outcomes.settled(history, probe, probe.schema in sound))
        for probe, history in zip(probes, histories, strict=True)
    ]


def with_untried(history: str) -> str:
    """Gives each release that npm lacks the letter on which its neighbours agree."""

    def widened(letters: str) -> str:
        pairs = (letters[RELEASES.index(after) - 1 :][:2] for after in NOT_ON_NPM.values())
        guesses = {
            r: a if a == b else outcomes.UNCLEAR for r, (a, b) in zip(NOT_ON_NPM, map(tuple, pairs), strict=True)
        }
        return "".join(letter for _, letter in sorted((dict(zip(RELEASES, letters, strict=True)) | guesses).items()))

    return " ".join(map(widened, history.split()))


def release_entries() -> list[dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for release in RELEASES:
        opsets = dict(limits_of(release))
        entries[release] = {"release": release, "ir": opsets.pop("ir"), "opsets": opsets}
        if release in WEBGPU_RELEASES and try_all(release, "webgpu", [stamped(7, {})])[0].get("neededShim"):
            entries[release]["needsAdapterInfo"] = True
    for release, after in NOT_ON_NPM.items():
        entries[release] = entries[RELEASES[RELEASES.index(after) - 1]] | {"release": release, "untried": True}
    return [entries[release] for release in sorted(entries)]


def takes_external_data(release: str) -> bool:
    return (
        "externalData" in (installed(release) / "node_modules/onnxruntime-web/lib/wasm/wasm-core-impl.ts").read_text()
    )


def merged(boxes: list[Box]) -> list[Box]:
    """Joins boxes that differ in one parameter only."""
    for axis in reversed(range(len(boxes[0]))):
        unions: defaultdict[Box, frozenset[str]] = defaultdict(frozenset)
        for box in boxes:
            unions[box[:axis] + box[axis + 1 :]] |= box[axis]
        boxes = [(*rest[:axis], union, *rest[axis:]) for rest, union in unions.items()]
    return boxes


def forms_of(found: list[tuple[Probe, str]], histories: Table, sets: Table) -> dict[int, list[list[int]]]:
    """By the opset from which they hold: a history, and then a set of types for each parameter."""
    boxes: defaultdict[int, defaultdict[str, list[Box]]] = defaultdict(lambda: defaultdict(list))
    for probe, history in found:
        boxes[probe.opset][history].append(tuple(map(frozenset, probe.groups)))
    forms: dict[int, list[list[int]]] = {}
    for opset, by_history in sorted(boxes.items()):
        rows = [
            [histories.index(history), *(sets.index(" ".join(sorted(types))) for types in box)]
            for history, alike in by_history.items()
            for box in merged(alike)
        ]
        if not forms or rows != forms[max(forms)]:
            forms[opset] = rows
    return forms


def growth_of(schemas: list[Schema]) -> dict[Schema, dict[str, str]]:
    """By schema: the first release with each attribute or count of operands that came later than the op."""
    jobs = {(schema, feature): job for schema in schemas for feature, job in growth_probes(schema).items()}
    growth: defaultdict[Schema, dict[str, str]] = defaultdict(dict)
    for release, following in pairwise(RELEASES):
        for (schema, feature), result in zip(jobs, try_all(release, "cpu", list(jobs.values())), strict=True):
            if not outcomes.has_grown(feature, result):
                growth[schema][feature] = following
    return growth


def fault_histories() -> dict[str, str]:
    """Each model of faults.txt is run as an application would. A fault holds where any model of its name fails."""
    witnesses: dict[str, list[Job]] = defaultdict(list)
    for model in models_in("faults.txt"):
        job = Job(model.SerializeToString(), ones_for(model), optimise=True)
        witnesses[model.graph.name.replace("_", "-")].append(job)

    def letters_on(release: str, provider: str, names: list[str]) -> dict[str, str]:
        try_all(release, provider, [job for name in names for job in witnesses[name]])  # in one process
        fails = {name: any("error" in r for r in try_all(release, provider, witnesses[name])) for name in names}
        return {name: outcomes.THREW if fails[name] else outcomes.RAN for name in names}

    plain = [name for name in witnesses if not name.startswith("gpu-")]
    rows = [[letters_on(release, provider, plain) for release in RELEASES] for provider in ("cpu", "wasm")]
    # A failure costs a new browser, so a fault is taken to reach back from the newest release that has it. The oldest
    # and the newest release are tried, and those between are unclear where they disagree.
    newest = letters_on(WEBGPU_RELEASES[-1], "webgpu", [name for name in witnesses if name not in plain])
    oldest = newest | letters_on(WEBGPU_RELEASES[0], "webgpu", [n for n in newest if newest[n] == outcomes.RAN])
    between = {name: letter if letter == oldest[name] else outcomes.UNCLEAR for name, letter in newest.items()}
    by_release = dict.fromkeys(WEBGPU_RELEASES, between) | {WEBGPU_RELEASES[0]: oldest, WEBGPU_RELEASES[-1]: newest}
    gpu = [by_release.get(release, {}) for release in RELEASES]
    return {
        name: " ".join("".join(row.get(name, outcomes.UNTRIED) for row in column) for column in [*rows, gpu])
        for name in witnesses
    }


def entry_of(schema: Schema, sets: Table) -> dict[str, Any]:
    def operands(formals: list[Formal]) -> str:
        return " ".join(f"{list(schema.parameters).index(formal.parameter)}{formal.mark}" for formal in formals)

    return {
        "since": schema.since,
        "types": [sets.index(" ".join(types)) for types in schema.parameters.values()],
        "in": operands(schema.inputs),
        "out": operands(schema.outputs),
        "attributes": " ".join(
            name + "?!"[entry.required] + entry.type.name.lower() for name, entry in schema.attributes.items()
        ),
    }


def text_of(facts: dict[str, Any]) -> str:
    """One line for each entry of each table, so that a change shows in a diff."""

    def compact(value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    def block(value: Any) -> str:
        if isinstance(value, dict):
            return "{\n" + ",\n".join(f"{compact(key)}:{compact(item)}" for key, item in value.items()) + "\n}"
        return "[\n" + ",\n".join(map(compact, value)) + "\n]" if isinstance(value, list) else compact(value)

    return "{\n" + ",\n".join(f"{compact(key)}:{block(value)}" for key, value in facts.items()) + "\n}\n"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    schemas = [schema for versions in all_schemas().values() for schema in versions]
    probes = [probe for schema in schemas for probe in probes_of(schema, limits_of(RELEASES[-1])[""])]
    found = defaultdict(list)
    for probe, history in zip(probes, histories_of(probes), strict=True):
        found[probe.schema].append((probe, history))
    growth = growth_of([schema for schema in schemas if schema.domain == "com.microsoft"])
    histories, sets = Table(), Table()
    ops = defaultdict(list)
    for schema in schemas:
        entry = entry_of(schema, sets) | {"forms": forms_of(found[schema], histories, sets), "later": growth[schema]}
        ops[schema.op].append({key: value for key, value in entry.items() if value or key == "types"})
    facts = {
        "source": "Written by packaging/onnx/survey, from trials of onnxruntime-node and onnxruntime-web on Linux x64.",
        "schemasFrom": onnxruntime.__version__,
        "firstWebGpu": WEBGPU_RELEASES[0],
        "firstWithExternalData": next(filter(takes_external_data, RELEASES)),
        "releases": release_entries(),
        "faults": {name: with_untried(history) for name, history in fault_histories().items()},
        "histories": list(histories.indices),
        "typeSets": list(sets.indices),
        "ops": ops,
    }
    (ROOT / "resources/targets/onnx/survey.json").write_text(text_of(facts))


if __name__ == "__main__":
    main()
