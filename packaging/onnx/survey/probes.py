"""One-node models that ask whether a runtime has an op at an opset, for a combination of types.

Where a seed fits the schema, the probe holds its data and is run. Any other has bare inputs, and is only loaded.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from runtimes import Job
from schemas import Formal, Schema, all_schemas, is_function, registered_sets
from seeds import ELEMENTS, Seed, all_seeds, converted, fits, formals_of

# Beyond this many combinations, types that every listed kernel treats alike are tried as one.
MOST_COMBINATIONS = 40
FIRST_SUPPORTED_OPSET = 7
TYPE_ATTRIBUTES = ("to", "dtype", "output_datatype", "output_dtype", "stash_type")
LABEL_KINDS = {"int64": ("int64s", 1), "float": ("floats", 1.0), "string": ("strings", "a")}
# For required attributes, where a seed has none and the plainest value of its kind does not pass.
ATTRIBUTE_VALUES = {"mode": "TF", "bits": 4, "block_size": 16, "K": 16, "equation": "i", "direction": "LEFT"}
PLAIN_VALUES = {"INT": 1, "FLOAT": 1.0, "STRING": "a", "INTS": [1], "FLOATS": [1.0], "STRINGS": ["a"]}


@dataclass
class Probe:
    schema: Schema
    opset: int
    groups: tuple[tuple[str, ...], ...]  # by parameter: the types that it answers for. The first is tried.
    job: Job


def is_steered(schema: Schema, parameter: str) -> bool:
    """Whether a probe can choose the type: through an input, or an attribute that names it."""
    if any(f.parameter == parameter and f.mark == "~" for f in schema.inputs + schema.outputs):
        return False
    has_attribute = any(name in schema.attributes for name in (*TYPE_ATTRIBUTES, "value", "values_floats"))
    return has_attribute or any(formal.parameter == parameter for formal in schema.inputs)


def kin_of(type_name: str) -> str:
    found = re.match(r"optional\(seq|optional|seq\(map|seq|sparse|complex|float8e[45]|u?int[24]$", type_name)
    return found[0].removeprefix("u") if found else type_name


def grouped(types: list[str], sets: list[set[str]] | None) -> list[tuple[str, ...]]:
    groups = defaultdict(list)
    for name in sorted(types, key=lambda name: not re.search(r"\bfloat\b", name)):
        kin = kin_of(name)
        is_alone = sets is None or kin != name or "float" in name or name in ("double", "string", "int32", "int64")
        groups[kin if is_alone else str([name in listed for listed in sets or []])].append(name)
    return [tuple(group) for group in groups.values()]


def combinations_of(schema: Schema) -> list[tuple[tuple[str, ...], ...]]:
    def choices(sets: list[set[str]] | None) -> list[list[tuple[str, ...]]]:
        return [grouped(t, sets) if is_steered(schema, p) else [tuple(t)] for p, t in schema.parameters.items()]

    is_small = math.prod(map(len, choices(None))) <= MOST_COMBINATIONS
    combinations = itertools.product(*choices(None if is_small else registered_sets(schema)))
    return [groups for groups in combinations if not any(group[0].startswith("complex") for group in groups)]


def type_proto(name: str) -> onnx.TypeProto:
    kind, _, inner = name.removesuffix(")").partition("(")
    if kind == "seq":
        return helper.make_sequence_type_proto(type_proto(inner))
    if kind == "optional":
        return helper.make_optional_type_proto(type_proto(inner))
    if kind == "map":
        key, _, value = inner.partition(",")
        return helper.make_map_type_proto(ELEMENTS[key], type_proto(value))
    if kind == "sparse_tensor":
        return helper.make_sparse_tensor_type_proto(ELEMENTS[inner], None)
    return helper.make_tensor_type_proto(ELEMENTS[name], None)


def set_attribute(node: onnx.NodeProto, name: str, value: Any) -> None:
    kept = [attribute for attribute in node.attribute if attribute.name != name]
    del node.attribute[:]
    node.attribute.extend([*kept, helper.make_attribute(name, value)])


def steer_outputs(node: onnx.NodeProto, schema: Schema, types: dict[str, str]) -> None:
    if "values_floats" in schema.attributes:
        del node.attribute[:]
        for prefix, element in zip(("keys", "values"), types.values(), strict=True):
            if element in LABEL_KINDS:
                set_attribute(node, f"{prefix}_{LABEL_KINDS[element][0]}", [LABEL_KINDS[element][1]])
            else:
                set_attribute(node, f"{prefix}_tensor", numpy_helper.from_array(converted(np.ones(1), element)))
    for parameter in {f.parameter for f in schema.outputs} - {f.parameter for f in schema.inputs}:
        if types[parameter] not in ELEMENTS or len(schema.parameters[parameter]) == 1:
            continue
        for name in TYPE_ATTRIBUTES:
            if name in schema.attributes and schema.attributes[name].type.name == "INT":
                set_attribute(node, name, ELEMENTS[types[parameter]])
        if schema.name == "ConstantOfShape":
            set_attribute(node, "value", numpy_helper.from_array(converted(np.ones(1), types[parameter])))


def plain_value(schema: Schema, name: str) -> Any:
    kind = schema.attributes[name].type.name
    if kind == "GRAPH":
        return onnx.parser.parse_graph("body (float[] v) => (float[] w) { w = Identity(v) }")
    value = ATTRIBUTE_VALUES.get(name)
    return value if type(value) is type(PLAIN_VALUES.get(kind)) and value else PLAIN_VALUES.get(kind, 1)


def bare_node(schema: Schema) -> onnx.NodeProto:
    """Its inputs end with the last that is required, or that brings a choice of types."""
    firsts = {formal.parameter: index for index, formal in reversed(list(enumerate(schema.inputs)))}
    wanted = [index for parameter, index in firsts.items() if len(schema.parameters[parameter]) > 1]
    wanted += [index for index, formal in enumerate(schema.inputs) if formal.mark != "?"]
    inputs = [f"x{index}" for index in range(max(wanted, default=-1) + 1)]
    count = max([1, *(index + 1 for index, formal in enumerate(schema.outputs) if formal.mark != "?")])
    required = {name: plain_value(schema, name) for name, entry in schema.attributes.items() if entry.required}
    node = helper.make_node(schema.name, inputs, [f"y{index}" for index in range(count)], domain=schema.domain)
    for name, value in required.items():
        set_attribute(node, name, value)
    return node


def job_of(schema: Schema, opset: int, node: onnx.NodeProto, types: dict[str, str], seed: Seed | None) -> Job:
    """The node runs, but its results are left unread, since JavaScript cannot take every type."""
    operands: dict[str, Formal] = formals_of(list(node.input), schema.inputs)
    weights, inputs = [numpy_helper.from_array(np.ones(1, np.float32), "done")], []
    for name, formal in operands.items():
        chosen = types[formal.parameter]
        if seed and chosen in ELEMENTS:
            value = seed.values[name] if formal.mark == "~" else converted(seed.values[name], chosen)
            weights.append(numpy_helper.from_array(value, name))
        else:
            is_holder = chosen == "seq(float)" and "T" in types and types["T"] in ELEMENTS
            inputs.append(helper.make_value_info(name, type_proto(f"seq({types['T']})" if is_holder else chosen)))
    done = helper.make_tensor_value_info("done", onnx.TensorProto.FLOAT, [1])
    graph = helper.make_graph([node], "probe", inputs, [done], weights)
    imports = [helper.make_opsetid(*entry) for entry in ({"": 13} | {schema.domain: opset}).items()]
    model = helper.make_model(graph, opset_imports=imports, ir_version=8)
    return Job(model.SerializeToString(), {} if seed and not inputs else None)


def seed_for(schema: Schema) -> Seed | None:
    """It must use each parameter that an input can choose."""
    wanted = {f.parameter for f in schema.inputs if len(schema.parameters[f.parameter]) > 1 and f.mark != "~"}
    for seed in all_seeds()[schema.op]:
        if not fits(seed.node, schema):
            continue
        if wanted <= {f.parameter for f in formals_of(list(seed.node.input), schema.inputs).values()}:
            return seed
    return None


def opsets_of(schema: Schema, newest: int) -> range:
    """A function's body is read at the model's opset, so each opset may have its own answer."""
    later = [other.since for other in all_schemas()[schema.op] if other.since > schema.since]
    last = min(later, default=newest + 1) - 1
    first = schema.since if schema.domain else max(schema.since, min(last, FIRST_SUPPORTED_OPSET))
    return range(first, (max(first, last) if is_function(schema) else first) + 1)


def probes_of(schema: Schema, newest: int) -> Iterator[Probe]:
    seed = seed_for(schema)
    for groups in combinations_of(schema):
        types = {parameter: group[0] for parameter, group in zip(schema.parameters, groups, strict=True)}
        node = onnx.NodeProto()
        node.CopyFrom(seed.node if seed else bare_node(schema))
        steer_outputs(node, schema, types)
        for opset in opsets_of(schema, newest):
            yield Probe(schema, opset, groups, job_of(schema, opset, node, types, seed))


def growth_probes(schema: Schema) -> dict[str, Job]:
    """A contrib op gains attributes and operands without a new version. Each probe uses one of those."""
    types = {parameter: grouped(allowed, None)[0][0] for parameter, allowed in schema.parameters.items()}
    nodes: dict[str, onnx.NodeProto] = {}
    for name, entry in schema.attributes.items():
        if entry.type.name in PLAIN_VALUES:
            set_attribute(nodes.setdefault(name, bare_node(schema)), name, plain_value(schema, name))
    for side, formals in (("input", schema.inputs), ("output", schema.outputs)):
        for count in (index + 1 for index, formal in enumerate(formals) if formal.mark == "?"):
            names = getattr(nodes.setdefault(f"{side} {count}", bare_node(schema)), side)
            names.extend([""] * (count - len(names)))
    return {name: job_of(schema, schema.since, node, types, None) for name, node in nodes.items()}
