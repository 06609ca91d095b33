"""ONNX Runtime's own lists of schemas and kernels, from its Python package."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as native

DOMAINS = ("", "ai.onnx.ml", "com.microsoft")


def plain(type_text: str) -> str:
    """'seq(tensor(float))' as 'seq(float)'."""
    return re.sub(r"\btensor\((\w+)\)", r"\1", type_text.replace(" ", ""))


def op_name(domain: str, name: str) -> str:
    return f"{domain}.{name}" if domain else name


@dataclass(frozen=True)
class Formal:
    name: str
    parameter: str  # a fixed type is a parameter of its own, named after it
    mark: str  # "" if it is required, "?" if optional, "*" if it repeats, and "~" if it repeats with any types


@dataclass(eq=False)
class Schema:
    domain: str
    name: str
    since: int
    is_deprecated: bool
    inputs: list[Formal]
    outputs: list[Formal]
    parameters: dict[str, list[str]]  # the types that each allows
    attributes: dict[str, Any]

    @property
    def op(self) -> str:
        return op_name(self.domain, self.name)


def formal_of(formal: Any) -> Formal:
    mark = {"Single": "", "Optional": "?", "Variadic": "*" if formal.isHomogeneous else "~"}[formal.option.name]
    return Formal(formal.name, plain(formal.typeStr), mark)


def schema_of(source: Any) -> Schema:
    formals = [*source.inputs, *source.outputs]
    parameters = {plain(formal.typeStr): sorted(map(plain, formal.types)) for formal in formals}
    inputs, outputs = list(map(formal_of, source.inputs)), list(map(formal_of, source.outputs))
    attributes = dict(sorted(source.attributes.items()))
    return Schema(
        source.domain, source.name, source.since_version, source.deprecated, inputs, outputs, parameters, attributes
    )


@cache
def all_schemas() -> dict[str, list[Schema]]:
    """By op, oldest first."""
    found = defaultdict(list)
    for source in sorted(native.get_all_operator_schema(), key=lambda s: (s.domain, s.name, s.since_version)):
        if source.domain in DOMAINS and source.name != "Constant":
            found[op_name(source.domain, source.name)].append(schema_of(source))
    return dict(found)


def schema_at(op: str, opset: int) -> Schema | None:
    return next((schema for schema in reversed(all_schemas().get(op, [])) if schema.since <= opset), None)


@cache
def all_kernels() -> list[Any]:
    return list(native.get_all_opkernel_def())


def registered_sets(schema: Schema) -> list[set[str]]:
    """Each set of types that some kernel of the op names."""
    kernels = [k for k in all_kernels() if k.op_name == schema.name and k.domain == schema.domain]
    return [set(map(plain, types)) for kernel in kernels for types in kernel.type_constraints.values()]


def is_function(schema: Schema) -> bool:
    if not onnx.defs.has(schema.name, schema.since, schema.domain):
        return False
    standard = onnx.defs.get_schema(schema.name, schema.since, schema.domain)
    return bool(standard.has_function or standard.has_context_dependent_function)
