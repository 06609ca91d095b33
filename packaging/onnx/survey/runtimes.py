"""The real ONNX Runtimes from npm, and what they did with each model, which is kept so that nothing is tried twice."""

import base64
import hashlib
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "opscope-tests/survey/onnx"
# The last patch of each minor release that npm has of both packages.
RELEASES = [
    "1.14.0",
    "1.15.1",
    "1.16.3",
    "1.17.3",
    "1.18.0",
    "1.19.2",
    "1.20.1",
    "1.21.1",
    "1.22.0",
    "1.23.2",
    "1.24.3",
    "1.25.1",
    "1.26.0",
    "1.27.0",
    "1.29.0",
    "1.30.0",
    "1.31.1",
]
NOT_ON_NPM = {"1.28.0": "1.29.0"}  # each with the release after it
WEBGPU_RELEASES = RELEASES[2:]  # the packages list WebGPU ops from 1.16 on

Result = dict[str, Any]


@dataclass(frozen=True)
class Job:
    model: bytes
    feeds: dict[str, np.ndarray] | None = None  # without them it is only loaded
    fetch: list[str] | None = None
    optimise: bool = False

    @cached_property
    def line(self) -> str:
        feeds = None if self.feeds is None else [feed_of(name, value) for name, value in self.feeds.items()]
        model = base64.b64encode(self.model).decode()
        return json.dumps({"model": model, "feeds": feeds, "fetch": self.fetch, "optimise": self.optimise})

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.line.encode()).hexdigest()[:20]


def feed_of(name: str, value: np.ndarray) -> dict[str, Any]:
    if value.dtype == object:
        return {"name": name, "type": "string", "dims": value.shape, "data": json.dumps(list(map(str, value.flat)))}
    data = base64.b64encode(value.tobytes()).decode()
    return {"name": name, "type": value.dtype.name, "dims": value.shape, "data": data}


def installed(release: str) -> Path:
    folder = CACHE / release
    if not (folder / "node_modules/onnxruntime-web").exists():
        packages = [f"onnxruntime-node@{release}", f"onnxruntime-web@{release}"]
        subprocess.run(["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", *packages], check=True)
    return folder


def try_until_crash(release: str, provider: str, jobs: list[Job]) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "jobs"), Path(folder, "results")
        asked.write_text("\n".join(job.line for job in jobs))
        # Optimising the WebAssembly would take longer than the trials do.
        command = ["node", "--liftoff-only", "--wasm-lazy-compilation", HERE / "trial.js", installed(release)]
        done = subprocess.run([*map(str, command), provider, asked, answered], capture_output=True, check=False)
        results: list[Result] = [json.loads(line) for line in answered.read_text().splitlines()]
    if len(results) < len(jobs) and (done.returncode != 0 or not results):
        results.append({"stage": "crash", "error": f"status {done.returncode}"})
    return results


@cache
def results_in(store: Path) -> dict[str, Result]:
    return dict(map(json.loads, store.read_text().splitlines())) if store.exists() else {}


def try_all(release: str, provider: str, jobs: list[Job]) -> list[Result]:
    store = installed(release) / f"{provider}.jsonl"
    known = results_in(store)
    waiting = list({job.key: job for job in jobs if job.key not in known}.values())
    batch = 2000
    while waiting:
        results = try_until_crash(release, provider, waiting[:batch])
        batch = min(2000, 8 * len(results))  # crashes come in runs, and each starts the batch again
        fresh = {job.key: result for job, result in zip(waiting, results, strict=False)}
        with store.open("a") as file:
            file.writelines(json.dumps(entry) + "\n" for entry in fresh.items())
        known |= fresh
        waiting = waiting[len(results) :]
    return [known[job.key] for job in jobs]


def stamped(ir_version: int, opsets: dict[str, int]) -> Job:
    model = onnx.parser.parse_model('<opset_import: ["": 13]> g (float x) => (float y) { y = Relu(x) }')
    model.ir_version = ir_version
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*entry) for entry in ({"": 13} | opsets).items())
    return Job(model.SerializeToString())


@cache
def limits_of(release: str) -> dict[str, int]:
    """The highest IR version, and opset by domain. The error for a model that is stamped too high names each."""
    domains = ["", "ai.onnx.ml", "com.microsoft", "ai.onnx.training", "ai.onnx.preview.training"]
    results = try_all(release, "cpu", [stamped(99, {}), *(stamped(7, {domain: 99}) for domain in domains)])
    found = [re.search(r"(?:max supported IR version:|is till opset) (\d+)", r.get("error", "")) for r in results]
    return {name: int(match[1]) for name, match in zip(["ir", *domains], found, strict=True) if match}


def is_on_gpu(result: Result) -> bool:
    return any(line.startswith("All nodes placed on [Js") for line in result.get("placed", []))
