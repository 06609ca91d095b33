"""What is known before anything runs: the releases, their kernels, and the faults that have been put into words."""

import json
from functools import cache

from places import FACTS

REGISTRY = json.loads((FACTS / "registry.json").read_text())
KNOWN_FAULTS = json.loads((FACTS / "faults.json").read_text())["faults"]
RELEASES: list[str] = [entry["release"] for entry in REGISTRY["releases"]]  # oldest first
UNPUBLISHED = {("wasm", "3.5.0"), ("wasm", "4.7.0"), ("wasm", "4.18.0"), ("webgpu", "4.9.0")}


def release_key(release: str) -> tuple[int, ...]:
    return tuple(int(part) for part in release.split("."))


def package_of(backend: str) -> str:
    """webgl-f16 is webgl with a flag."""
    return backend.split("-")[0]


def is_published(backend: str, release: str) -> bool:
    if backend == "webgpu" and release_key(release) < (4, 6, 0):
        return False
    return (backend, release) not in UNPUBLISHED


@cache
def is_within(release: str, span: str) -> bool:
    """A span is "3.8.0" for since then, or "3.0.0..3.5.0" for until before then."""
    first, _, end = span.partition("..")
    return release_key(first) <= release_key(release) and (not end or release_key(release) < release_key(end))


@cache
def releases_with(backend: str, op: str, kernels: tuple[str, ...]) -> tuple[str, ...]:
    """Those whose loader knows the op, and whose backend has the kernels."""
    lists = [
        REGISTRY["graph_ops"].get(op, []),
        *(REGISTRY["kernels"][package_of(backend)].get(one, []) for one in kernels),
    ]
    has_all = [
        release for release in RELEASES if all(any(is_within(release, span) for span in spans) for spans in lists)
    ]
    return tuple(release for release in has_all if is_published(backend, release))


def known_effect(fault: int, backend: str, release: str) -> str | None:
    """What the fault at that place in faults.json does there: "throws", "wrong" or nothing."""
    span = KNOWN_FAULTS[fault]["backends"].get(package_of(backend))
    return str(KNOWN_FAULTS[fault]["effect"]) if span and is_within(release, span) else None


def spans_of(releases: set[str]) -> list[str]:
    spans: list[str] = []
    for before, release in zip(["", *RELEASES], RELEASES, strict=False):
        if release in releases and before not in releases:
            spans.append(release)
        elif before in releases and release not in releases:
            spans[-1] += f"..{release}"
    return spans
