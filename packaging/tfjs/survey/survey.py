"""Runs generated graphs on the real backends of TensorFlow.js, and learns from them. See docs/facts.md."""

import argparse
import os
import subprocess
import sys
from functools import partial

from drawing import GENERATORS
from exploring import ANCHORS, Explorer
from facts import write_facts
from places import ROOT
from registry import RELEASES
from runtimes import GPU_BACKENDS, install
from store import Store

CASES_PER_VARIETY = 64
EXTRA_BATCHES = 2  # for the ops whose rules rest on few cases


def generate(store: Store, seed: int, per_variety: int, ops: set[str] | None = None) -> None:
    from generate import cases_of  # TensorFlow takes seconds to load

    known = store.names()
    for op, generator in GENERATORS.items():
        if ops is None or op in ops:
            indices = range(generator.variety * per_variety)
            store.add_cases(cases_of(op, seed, [index for index in indices if f"{op}-{seed}-{index}" not in known]))


def run(args: argparse.Namespace) -> None:
    store = Store()
    generate(store, args.seed, args.cases)
    in_node = [backend for backend in args.backends if backend not in GPU_BACKENDS]
    for batch in range(2, 2 + EXTRA_BATCHES if in_node else 0):
        explorers = [Explorer(store, backend, store.samples()) for backend in in_node]
        for explorer in explorers:
            explorer.survey()
        generate(
            store, args.seed, batch * args.cases, set().union(*(explorer.unsettled_ops() for explorer in explorers))
        )
    for backend in args.backends:
        Explorer(store, backend, store.samples()).survey(args.deeper)


def add_release(args: argparse.Namespace) -> None:
    folder = install(args.release)
    subprocess.run(
        ["npm", "install", "--prefix", folder, "--ignore-scripts", f"@tensorflow/tfjs-node@{args.release}"], check=True
    )
    subprocess.run(["node", ROOT / "packaging/tfjs/add_release.js", folder], check=True)
    # The registry is read on start.
    os.execv(sys.executable, [sys.executable, __file__, "all"])


def hold(args: argparse.Namespace) -> None:
    import holding

    cases = holding.fresh_cases(args.seed, args.graphs)
    test = holding.hold_repairs if args.repairs else partial(holding.hold_check, store=Store() if args.keep else None)
    sys.exit(0 if holding.hold(args.backends, args.release, cases, test) else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser("run", help="run what has not been run yet")
    both = commands.add_parser("all", help="run, then learn")
    holding = commands.add_parser("hold", help="hold `check` to fresh graphs; status 1 on a false all-clear")
    commands.add_parser("learn", help="write the facts from the outcomes so far")
    commands.add_parser("add", help="add a release to the registry, survey it and learn").add_argument("release")
    for command in (running, both, holding):
        command.add_argument("--backends", nargs="*", choices=list(ANCHORS), default=list(ANCHORS))
        command.add_argument("--seed", type=int, default=1, required=command is holding)
    for command in (running, both):
        command.add_argument(
            "--cases", type=int, default=CASES_PER_VARIETY, help="of an op such as Tanh; others get more"
        )
        command.add_argument("--deeper", type=int, default=0, metavar="ROUNDS", help="more rounds on the GPU backends")
    holding.add_argument("--graphs", type=int, default=1000, help="at least so many on each backend")
    holding.add_argument("--release", default=RELEASES[-1], help="the newest, unless given")
    holding.add_argument("--repairs", action="store_true", help="run what `fix` makes of the graphs instead")
    holding.add_argument("--keep", action="store_true", help="store the outcomes, for the next `learn`")
    args = parser.parse_args()
    if args.command in ("run", "all"):
        run(args)
    if args.command in ("learn", "all"):
        write_facts(Store())
    if args.command in ("hold", "add"):
        (hold if args.command == "hold" else add_release)(args)


if __name__ == "__main__":
    main()
