"""worker.py JOBS RESULTS: runs pickled models on this Python's TFLite, which may be as old as 1.14 on Python 3.7."""

from __future__ import annotations

import os
import pickle
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

SECONDS_PER_MODEL = 60
# Releases without these apply no delegate by default.
RESOLVERS = getattr(getattr(tf.lite, "experimental", None), "OpResolverType", None)


def values_for(details: dict[str, Any], slot: int) -> Any:
    """Floats of both signs, levels of a quantised type, and small integers that can serve as indices."""
    shape, dtype = details["shape"], np.dtype(details["dtype"])
    turns = ((np.arange(int(np.prod(shape))) + 17 * slot + 5) * 7919 % 251).reshape(shape)
    if dtype.kind in "fc":
        return np.array(turns / 83 - 0.93, dtype)
    if details["quantization"][0]:
        limits = np.iinfo(dtype)
        return np.array(limits.min + (turns + 2) * ((limits.max - limits.min) // 255), dtype)
    return np.array(turns % 2 + (dtype.kind != "b"), dtype)


def value_of(interpreter: Any, index: int) -> tuple[str, list[int], bytes] | None:
    """Arrays are taken apart, since NumPy's pickles differ between its releases."""
    try:
        array = np.array(interpreter.get_tensor(index))
    except ValueError:  # it is empty, or of a type that NumPy lacks
        return None
    return array.dtype.str, list(array.shape), array.tobytes()


def outcome_of(content: bytes, wanted: str, given: dict[int, Any]) -> Any:
    """The values of "nothing", "outputs", "undelegated outputs" or "tensors", or the error after its stage.

    `given` has inputs by slot.
    """
    stage = "load"
    try:
        interpreter = tf.lite.Interpreter(model_content=content)
        if wanted == "nothing":
            return []
        # XNNPACK keeps inner tensors to itself, and cannot give unpacked weights as an output.
        if RESOLVERS and (wanted != "outputs" or not interpreter.get_input_details()):
            interpreter = tf.lite.Interpreter(
                model_content=content,
                experimental_op_resolver_type=RESOLVERS.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
                experimental_preserve_all_tensors=True,
            )
        interpreter.allocate_tensors()
        stage = "feed"
        for slot, details in enumerate(interpreter.get_input_details()):
            value = np.array(given[slot], details["dtype"]) if slot in given else values_for(details, slot)
            interpreter.set_tensor(details["index"], value)
        stage = "run"
        interpreter.invoke()
        if wanted == "tensors":
            return {each["index"]: value_of(interpreter, each["index"]) for each in interpreter.get_tensor_details()}
        return [value_of(interpreter, each["index"]) for each in interpreter.get_output_details()]
    except (ValueError, RuntimeError, MemoryError) as error:
        return f"{stage}: {' '.join(str(error).split())}"


def run_until_crash(jobs: list[Any]) -> list[Any]:
    """Old kernels abort on what they do not take, so they run in a child."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        with os.fdopen(writing, "wb") as sink:
            for job in jobs:
                signal.alarm(SECONDS_PER_MODEL)
                pickle.dump(outcome_of(*job), sink)
                sink.flush()
        os._exit(0)
    os.close(writing)
    outcomes = []
    with os.fdopen(reading, "rb") as source:
        while source.peek(1):
            outcomes.append(pickle.load(source))
    os.wait()
    return outcomes


def main() -> None:
    jobs = pickle.loads(Path(sys.argv[1]).read_bytes())
    outcomes: list[Any] = []
    while len(outcomes) < len(jobs):
        # A model is blamed for a crash only where it was the first of a fresh process.
        outcomes += run_until_crash(jobs[len(outcomes) :]) or ["crash"]
    Path(sys.argv[2]).write_bytes(pickle.dumps(outcomes))


if __name__ == "__main__":
    main()
