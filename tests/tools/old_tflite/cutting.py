"""Makes a model of each op of a model, so that one fault hides no other."""

import copy
from collections.abc import Iterator
from typing import Any

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

from interpreters import Job, array_of

LAST_ONE_BYTE_CODE = 127
CODES = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
LARGEST_KEPT_OPERAND = 64


def read(content: bytes) -> Any:
    return schema.ModelT.InitFromPackedBuf(content, 0)


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def model_with_code(code: int, version: int, custom_name: bytes | None = None) -> Any:
    """It has no op yet, and loads only where the interpreter registers that version."""
    entry, graph, model = schema.OperatorCodeT(), schema.SubGraphT(), schema.ModelT()
    entry.builtinCode, entry.deprecatedBuiltinCode = code, min(code, LAST_ONE_BYTE_CODE)
    entry.version, entry.customCode = version, custom_name
    graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [], []
    model.version, model.operatorCodes, model.subgraphs, model.buffers = 3, [entry], [graph], [schema.BufferT()]
    return model


def operators_of(model: Any) -> Iterator[tuple[Any, Any]]:
    return ((graph, operator) for graph in model.subgraphs for operator in graph.operators or [])


def is_quantised(model: Any) -> bool:
    tensors = (tensor for graph in model.subgraphs for tensor in graph.tensors)
    return any(tensor.quantization is not None and tensor.quantization.scale is not None for tensor in tensors)


def as_uint8(content: bytes) -> bytes:
    """A model with one scale for each int8 tensor, in the scheme that the converter no longer writes."""
    model = read(content)
    for tensor in model.subgraphs[0].tensors:
        if tensor.type != schema.TensorType.INT8 or tensor.quantization.scale is None:
            continue
        tensor.type = schema.TensorType.UINT8
        tensor.quantization.zeroPoint = tensor.quantization.zeroPoint + 128
        if (data := model.buffers[tensor.buffer].data) is not None:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = data ^ 128
    return pack(model)


def as_symmetric(content: bytes) -> bytes:
    """As converters wrote dense and recurrent layers before they quantised their inputs asymmetrically."""
    model = read(content)
    for _, operator in operators_of(model):
        if hasattr(operator.builtinOptions, "asymmetricQuantizeInputs"):
            operator.builtinOptions.asymmetricQuantizeInputs = False
    return pack(model)


def as_mediapipe(content: bytes) -> bytes:
    """With MediaPipe's custom op in place of each transposed convolution that has a bias and no activation."""
    model = read(content)
    model.operatorCodes += model_with_code(CODES["CUSTOM"], 1, b"Convolution2DTransposeBias").operatorCodes
    for _, operator in operators_of(model):
        options = operator.builtinOptions
        is_transposed = isinstance(options, schema.TransposeConvOptionsT) and not options.fusedActivationFunction
        if is_transposed and len(operator.inputs) == 4 and operator.inputs[3] != -1:
            operator.opcodeIndex, operator.inputs = len(model.operatorCodes) - 1, operator.inputs[[2, 1, 3]]
            operator.customOptions = np.array([options.padding + 1, options.strideW, options.strideH], "i4").view("u1")
            operator.builtinOptions, operator.builtinOptionsType = None, 0
    return pack(model)


def lacks_shapes(source: Any, graph: Any, operator: Any) -> bool:
    """A file made by hand may leave the shapes of inner tensors out."""
    operands = (graph.tensors[index] for index in operator.inputs if index != -1)
    computed = (each for each in operands if source.buffers[each.buffer].data is None)
    return any(np.size([] if each.shape is None else each.shape) == 0 and not each.hasRank for each in computed)


def cut_out(source: Any, graph: Any, operator: Any, values: dict[int, Any], is_lowered: bool) -> tuple[Job, bool]:
    """The job, and whether it is quantised. `values` are those of a run of the graph, where it had one.

    A lowered op has its first version. That reaches the kernel of a release that would refuse the real one.
    """
    entry = source.operatorCodes[operator.opcodeIndex]
    code = max(entry.builtinCode, entry.deprecatedBuiltinCode)
    first_version = 2 if code == CODES["BROADCAST_TO"] else 1
    model = model_with_code(code, first_version if is_lowered else entry.version, entry.customCode)
    part, places, given = model.subgraphs[0], {-1: -1}, {}
    for index in dict.fromkeys([*operator.inputs, *operator.outputs]):
        if index == -1:
            continue
        places[index] = len(part.tensors)
        tensor = copy.copy(graph.tensors[index])
        part.tensors.append(tensor)
        buffer, tensor.buffer, value = source.buffers[tensor.buffer], 0, values.get(index)
        if value:
            tensor.shape = value[1]
        if index in operator.outputs:
            part.outputs.append(places[index])
        elif buffer.data is not None and len(buffer.data) > 0:
            tensor.buffer = len(model.buffers)
            model.buffers.append(buffer)
        elif not tensor.isVariable:
            # Shapes and indices must keep their values.
            if value and np.dtype(value[0]).kind == "i" and array_of(value).size <= LARGEST_KEPT_OPERAND:
                given[len(part.inputs)] = array_of(value).tolist()
            part.inputs.append(places[index])
    lone = copy.copy(operator)
    lone.opcodeIndex, lone.intermediates = 0, None
    lone.inputs, lone.outputs = [places[i] for i in operator.inputs], [places[i] for i in operator.outputs]
    if operator.intermediates is not None:
        lone.intermediates = [len(part.tensors) + i for i in range(len(operator.intermediates))]
        part.tensors += [copy.copy(graph.tensors[index]) for index in operator.intermediates]
        for index in lone.intermediates:
            part.tensors[index].buffer = 0
    part.operators = [lone]
    return Job(pack(model), "outputs", given), is_quantised(model)
