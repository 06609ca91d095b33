"""What a probe showed, as one letter. core/frameworks/onnx/targets/facts.hpp reads the same letters."""

import re

from probes import Probe
from runtimes import Job, Result, installed, is_on_gpu, limits_of, try_all
from schemas import is_function

RAN, LOADED, THREW, CRASHED, NO_KERNEL, BAD_TYPE, NO_OP, RETIRED, UNCLEAR, UNTRIED = "rlxcktod?-"
ON_GPU = "g"
WASM_STRIDE = 11
# A probe binds each parameter to one type, so only the body of a function can bind one to two.
REFUSALS = {
    NO_KERNEL: "Could not find an implementation|Failed to find kernel|Kernel not found|bound to different types",
    RETIRED: "is deprecated in domain_version",
    NO_OP: "No Op registered|is not a registered function",
    BAD_TYPE: r"Type Error: Type '[^']*' of (input|output) parameter",
}


def letter_of(result: Result) -> str:
    if "error" not in result or result["stage"] == "crash":
        return {"ran": RAN, "loaded": LOADED, "crash": CRASHED}[result["stage"]]
    for letter, pattern in REFUSALS.items():
        if re.search(pattern, result["error"]):
            return letter
    # Kernels are made only once each node has one.
    has_kernel = result["stage"] == "run" or "Exception during initialization" in result["error"]
    return THREW if has_kernel else UNCLEAR


def try_some(release: str, provider: str, jobs: dict[int, Job]) -> dict[int, Result]:
    return dict(zip(jobs, try_all(release, provider, list(jobs.values())), strict=True))


def native_letters(release: str, probes: list[Probe]) -> list[str]:
    limits = limits_of(release)
    jobs = {index: p.job for index, p in enumerate(probes) if p.opset <= limits[p.schema.domain]}
    results = try_some(release, "cpu", jobs)
    return [letter_of(results[index]) if index in results else UNTRIED for index in range(len(probes))]


def wasm_letters(release: str, probes: list[Probe], native: list[str]) -> list[str]:
    """It is built from the same source, so it is tried on a sample of what the native one took, and on its crashes.

    Where they disagree, all the probes of that op are tried.
    """
    taken = [index for index, letter in enumerate(native) if letter in (RAN, LOADED, THREW, CRASHED)]
    letters = list(native)

    def ask(indices: list[int]) -> None:
        for index, result in try_some(release, "wasm", {index: probes[index].job for index in indices}).items():
            letters[index] = letter_of(result)
            if letters[index] == UNCLEAR:  # often a bare number, which names no reason
                letters[index] = native[index] if native[index] in (THREW, CRASHED) else NO_KERNEL

    newest_of_op = {probes[index].schema.op: index for index in taken}
    ask([*taken[::WASM_STRIDE], *newest_of_op.values(), *(index for index in taken if native[index] == CRASHED)])
    differing = {probes[i].schema.op for i in taken if letters[i] != native[i] and native[i] != CRASHED}
    ask([index for index in taken if probes[index].schema.op in differing])
    return letters


def gpu_letters(release: str, probes: list[Probe], native: list[str], newer: list[str] | None) -> list[str]:
    """Only the ops that the package lists are asked about, and functions, which may be made of those.

    Trials in a browser are slow, so what the next release leaves to the CPU is taken to be left there by this one too.
    """
    table = (installed(release) / "node_modules/onnxruntime-web/docs/webgpu-operators.md").read_text()
    listed = set(re.findall(r"(?m)^\| (\w+) \|", table))
    jobs = {
        index: Job(probe.job.model)
        for index, probe in enumerate(probes)
        if native[index] not in (UNTRIED, BAD_TYPE, NO_OP, RETIRED)
        and (newer is None or newer[index] == ON_GPU)
        and (probe.schema.name in listed or is_function(probe.schema))
        and not any(re.match("string|complex|seq|optional|float8|float4", group[0]) for group in probe.groups)
    }
    on_gpu = {index for index, result in try_some(release, "webgpu", jobs).items() if is_on_gpu(result)}
    return [ON_GPU if index in on_gpu else UNTRIED for index in range(len(probes))]


def settled(history: str, probe: Probe, is_sound: bool) -> str:
    """`is_sound` says that some probe of the schema has run. Otherwise the probe may be to blame for a failure."""
    if not is_sound:
        # Bare inputs and made-up attributes are often refused by a kernel, which shows that there is one.
        history = history.replace(THREW, LOADED if probe.job.feeds is None else UNCLEAR).replace(CRASHED, UNCLEAR)
    return history.replace(LOADED, RAN)


def has_grown(feature: str, result: Result) -> bool:
    """Whether the schema took the attribute, or that many operands."""
    side, _, count = feature.partition(" ")
    if not count:
        return not re.search(f"Unrecognized attribute: {feature} ", result.get("error", ""))
    most = re.search(rf"has {side} size \d+ not in range \[min=\d+, max=(\d+)", result.get("error", ""))
    return not most or int(most[1]) >= int(count)
