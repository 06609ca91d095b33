"""What TensorFlow means by a call: its own kernel's answer, or where it has none on a CPU, that of equal ops."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_registry

from drawing import FLOAT, Array, Call, Operand

Attributes = dict[str, Any]
BINARY = "Add AddV2 Sub Mul Maximum Minimum SquaredDifference Greater GreaterEqual Less LessEqual Equal NotEqual"
BROADCASTING = f"{BINARY} LogicalAnd LogicalOr BitwiseAnd Div RealDiv DivNoNan FloorDiv FloorMod Mod Atan2 Pow SelectV2"
PER_AXIS = ("strides", "dilations", "ksize")


def default_of(definition: Any) -> Any:
    """An attribute's default as a call holds it, or None."""
    value = definition.default_value
    kind = value.WhichOneof("value")
    if kind == "list":
        return list(value.list.i)
    if kind == "type":
        return np.dtype(tf.as_dtype(value.type).as_numpy_dtype)
    if kind == "s":
        return value.s.decode()
    return float(f"{value.f:.6g}") if kind == "f" else getattr(value, kind) if kind in ("i", "b") else None


def defaults_of(op: str) -> Attributes:
    # TensorFlow has no fused depthwise op. The converter gives it the attributes of the plain one.
    definition = op_def_registry.get(op.removeprefix("Fused") if op.startswith("FusedDepthwise") else op)
    defaults = {attribute.name: default_of(attribute) for attribute in (definition.attr if definition else [])}
    return {name: value for name, value in defaults.items() if value is not None}


def inferred_attributes(op: str, call: Call) -> Attributes:
    """The types and counts that follow from the operands."""
    definition = op_def_registry.get(op)
    if definition is None:
        return {"T": call.operands[0].array.dtype}
    attributes: Attributes = {}
    for argument, entry in zip(definition.input_arg, call.inputs, strict=False):
        types = [operand.array.dtype for operand in (entry if isinstance(entry, list) else [entry])]
        if argument.number_attr:
            attributes[argument.number_attr] = len(types)
        if argument.type_list_attr:
            attributes[argument.type_list_attr] = types
        elif argument.type_attr and types:
            attributes.setdefault(argument.type_attr, types[0])
    return attributes


def eager_value(value: Any) -> Any:
    if isinstance(value, np.dtype):
        return tf.as_dtype(value).as_datatype_enum
    if isinstance(value, tuple):
        return tf.TensorShape([None if size < 0 else size for size in value])
    return [eager_value(item) for item in value] if isinstance(value, list) else value


def run_kernel(op: str, call: Call) -> list[Array]:
    attributes = defaults_of(op) | inferred_attributes(op, call) | call.attributes
    count = 0
    for output in op_def_registry.get(op).output_arg:
        count += (
            len(attributes[output.type_list_attr]) if output.type_list_attr else attributes.get(output.number_attr, 1)
        )
    flat = tuple(part for name, value in attributes.items() for part in (name, eager_value(value)))
    inputs = [tf.constant(one.array, tf.string if one.array.dtype == object else None) for one in call.operands]
    results = execute.execute(op.encode(), count, inputs, flat, context.context())
    return [np.array(result.numpy(), object if result.dtype == tf.string else None) for result in results]


def arrays_of(call: Call) -> list[Array]:
    return [operand.array for operand in call.operands]


def call_on(arrays: list[Array], attributes: Attributes | None = None) -> Call:
    return Call([Operand(array) for array in arrays], attributes or {})


def with_channels_last(op: str, call: Call) -> list[Array]:
    """TensorFlow runs channels-first ops only on a GPU."""
    arrays, attributes = arrays_of(call), dict(call.attributes)
    place = 2 if op == "Conv2DBackpropInput" else 0
    order = [0, *range(2, arrays[place].ndim), 1]
    arrays[place] = arrays[place].transpose(order)
    if place:
        arrays[0] = arrays[0][order]
    attributes["data_format"] = "N" + attributes["data_format"][2:] + "C"
    attributes |= {name: [attributes[name][axis] for axis in order] for name in PER_AXIS if name in attributes}
    if "explicit_paddings" in attributes:
        attributes["explicit_paddings"] = np.reshape(attributes["explicit_paddings"], [-1, 2])[order].ravel().tolist()
    return [np.moveaxis(meaning_of(op, call_on(arrays, attributes))[0], -1, 1)]


