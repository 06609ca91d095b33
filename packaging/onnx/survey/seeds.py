"""Valid uses of ops, with data: ONNX's node tests, and ours for ops that those leave out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from runtimes import HERE
from schemas import Formal, Schema, op_name

NODE_TESTS = Path(onnx.__file__).parent / "backend/test/data/node"
ELEMENTS = {name.lower(): number for name, number in onnx.TensorProto.DataType.items()}


@dataclass
class Seed:
    node: onnx.NodeProto
    values: dict[str, np.ndarray]


def tensors_in(folder: Path, stem: str, declared: list[onnx.ValueInfoProto]) -> dict[str, np.ndarray]:
    files = [folder / f"test_data_set_0/{stem}_{index}.pb" for index in range(len(declared))]
    return {d.name: numpy_helper.to_array(onnx.load_tensor(file)) for d, file in zip(declared, files, strict=True)}


def node_tests() -> Iterator[tuple[Path, onnx.ModelProto]]:
    """Those that take and give plain tensors."""
    for folder in sorted(NODE_TESTS.iterdir()):
        model = onnx.load(folder / "model.onnx")
        if all(end.type.HasField("tensor_type") for end in [*model.graph.input, *model.graph.output]):
            yield folder, model


def models_in(file: str) -> list[onnx.ModelProto]:
    """Each model is in ONNX's text syntax, after its opset, which starts a line."""
    models = []
    for text in re.split(r"\n+(?=\d)", re.sub(r"(?m)^#.*\n", "", (HERE / file).read_text()).strip()):
        opset, graph = text.split(" ", 1)
        imports = f'"": {opset}, "ai.onnx.ml": 1, "com.microsoft": 1'
        models.append(onnx.parser.parse_model(f"<ir_version: 8, opset_import: [{imports}]> {graph}"))
    return models


def ones_for(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    """A dynamic size is taken as 1."""
    weights = {weight.name for weight in model.graph.initializer}
    inputs = {end.name: end.type.tensor_type for end in model.graph.input if end.name not in weights}
    return {
        name: np.ones([size.dim_value or 1 for size in t.shape.dim], helper.tensor_dtype_to_np_dtype(t.elem_type))
        for name, t in inputs.items()
    }


@cache
def all_seeds() -> dict[str, list[Seed]]:
    """By op. Ours come first, then the plainest."""
    seeds = []
    for folder, model in node_tests():
        if len(model.graph.node) == 1 and not any(a.HasField("g") for a in model.graph.node[0].attribute):
            values = tensors_in(folder, "input", list(model.graph.input))
            if all(0 < value.size < 2000 for value in values.values()):
                seeds.append(Seed(model.graph.node[0], values))
    seeds.sort(key=lambda seed: (len(seed.node.attribute), sum(value.size for value in seed.values.values())))
    ours = [
        Seed(model.graph.node[0], ones_for(model) | {t.name: numpy_helper.to_array(t) for t in model.graph.initializer})
        for model in models_in("seeds.txt")
    ]
    found = defaultdict(list)
    for seed in ours + seeds:
        found[op_name(seed.node.domain, seed.node.op_type)].append(seed)
    return found


def formals_of(names: list[str], formals: list[Formal]) -> dict[str, Formal]:
    return {name: formals[min(index, len(formals) - 1)] for index, name in enumerate(names) if name}


def fits(node: onnx.NodeProto, schema: Schema) -> bool:
    def has_room(names: list[str], formals: list[Formal]) -> bool:
        required = [index for index, formal in enumerate(formals) if formal.mark == ""]
        repeats = bool(formals) and formals[-1].mark in ("*", "~")
        return (repeats or len(names) <= len(formals)) and all(i < len(names) and names[i] for i in required)

    given = {attribute.name for attribute in node.attribute}
    needed = {name for name, attribute in schema.attributes.items() if attribute.required}
    has_operands = has_room(list(node.input), schema.inputs) and has_room(list(node.output), schema.outputs)
    return has_operands and needed <= given <= set(schema.attributes)


def converted(value: np.ndarray, element: str) -> np.ndarray:
    """Fractions become whole numbers from 1 up, which can be divided by."""
    dtype = helper.tensor_dtype_to_np_dtype(ELEMENTS[element])
    if value.dtype == dtype:
        return value
    numbers = np.ones(value.shape) if value.dtype == object else np.nan_to_num(value.astype(np.float64))
    if element == "string":
        return np.asarray(numbers.astype(str), dtype=object)
    if "int" in element and "int" not in value.dtype.name:
        numbers = np.clip(np.ceil(np.abs(numbers)), 1, 100)
    numbers = np.abs(numbers) if element.startswith("uint") else numbers
    with np.errstate(over="ignore"):
        return np.asarray(numbers).astype(dtype)
