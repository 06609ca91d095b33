"""Faults that the trials miss, since those take the newest release's values as right. Here TensorFlow's are."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

import cutting
from interpreters import RELEASES, RIGHT, THREW, UNTRIED, WRONG, Job, agree, run


class Witness(NamedTuple):
    shape: list[int]
    compute: Callable[[Any], Any]
    halves: bool = False  # whether its weights are stored as float16
    widened: int | None = None  # the operand of its last op that is float32 all the same


def weights(*shape: int) -> Any:
    """Eighths, which float16 holds exactly."""
    return (np.random.default_rng(shape).integers(-16, 16, shape) / 8).astype(np.float32)


def convolution(size: int, stride: int, **storage: Any) -> Witness:
    return Witness(
        [1, size, size, 2], lambda x: tf.nn.conv2d(x, weights(3, 3, 2, 4), stride, "SAME") + weights(4), **storage
    )


def depthwise(width: int, **storage: Any) -> Witness:
    def layer(x: Any) -> Any:
        return tf.nn.depthwise_conv2d(x, weights(3, 1, 2, 1), [1, 2, 2, 1], "SAME") + weights(2)

    return Witness([1, 5, width, 2], layer, **storage)


def product(batch: int) -> Witness:
    return Witness([2, 4, 5], lambda x: tf.matmul(x, weights(batch, 4, 3), transpose_a=True))


def reversal(*axes: int) -> Witness:
    return Witness([2, 3, 4], lambda x: tf.reverse(x, axes))


# By fault: a model that has it, and a like one that must be right on the newest release.
WITNESSES = {
    "negative-padding": (convolution(8, 4), convolution(7, 4)),
    "negative-depthwise-padding": (depthwise(6), depthwise(5)),
    "float32-bias": (convolution(4, 1, halves=True, widened=2), convolution(4, 1, halves=True)),
    "float16-bias": (convolution(4, 1, halves=True, widened=1), convolution(4, 1)),
    "float32-depthwise-bias": (depthwise(5, halves=True, widened=2), depthwise(5, halves=True)),
    "transposed-broadcast": (product(1), product(2)),
    "reversal-with-gap": (reversal(0, 2), reversal(1, 2)),
    "slice-before-start": (Witness([2, 3], lambda x: x[-4:, 1:]), Witness([2, 3], lambda x: x[-2:, 1:])),
}


def with_operand_widened(content: bytes, slot: int) -> bytes:
    """As tools write it that shrink only some of the constants."""
    model = cutting.read(content)
    graph = model.subgraphs[0]
    wide = graph.operators[-1].inputs[slot]
    unpacking = next(operator for operator in graph.operators if operator.outputs[0] == wide)
    graph.operators.remove(unpacking)
    halves = graph.tensors[unpacking.inputs[0]]
    buffer = model.buffers[halves.buffer]
    buffer.data = buffer.data.view(np.float16).astype(np.float32).view(np.uint8)
    graph.tensors[wide].buffer, halves.buffer = halves.buffer, 0
    return cutting.pack(model)


def converted(witness: Witness) -> bytes:
    traced = tf.function(witness.compute, autograph=False).get_concrete_function(tf.TensorSpec(witness.shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    if witness.halves:
        converter.optimizations, converter.target_spec.supported_types = [tf.lite.Optimize.DEFAULT], [tf.float16]
    content = bytes(converter.convert())
    return content if witness.widened is None else with_operand_widened(content, witness.widened)


def letter_of(outcomes: list[Any], expected: Any) -> str:
    """The worse of the outcomes with XNNPACK and without it."""
    errors = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if errors:
        return UNTRIED if "Didn't find op" in errors[0] else THREW
    wanted = (expected.dtype.str, list(expected.shape), expected.tobytes())
    return RIGHT if all(agree(outcome[0], wanted, is_quantised=False) for outcome in outcomes) else WRONG


def letters_on(release: str, trials: list[tuple[Witness, bytes]]) -> list[str]:
    jobs = [
        Job(content, wanted, {0: weights(*witness.shape).tolist()})
        for witness, content in trials
        for wanted in ("outputs", "undelegated outputs")
    ]
    outcomes = run(release, jobs)
    return [
        letter_of(outcomes[2 * index : 2 * index + 2], witness.compute(tf.constant(weights(*witness.shape))).numpy())
        for index, (witness, _) in enumerate(trials)
    ]


def write_faults(facts: Path, fixtures: Path) -> None:
    trials = {
        name + ending: (witness, converted(witness))
        for name, pair in WITNESSES.items()
        for ending, witness in zip(("", "-sound"), pair, strict=True)
    }
    by_release = [letters_on(release, list(trials.values())) for release in RELEASES]
    letters = dict(zip(trials, map("".join, zip(*by_release, strict=True)), strict=True))
    fixtures.mkdir(exist_ok=True)
    for name, (_, content) in trials.items():
        print(letters[name], name)
        (fixtures / f"{name}.tflite").write_bytes(content)
    if any(letters[f"{name}-sound"][-1] != RIGHT for name in WITNESSES):
        raise SystemExit("A sound model is not right on the newest release, so its fault is wider than it was thought.")
    table = {"sources": "tests/tools/old_tflite/run.sh faults", "faults": {name: letters[name] for name in WITNESSES}}
    facts.write_text(json.dumps(table, indent=2) + "\n")
