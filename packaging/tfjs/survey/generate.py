"""Makes the seeded cases of an op: a TensorFlow.js graph model of one node, its inputs and TensorFlow's answer."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import types_pb2

import ops_math  # noqa: F401 (each of these registers its generators)
import ops_movement  # noqa: F401
import ops_search  # noqa: F401
import ops_windows  # noqa: F401
from cases import NODE, Case, Tensor
from drawing import GENERATORS, Array, Call, Draw
from meaning import defaults_of, inferred_attributes, meaning_of

LARGEST_TENSOR = 40_000
TRIES = 40
# Some exporters leave out the attributes that have their default values, and the loader has defaults of its own.
STRIPPED_SHARE = 0.2


def type_name(dtype: np.dtype[Any]) -> str:
    return str(types_pb2.DataType.Name(tf.as_dtype(dtype).as_datatype_enum))


def shape_json(shape: tuple[int, ...]) -> dict[str, Any]:
    return {"dim": [{"size": str(size)} for size in shape]}


def attribute_json(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        items = [attribute_json(item).popitem() for item in value]
        return {"list": {items[0][0]: [item for _, item in items]} if items else {}}
    if isinstance(value, np.dtype):
        return {"type": type_name(value)}
    if isinstance(value, tuple):
        return {"shape": shape_json(value)}
    if isinstance(value, str):
        return {"s": base64.b64encode(value.encode()).decode()}
    return {"b": value} if isinstance(value, bool) else {"f": value} if isinstance(value, float) else {"i": str(value)}


def held(array: Array) -> Tensor:
    """As TensorFlow.js holds it, and as the converter writes it."""
    if array.dtype == object:
        data = b"".join(len(text).to_bytes(4, "little") + text for text in array.ravel())
        return Tensor("string", list(array.shape), data)
    dtype = {"f": "float32", "i": "int32", "u": "int32"}.get(array.dtype.kind, str(array.dtype))
    return Tensor(dtype, list(array.shape), array.astype(dtype).tobytes())


def case_of(name: str, draw: Draw, call: Call, answers: list[Array]) -> Case:
    defaults = defaults_of(draw.op)
    attributes = defaults | inferred_attributes(draw.op, call) | call.attributes
    if draw.chance(STRIPPED_SHARE):
        kept = inferred_attributes(draw.op, call)
        attributes = {
            key: value for key, value in attributes.items() if key in kept or str(value) != str(defaults.get(key))
        }
    nodes: list[dict[str, Any]] = []
    weights: dict[str, Tensor] = {}
    feeds: dict[str, Tensor] = {}
    for index, operand in enumerate(call.operands):
        dtype, shape = type_name(operand.array.dtype), shape_json(operand.array.shape)
        own = (
            {"value": {"tensor": {"dtype": dtype, "tensorShape": shape}}}
            if operand.is_constant
            else {"shape": {"shape": shape}}
        )
        nodes.append(
            {
                "name": f"in{index}",
                "op": "Const" if operand.is_constant else "Placeholder",
                "attr": {"dtype": {"type": dtype}} | own,
            }
        )
        (weights if operand.is_constant else feeds)[f"in{index}"] = held(operand.array)
    attr = {key: attribute_json(value) for key, value in attributes.items()}
    nodes.append({"name": NODE, "op": draw.op, "input": [node["name"] for node in nodes], "attr": attr})
    expected = {f"{NODE}:{port}": held(answer) for port, answer in enumerate(answers)}
    return Case(name, draw.op, {"node": nodes, "versions": {"producer": 1}}, weights, feeds, expected, call.is_random)


def cases_of(op: str, seed: int, indices: Iterable[int]) -> Iterator[Case]:
    """A draw that TensorFlow refuses, or that is too large, is drawn again."""
    for index in indices:
        name = f"{op}-{seed}-{index}"
        refusal: Exception | None = None
        for attempt in range(TRIES):
            draw = Draw(op, f"{name}-{attempt}")
            try:
                call = GENERATORS[op].draw(draw)
                answers = meaning_of(op, call)
            except (tf.errors.OpError, ValueError) as error:
                refusal = error
                continue
            if call.may_be_large or all(
                array.size <= LARGEST_TENSOR for array in [*answers, *(one.array for one in call.operands)]
            ):
                yield case_of(name, draw, call, answers)
                break
        else:
            raise RuntimeError(f"None of {TRIES} draws of {name} could be used. Mend its generator.") from refusal
