"""What the tables of ONNX cases are written with."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

DOMAINS = {"ms": "com.microsoft", "ml": "ai.onnx.ml"}


@dataclass
class Weight:
    """An operand that is stored in the model. Any other array is an input."""

    value: Any


@dataclass
class Case:
    name: str
    model: ModelProto
    inputs: dict[str, Any] = field(default_factory=dict)
    asks_onnx: bool = False
    twin: ModelProto | None = None

    def as_onnx_has_it(self, applies: bool = True) -> "Case":
        """For a case in which ONNX Runtime 1.26 departs from the standard. ONNX's own evaluator then answers."""
        self.asks_onnx = applies
        return self

    def answered_by(self, twin: "Case") -> "Case":
        """For an op that has no kernel on the CPU. ONNX Runtime then runs the same in plainer ops."""
        self.twin = twin.model
        return self


class Draws:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def floats(self, *shape: int, low: float = -1, high: float = 1, dtype: str = "float32") -> Any:
        return np.asarray(self.random.uniform(low, high, shape), dtype)

    def ints(self, *shape: int, low: int = 0, high: int = 256, dtype: str = "int64") -> Any:
        return np.asarray(self.random.integers(low, high, shape)).astype(dtype)

    def bools(self, *shape: int) -> Any:
        return np.asarray(self.floats(*shape) > 0)

    def number(self, low: int, high: int) -> int:
        """Both ends may come."""
        return int(self.random.integers(low, high + 1))

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        return [self.number(low, high) for _ in range(count)]

    def pick(self, *choices: Any) -> Any:
        return choices[self.number(0, len(choices) - 1)]


def longs(*values: int) -> Weight:
    return Weight(np.array(values, "int64"))


def scalar(value: float, dtype: str = "float32") -> Weight:
    return Weight(np.array(value, dtype))


def node(op: str, inputs: str, outputs: str, **attributes: Any) -> NodeProto:
    """Names are separated by commas. An op may start with "ms." or "ml."."""
    domain, _, name = op.rpartition(".")
    stated = {key: value for key, value in attributes.items() if value is not None}
    names = inputs.split(",") if inputs else []
    return helper.make_node(name, names, outputs.split(","), domain=DOMAINS.get(domain, domain), **stated)


def declared(name: str, value: Any) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)


def body(nodes: list[NodeProto], inputs: list[ValueInfoProto], outputs: str) -> GraphProto:
    return helper.make_graph(nodes, "body", inputs, [ValueInfoProto(name=name) for name in outputs.split(",")])


def stored(name: str, value: Any) -> TensorProto:
    tensor = value if isinstance(value, TensorProto) else numpy_helper.from_array(value)
    tensor.name = name
    return tensor


def graph_case(name: str, nodes: list[NodeProto], outputs: str, opset: int = 21, **operands: Any) -> Case:
    inputs = {key: value for key, value in operands.items() if not isinstance(value, Weight)}
    graph = body(nodes, [declared(key, value) for key, value in inputs.items()], outputs)
    graph.initializer.extend(stored(key, value.value) for key, value in operands.items() if key not in inputs)
    versions = {"": opset, "com.microsoft": 1, "ai.onnx.ml": 5 if opset > 21 else 3, "local": 1}
    imports = [helper.make_opsetid(*entry) for entry in versions.items()]
    return Case(name, helper.make_model(graph, opset_imports=imports, ir_version=11), inputs)


def case(op: str, *operands: Any, outputs: int = 1, opset: int = 21, **attributes: Any) -> Case:
    """A model of one node. An operand of None is omitted."""
    names = ["" if operand is None else f"x{i}" for i, operand in enumerate(operands)]
    results = ",".join(f"y{i}" for i in range(outputs))
    given = {name: operand for name, operand in zip(names, operands, strict=True) if name}
    return graph_case(op, [node(op, ",".join(names), results, **attributes)], results, opset, **given)
