"""Quantisation, narrow types, and the layers that take integers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from cases import Case, Draws, Weight, case, graph_case, node, scalar

NARROW_BITS = {17: 8, 18: 8, 19: 8, 20: 8, 21: 4, 22: 4, 25: 2, 26: 2}


def levels(d: Draws, scale: float = 0.02) -> tuple[Weight, Weight]:
    return scalar(scale * float(d.floats(low=1, high=2))), scalar(d.number(100, 150), "uint8")


def narrow(kind: int, count: int, data: Any) -> Weight:
    return Weight(TensorProto(data_type=kind, dims=[count], raw_data=data.tobytes()))


def linear(d: Draws) -> Iterator[Case]:
    x, scales = d.floats(2, 3, 4, low=-5, high=5), Weight(d.floats(3, low=0.02, high=0.05))
    for domain in ("", "ms."):
        yield case(domain + "QuantizeLinear", x, *levels(d))
        yield case(
            domain + "DequantizeLinear", d.ints(2, 3, dtype="int8"), scales, Weight(d.ints(3, dtype="int8")), axis=1
        )
    yield case("QuantizeLinear", x, scales, Weight(d.ints(3, high=9, dtype="int16")), axis=-2)
    yield case("DequantizeLinear", d.ints(2, 5, dtype="int8"), d.floats(2, 3), axis=1, block_size=2)
    yield case("DynamicQuantizeLinear", x, outputs=3)
    for kind, bits in NARROW_BITS.items():
        every_code = narrow(kind, 256 * 8 // bits, np.arange(256, dtype="uint8"))
        nodes = [node("DequantizeLinear", "w,s", "y")]
        yield graph_case(f"type{kind}", nodes, "y", 25, w=every_code, s=np.array(0.5, "float32"))
    nodes = [node("QuantizeLinear", "x,s,z", "q"), node("DequantizeLinear", "q,s,z", "y")]
    yield graph_case("int4", nodes, "y", x=x, s=scalar(0.3), z=narrow(22, 1, np.array([1], "uint8")))
    for bits in (4, 8):
        operands = [d.ints(3, 2, 2 * bits, dtype="uint8"), d.floats(6, high=0.1)]
        operands += d.pick([], [d.ints(3 * bits // 4, dtype="uint8")])
        yield case("ms.MatMulNBits", d.floats(2, 24), *map(Weight, operands), K=24, N=3, bits=bits, block_size=16)


def integer_layers(d: Draws) -> Iterator[Case]:
    def stored(*shape: int) -> Any:
        return d.ints(*shape, dtype="uint8")

    x, filters, a, b = stored(1, 2, 4, 4), Weight(stored(3, 2, 2, 2)), stored(2, 4), Weight(stored(4, 4))
    yield case("ConvInteger", x, filters, levels(d)[1], levels(d)[1], pads=[1, 0, 0, 1])
    yield case("MatMulInteger", a, b, levels(d)[1], Weight(stored(4)))
    yield case("MatMulInteger", stored(1, 2000) | 128, stored(2000, 1) | 128)
    by_channel = Weight(d.floats(3, low=0.01, high=0.02)), Weight(np.full(3, 128, "uint8"))
    bias = Weight(d.ints(3, high=999, dtype="int32"))
    yield case("QLinearConv", x, *levels(d), filters, *by_channel, *levels(d, 0.1), bias, pads=[1, 1, 1, 1])
    yield case("QLinearMatMul", a, *levels(d), b, *levels(d), *levels(d, 0.1))
    yield case("ms.MatMulIntegerToFloat", a, b, scalar(0.1), d.floats(4), levels(d)[1], stored(4), d.floats(4))
    yield case("ms.DynamicQuantizeMatMul", d.floats(2, 4), b, *levels(d), d.floats(4))
    sums = Weight(d.ints(4, high=999, dtype="int32"))
    yield case("ms.QGemm", a, *levels(d), b, *levels(d), sums, *d.pick((), levels(d, 0.1)), transB=d.number(0, 1))
    yield from (
        case(f"ms.QLinear{op}", a, *levels(d), stored(4), *levels(d), *levels(d, 0.04)) for op in ("Add", "Mul")
    )
    yield case("ms.QLinearConcat", *levels(d), a, *levels(d), stored(1, 4), *levels(d), axis=0)
    softmax = case("ms.QLinearSoftmax", a, *levels(d), scalar(1 / 256), scalar(0, "uint8"), axis=-1)
    softmax.model.graph.node[0].attribute.append(helper.make_attribute("opset", 13))
    yield softmax
    yield from (case(f"ms.QLinear{op}", x, *levels(d), *levels(d, 0.01)) for op in ("Sigmoid", "LeakyRelu"))
    yield case("ms.QLinearGlobalAveragePool", x, *levels(d), *levels(d), channels_last=d.number(0, 1))
    yield case("ms.QLinearAveragePool", x, *levels(d), *levels(d), kernel_shape=[2, 2], channels_last=d.number(0, 1))


FAMILIES = [linear, integer_layers]
