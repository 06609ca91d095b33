"""The real interpreters: installing them, running models there, and comparing what they give."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opscope-tests/old-tflite"
# By release, the NumPy that it needs. conda-forge has no TensorFlow from 1.15 to 2.3, nor 2.5.
NUMPY_BELOW = {
    **dict.fromkeys(["1.14.0", "2.4.3", "2.6.0"], "1.20"),
    **dict.fromkeys(["2.7.1", "2.8.1", "2.9.1", "2.10.0", "2.11.1"], "1.24"),
    **dict.fromkeys(["2.12.1", "2.13.1", "2.14.0", "2.15.0", "2.16.2", "2.17.0", "2.18.0"], "2"),
}
WITHOUT_GPU_BUILDS = ("1.14.0", "2.4.3")
NEWEST = "2.19.1"  # that of this Python. Its values count as right.
RELEASES = [*NUMPY_BELOW, NEWEST]
PICKLE_OF_PYTHON_3_7 = 4

RIGHT, THREW, WRONG, MIXED, UNTRIED = "rtwm-"


class Job(NamedTuple):
    """The arguments of the worker's `outcome_of`."""

    content: bytes
    wanted: str
    given: dict[int, Any]


def python_of(release: str) -> Path:
    if release == NEWEST:
        return Path(sys.executable)
    prefix = CACHE / release
    if not (prefix / "bin/python").exists():
        create = ["micromamba", "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
        build = "*" if release in WITHOUT_GPU_BUILDS else "cpu*"
        subprocess.run([*create, f"tensorflow-base={release}={build}", f"numpy<{NUMPY_BELOW[release]}"], check=True)
    return prefix / "bin/python"


def run(release: str, jobs: list[Job]) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "jobs"), Path(folder, "results")
        asked.write_bytes(pickle.dumps([tuple(job) for job in jobs], PICKLE_OF_PYTHON_3_7))
        command = [python_of(release), Path(__file__).with_name("worker.py"), asked, answered]
        worker = subprocess.run(command, stderr=subprocess.PIPE)
        if worker.returncode != 0:
            sys.exit(f"TensorFlow {release} does not work:\n{worker.stderr[-2000:].decode(errors='replace')}")
        return list(pickle.loads(answered.read_bytes()))


def array_of(value: tuple[str, list[int], bytes]) -> Any:
    return np.frombuffer(value[2], value[0]).reshape(value[1])


def agree(actual: Any, expected: Any, is_quantised: bool) -> bool:
    """Quantised kernels have changed their rounding, by a few of a tensor's 256 levels."""
    if actual is None or expected is None or actual[:2] != expected[:2]:
        return bool(actual == expected)
    ours, theirs = array_of(actual), array_of(expected)
    if theirs.dtype.kind in "fc":
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        return bool(
            np.allclose(ours.astype(complex), theirs, 1e-3, largest * (0.03 if is_quantised else 1e-4), equal_nan=True)
        )
    if is_quantised and theirs.dtype.kind in "iu" and theirs.itemsize <= 2:
        return bool(np.allclose(np.float64(ours), np.float64(theirs), 0, 3 * 256 ** (theirs.itemsize - 1)))
    return bool(np.array_equal(ours, theirs))


def judge(actual: Any, expected: Any, is_quantised: bool) -> str:
    """One letter for an outcome, beside that of the newest release."""
    if isinstance(actual, str):
        # An error that the newest release gives too may be the fault of our inputs, unless it comes before them.
        is_certain = actual.startswith("load") or (actual.startswith("run") and "support" in actual)
        return THREW if is_certain or not (isinstance(expected, str) or actual.startswith("feed")) else UNTRIED
    if isinstance(expected, str):
        return UNTRIED
    return RIGHT if all(agree(*pair, is_quantised) for pair in zip(actual, expected, strict=True)) else WRONG
