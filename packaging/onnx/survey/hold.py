"""Holds the verdicts of opscope-cli against what the real runtimes do with the same models.

The models are those that are named, or else fresh ones: ONNX's node tests at other opsets and types, and chains of
ops, which the optimiser fuses. On ort-webgpu, each node's place is compared too. The status is 1 for any false verdict
or place.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import onnx

from fresh import fresh_jobs
from runtimes import ROOT, Job, Result, try_all
from seeds import models_in, ones_for

CLI = os.environ.get("OPSCOPE_CLI", str(ROOT / "build/release/bin/opscope-cli"))


def named_job(file: Path) -> Job:
    """The log names nodes, so each is given a name. External data is put inside."""
    model = onnx.load(file)
    for index, node in enumerate(model.graph.node):
        node.name = node.name or f"node{index}"
    return Job(model.SerializeToString(), ones_for(model), optimise=True)


def edge_jobs() -> dict[str, Job]:
    """The witnesses of wrong values are left out, since they fail on purpose."""
    models = [m for m in models_in("faults.txt") + models_in("edges.txt") if not m.graph.name.startswith("wrong_")]
    return {f"{m.graph.name} {i}": Job(m.SerializeToString(), ones_for(m), optimise=True) for i, m in enumerate(models)}


def checked(job: Job, targets: list[str]) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        file.write(job.model)
        file.flush()
        command = [CLI, "check", file.name, "--json", *(word for target in targets for word in ("--target", target))]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return [{"verdict": "unread", "findings": [{"kind": "", "reason": done.stderr.strip()}]}] * len(targets)
    return list(json.loads(done.stdout)["targets"])


def misplaced(job: Job, result: Result, report: dict[str, Any]) -> list[str]:
    """Of the model's nodes that the optimiser has left: those whose place is not the one that opscope says."""
    names = [node.name for node in onnx.load_from_string(job.model).graph.node]
    said = {name for finding in report["findings"] if finding["kind"] == "not-delegated" for name in finding["nodes"]}
    on_cpu: dict[str, bool] = {}
    is_cpu = False
    for line in result["placed"]:
        if provider := re.search(r"placed on \[(\w+)", line):
            is_cpu = provider[1].startswith("CPU")
            if line.startswith("All"):
                return [] if bool(said) == is_cpu else sorted(said) or ["all"]
        elif node := re.match(r"\S+ \((.*)\)", line):
            on_cpu[node[1]] = is_cpu
    return [name for name in names if name in on_cpu and on_cpu[name] != (name in said)]


def judged(job: Job, result: Result, report: dict[str, Any]) -> tuple[str, str]:
    """What to count it as, and what to print about it."""
    verdict, has_failed = report["verdict"], "error" in result
    reasons = " ".join(finding["reason"] for finding in report["findings"] if finding["kind"] != "not-delegated")
    if verdict in ("unknown", "unread"):
        return verdict, reasons
    if (verdict == "fails") != has_failed:
        return ("false runs", result["error"]) if has_failed else ("false fails", reasons)
    if not has_failed and "placed" in result and (nodes := misplaced(job, result, report)):
        return "false place", ", ".join(nodes)
    return "right", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--target", action="append", required=True, help="such as ort-webgpu@1.31.1")
    parser.add_argument("--count", type=int, default=300, help="of fresh models")
    parser.add_argument("--edges", action="store_true", help="take the models of edges.txt and faults.txt")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--load-only", action="store_true", help="for large models, which a software GPU is slow to run"
    )
    args = parser.parse_args()
    jobs = {file.name: named_job(file) for file in args.models} | (edge_jobs() if args.edges else {})
    jobs = jobs or fresh_jobs(args.count, args.seed)
    if args.load_only:
        jobs = {name: Job(job.model, optimise=True) for name, job in jobs.items()}
    reports = [checked(job, args.target) for job in jobs.values()]
    is_false = False
    for column, target in enumerate(args.target):
        provider, release = target.removeprefix("ort-").split("@")
        counts: Counter[str] = Counter()
        results = try_all(release, provider, list(jobs.values()))
        for (name, job), result, report in zip(jobs.items(), results, reports, strict=True):
            kind, detail = judged(job, result, report[column])
            counts[kind] += 1
            if kind != "right":
                print(f"{target}: {kind}: {name}: {' '.join(detail.split())[-200:]}")
        print(f"{target}: {dict(counts)}; {sum('error' in result for result in results)} really fail")
        is_false |= any(kind.startswith("false") for kind in counts)
    sys.exit(is_false)


if __name__ == "__main__":
    main()