def convolution(op: str, call: Call) -> list[Array]:
    """The CPU kernels lack dilations and groups, or ignore them, so the filter is written out in full."""
    arrays, attributes = arrays_of(call), dict(call.attributes)
    weights, dilations = arrays[1], attributes.pop("dilations")[1:-1]
    sizes = [(size - 1) * dilation + 1 for size, dilation in zip(weights.shape, dilations, strict=False)]
    spread = np.zeros([*sizes, *weights.shape[-2:]], FLOAT)
    spread[tuple(slice(None, None, dilation) for dilation in dilations)] = weights
    if op == "Conv2DBackpropInput":
        return run_kernel(op, call_on([arrays[0], spread, arrays[2]], attributes))
    if op.startswith("Depthwise"):
        op, spread = "Conv2D", spread.reshape([*sizes, 1, -1])
    groups = arrays[0].shape[-1] // spread.shape[-2]
    pairs = zip(np.split(arrays[0].astype(FLOAT), groups, -1), np.split(spread, groups, -1), strict=True)
    parts = [run_kernel(op, call_on(list(pair), attributes))[0] for pair in pairs]
    return [np.concatenate(parts, -1).astype(arrays[0].dtype)]


def fused(op: str, call: Call) -> list[Array]:
    plain = {"_FusedMatMul": "MatMul", "_FusedConv2D": "Conv2D"}.get(op, "DepthwiseConv2dNative")
    own = ("fused_ops", "num_args", "epsilon", "leakyrelu_alpha")
    attributes = {name: value for name, value in call.attributes.items() if name not in own}
    result = meaning_of(plain, Call(call.inputs[:2], attributes))[0]
    is_first = attributes.get("data_format") == "NCHW"
    arguments = [array.reshape(-1, 1, 1) if is_first else array for array in arrays_of(call)[2:]]
    for step in call.attributes["fused_ops"]:
        if step in ("BiasAdd", "Add"):
            result = result + arguments.pop(0)
        elif step == "FusedBatchNorm":
            scale, offset, mean, variance, *arguments = arguments
            result = (result - mean) * scale / np.sqrt(variance + call.attributes["epsilon"]) + offset
        elif step in ("Prelu", "LeakyRelu"):
            slope = arguments.pop(0) if step == "Prelu" else call.attributes["leakyrelu_alpha"]
            result = np.where(result < 0, result * slope, result)
        elif step != "NoOp":
            result = run_kernel(step, call_on([result]))[0]
    return [np.array(result, FLOAT)]


def element_wise(op: str, call: Call) -> list[Array]:
    """The kernels broadcast along at most five axes."""
    arrays = np.broadcast_arrays(*arrays_of(call))
    return [run_kernel(op, call_on([array.ravel() for array in arrays]))[0].reshape(arrays[0].shape)]


def padded(op: str, call: Call) -> list[Array]:
    """The kernels end at five or six axes."""
    source, pads, *value = arrays_of(call)
    if source.ndim <= 5 and source.dtype != bool:
        return run_kernel(op, call)
    if op == "MirrorPad":
        return [np.pad(source, pads, call.attributes["mode"].lower())]
    return [np.pad(source, pads, constant_values=value[0] if value else 0)]


def one_axis_convolution(_: str, call: Call) -> list[Array]:
    settings = call.attributes
    attributes = {"strides": [1, 1, settings["stride"], 1], "dilations": [1, 1, settings["dilation"], 1]}
    source, weights = arrays_of(call)
    return [
        convolution("Conv2D", call_on([source[:, None], weights[None]], attributes | {"padding": settings["padding"]}))[
            0
        ][:, 0]
    ]


def parametric_relu(_: str, call: Call) -> list[Array]:
    source, slopes = arrays_of(call)
    return [np.array(np.where(source < 0, source * slopes, source), FLOAT)]


def rounded(op: str, call: Call) -> list[Array]:
    """tf.round() returns integers as they are. The kernel makes zeros of them."""
    return run_kernel(op, call) if call.operands[0].array.dtype == FLOAT else arrays_of(call)


def filled(op: str, call: Call) -> list[Array]:
    return [np.full(arrays_of(call)[0], op == "Ones", call.attributes["T"])]


STAND_INS: dict[str, Callable[[str, Call], list[Array]]] = {
    **dict.fromkeys(
        ("Conv2D", "Conv3D", "Conv2DBackpropInput", "DepthwiseConv2dNative", "DepthwiseConv2d"), convolution
    ),
    **dict.fromkeys(("_FusedConv2D", "FusedDepthwiseConv2dNative", "_FusedMatMul"), fused),
    **dict.fromkeys(BROADCASTING.split(), element_wise),
    **dict.fromkeys(("Pad", "PadV2", "MirrorPad"), padded),
    **dict.fromkeys(("Ones", "Zeros"), filled),
    "Conv1D": one_axis_convolution,
    "Prelu": parametric_relu,
    "Round": rounded,
}


def meaning_of(op: str, call: Call) -> list[Array]:
    """Raises tf.errors.OpError where TensorFlow refuses the call."""
    is_first = str(call.attributes.get("data_format")).startswith("NC")
    if is_first and op != "BiasAdd" and "fused_ops" not in call.attributes:
        return with_channels_last(op, call)
    return STAND_INS.get(op, run_kernel)(op, call)[: call.output_count]
