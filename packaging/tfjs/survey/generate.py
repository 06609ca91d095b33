"""Makes the seeded cases of an op: a TensorFlow.js graph model of one node, its inputs and TensorFlow's answer."""

import base64
import re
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
from drawing import FLOAT, GENERATORS, INT, Array, Call, Draw, Operand, constant
from meaning import defaults_of, inferred_attributes, meaning_of

LARGEST_TENSOR = 40_000
TRIES = 40
# Some exporters leave out the attributes that have their default values, and the loader has defaults of its own.
STRIPPED_SHARE = 0.2
SMALL, LARGE, CUT_SHARE = 128, 1100, 0.4
CAST_SHARE = 0.04
# Whole numbers fall on the ties and poles of these, so only the shapes of their results are compared.
HURT_BY_TIES = re.compile("Floor.+|Mod|Argmax|NonMax|Atan|Acos|Asin|Tan$|Pow|Transform")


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


class GraphBuilder:
    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.weights: dict[str, Tensor] = {}
        self.feeds: dict[str, Tensor] = {}

    def add(self, name: str, op: str, inputs: list[str], attributes: dict[str, Any]) -> str:
        attr = {key: attribute_json(value) for key, value in attributes.items()}
        self.nodes.append({"name": name, "op": op, "input": inputs, "attr": attr})
        return name

    def operand(self, name: str, operand: Operand) -> str:
        array = operand.array
        (self.weights if operand.is_constant else self.feeds)[name] = held(array)
        if not operand.is_constant:
            return self.add(name, "Placeholder", [], {"dtype": array.dtype, "shape": array.shape})
        self.add(name, "Const", [], {"dtype": array.dtype})
        self.nodes[-1]["attr"]["value"] = {
            "tensor": {"dtype": type_name(array.dtype), "tensorShape": shape_json(array.shape)}
        }
        return name

    def cut_from_large(self, name: str, array: Array) -> str:
        """A small tensor that a GPU backend has made is not handed to the CPU, as one that is fed would be."""
        large = self.operand(name, Operand(np.concatenate([array.ravel(), np.zeros(LARGE, array.dtype)])))
        begin, size, shape = (
            self.operand(f"{name}_{part}", constant(values))
            for part, values in (("begin", [0]), ("size", [array.size]), ("shape", array.shape))
        )
        self.add(f"{name}_cut", "Slice", [large, begin, size], {"T": array.dtype})
        return self.add(f"{name}_small", "Reshape", [f"{name}_cut", shape], {"T": array.dtype})

    def cast_from_integers(self, name: str, array: Array) -> str:
        """WebGPU only relabels such a tensor, and a shader that reads its buffer directly finds integers."""
        whole = self.operand(name, Operand(array.astype(INT)))
        return self.add(f"{name}_cast", "Cast", [whole], {"SrcT": np.dtype(INT), "DstT": array.dtype})


def make_whole(draw: Draw, call: Call) -> None:
    """Now and then, the first operand that is fed becomes one that a Cast can give."""
    fed = [operand for operand in call.operands if not operand.is_constant]
    if fed and fed[0].array.dtype == FLOAT and draw.chance(CAST_SHARE):
        fed[0].array, fed[0].is_cast = np.array(np.ceil(fed[0].array) + 0.0, FLOAT), True
        call.is_random |= bool(HURT_BY_TIES.search(draw.op))


def attributes_of(draw: Draw, call: Call) -> dict[str, Any]:
    defaults, inferred = defaults_of(draw.op), inferred_attributes(draw.op, call)
    attributes = defaults | inferred | call.attributes
    if draw.chance(STRIPPED_SHARE):
        return {
            key: value for key, value in attributes.items() if key in inferred or str(value) != str(defaults.get(key))
        }
    return attributes


def case_of(name: str, draw: Draw, call: Call, answers: list[Array]) -> Case:
    graph, attributes, inputs = GraphBuilder(), attributes_of(draw, call), []
    is_cut = all(operand.array.size < SMALL for operand in call.operands) and draw.chance(CUT_SHARE)
    for index, operand in enumerate(call.operands):
        if operand.is_cast:
            inputs.append(graph.cast_from_integers(f"in{index}", operand.array))
        elif is_cut and not operand.is_constant and operand.array.dtype.kind in "fib":
            inputs.append(graph.cut_from_large(f"in{index}", operand.array))
        else:
            inputs.append(graph.operand(f"in{index}", operand))
    graph.add(NODE, draw.op, inputs, attributes)
    expected = {f"{NODE}:{port}": held(answer) for port, answer in enumerate(answers)}
    topology = {"node": graph.nodes, "versions": {"producer": 1}}
    return Case(name, draw.op, topology, graph.weights, graph.feeds, expected, call.is_random)


def cases_of(op: str, seed: int, indices: Iterable[int]) -> Iterator[Case]:
    """A draw that TensorFlow refuses, or that is too large, is drawn again."""
    for index in indices:
        name = f"{op}-{seed}-{index}"
        refusal: Exception | None = None
        for attempt in range(TRIES):
            draw = Draw(op, f"{name}-{attempt}")
            try:
                call = GENERATORS[op].draw(draw)
                make_whole(draw, call)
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
