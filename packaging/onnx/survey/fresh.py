"""Models that the survey has not tried, drawn at random."""

import random

import numpy as np
import onnx
from onnx import helper

from runtimes import Job
from schemas import op_name, schema_at
from seeds import ELEMENTS, converted, node_tests, tensors_in

TYPES = ("float", "float", "double", "float16", "int32", "int64", "uint8", "int8")
# Each takes x, the model's input, or v, the result so far, and the constants of chain().
LINKS = [
    "Relu(v)",
    "Sigmoid(v)",
    "Tanh(v)",
    "Neg(v)",
    "Abs(v)",
    "Sqrt(v)",
    "Erf(v)",
    "Identity(v)",
    "Dropout(v)",
    "Softmax(v)",
    "LeakyRelu(v)",
    "HardSigmoid(v)",
    "Add(v, x)",
    "Mul(v, x)",
    "Add(v, one)",
    "Mul(v, one)",
    "Mul(v, two)",
    "Div(v, two)",
    "Div(one, v)",
    "Pow(v, two)",
    "Add(v, row)",
    "Sub(v, row)",
    "Max(v, x)",
    "Clip(v, one, two)",
    "MatMul(v, square)",
    "MatMul(v, x)",
    "Gemm(v, square)",
    "Transpose<perm = [1, 0]>(v)",
]


def chain(rng: random.Random) -> tuple[str, Job]:
    element, opset = rng.choice(TYPES[1:6]), rng.randint(12, 21)
    links = rng.choices(LINKS, k=rng.randint(2, 3))
    steps = [f"v{i + 1} = {link.replace('(v', f'(v{i}').replace(' v)', f' v{i})')}" for i, link in enumerate(links)]
    body = " ".join(steps).replace("v0", "x")
    header = f'<ir_version: 8, opset_import: ["": {opset}]> g ({element}[2,2] x) => ({element}[2,2] v{len(links)})'
    model = onnx.parser.parse_model(f"{header} {{ {body} }}")
    for name, value in {"one": 1, "two": 2, "row": [1, 2], "square": [[1, 2], [3, 4]]}.items():
        if name in body:
            model.graph.initializer.append(onnx.numpy_helper.from_array(converted(np.array(value), element), name))
    feeds = {"x": converted(np.full((2, 2), 3), element)}
    return f"{body} {element} {opset}", Job(named(model).SerializeToString(), feeds, optimise=True)


def named(model: onnx.ModelProto) -> onnx.ModelProto:
    for index, node in enumerate(model.graph.node):
        node.name = f"node{index}"
    return model


def varied(model: onnx.ModelProto, feeds: dict[str, np.ndarray], rng: random.Random) -> tuple[str, Job]:
    """Its floats become another type, and a lone node moves to an opset at which it has as many inputs."""
    element = rng.choice(TYPES) if len(model.graph.node) == 1 else "float"
    for end in [*model.graph.input, *model.graph.output]:
        if end.type.tensor_type.elem_type == ELEMENTS["float"]:
            end.type.tensor_type.elem_type = ELEMENTS[element]
    feeds = {name: converted(value, element) if value.dtype == np.float32 else value for name, value in feeds.items()}
    node, imported = model.graph.node[0], model.opset_import[0]
    if len(model.graph.node) == 1 and not imported.domain:
        schemas = {opset: schema_at(op_name(node.domain, node.op_type), opset) for opset in range(9, 25)}
        opsets = [opset for opset, schema in schemas.items() if schema and len(schema.inputs) >= len(node.input)]
        imported.version = rng.choice(opsets[:8] or [imported.version])
    model.ir_version = max(8, helper.find_min_ir_version_for([imported], ignore_unknown=True) * (rng.random() < 0.1))
    return f"{element} {imported.version}", Job(named(model).SerializeToString(), feeds, optimise=True)


def fresh_jobs(count: int, seed: int) -> dict[str, Job]:
    rng = random.Random(seed)
    jobs = dict(chain(rng) for _ in range(count // 4))
    tests = [(folder, model) for folder, model in node_tests() if "expanded" not in folder.name]
    for folder, model in rng.sample(tests, len(tests)):
        feeds = tensors_in(folder, "input", list(model.graph.input))
        if len(jobs) < count and sum(value.size for value in feeds.values()) < 20_000:
            label, job = varied(model, feeds, rng)
            jobs[f"{folder.name} {label}"] = job
    return jobs
