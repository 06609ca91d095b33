"""Windows, norms, products, recurrent layers, sampling and signals."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cases import Case, Draws, Weight, case, graph_case, longs, node, scalar

PADDINGS = ("NOTSET", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID")
COORDINATES = ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel", "half_pixel_symmetric")
ROUNDINGS = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")


def window(d: Draws, axes: int, dilates: bool = True) -> dict[str, Any]:
    sizes, padding = d.numbers(axes, 1, 3), d.pick(*PADDINGS)
    settings = {"kernel_shape": sizes, "strides": d.numbers(axes, 1, 3), "auto_pad": padding}
    if padding == "NOTSET":
        settings["pads"] = [d.number(0, size - 1) for size in sizes * 2]
        settings["dilations"] = d.numbers(axes, 1, 2) if dilates else None
    return settings


def convolutions(d: Draws) -> Iterator[Case]:
    for axes in (1, 2, 2, 2, 3):
        groups, settings = d.pick(1, 2, 4), window(d, axes)
        x, kernel = d.floats(d.number(1, 2), 4, *[5] * axes), settings["kernel_shape"]
        weights, bias = Weight(d.floats(8, 4 // groups, *kernel)), d.pick(None, Weight(d.floats(8)))
        yield case("Conv", x, weights, bias, group=groups, **settings)
        extra = [d.number(0, stride - 1) for stride in settings["strides"]]
        x, weights = d.floats(1, 4, *[3] * axes), Weight(d.floats(4, 2, *kernel))
        yield case(
            "ConvTranspose", x, weights, Weight(d.floats(2 * groups)), group=groups, output_padding=extra, **settings
        )
    x, weights = d.floats(1, 2, 4, 4), Weight(d.floats(2, 2, 3, 3))
    yield case("ConvTranspose", x, weights, strides=[2, 2], output_shape=d.numbers(2, 7, 10))
    yield case("ms.FusedConv", x, weights, None, d.floats(1, 2, 2, 2), activation="Clip", activation_params=[0.0, 0.5])
    yield case("Col2Im", d.floats(1, 8, 12), longs(3, 5), longs(2, 2), pads=[0, 0, 1, 0])
    operands = x, weights, d.floats(1, 36, 2, 2), d.floats(2), d.floats(1, 18, 2, 2)
    yield case("DeformConv", *operands, offset_group=2, opset=22)


def pools(d: Draws) -> Iterator[Case]:
    for axes in (1, 2, 2, 2, 3):
        x = d.floats(1, 2, *d.numbers(axes, 5, 6))
        yield case("MaxPool", x, ceil_mode=d.number(0, 1), **window(d, axes))
        yield case("AveragePool", x, ceil_mode=d.number(0, 1), count_include_pad=d.number(0, 1), **window(d, axes))
    x = d.floats(2, 2, 5, 4)
    yield case("MaxPool", x, outputs=2, storage_order=d.number(0, 1), **window(d, 2))
    yield case("LpPool", x, p=d.number(1, 3), **window(d, 2))
    yield from (case(f"Global{kind}Pool", x) for kind in ("Average", "Max", "Lp"))
    halving = {"kernel_shape": [2, 2], "strides": [2, 2]}
    nodes = [node("MaxPool", "x", "p,i", **halving), node("MaxUnpool", "p,i", "y", **halving)]
    yield graph_case("MaxUnpool", nodes, "y", x=d.floats(1, 2, 4, 4))


def resizes(d: Draws) -> Iterator[Case]:
    for mode in ("nearest", "nearest", "linear", "linear", "cubic"):
        x = d.floats(1, 2, *d.numbers(2, 3, 6))
        how = {"mode": mode, "coordinate_transformation_mode": d.pick(*COORDINATES), "nearest_mode": d.pick(*ROUNDINGS)}
        scales = np.array([1, 1, d.pick(2, 3, 1.5, 0.7), d.pick(2, 2, 0.5)], "float32")
        yield case("Resize", x, None, Weight(scales), **how)
        smooths = int(mode != "nearest") * d.number(0, 1)
        yield case("Resize", x, None, None, np.array([1, 2, *d.numbers(2, 2, 8)]), antialias=smooths, **how)
    x, doubles = d.floats(1, 3, 4, 2), Weight(np.array([1, 2, 2, 1], "float32"))
    yield case("Upsample", x, doubles, mode=d.pick("nearest", "linear"), opset=9)
    yield case("Upsample", x, scales=[1.0, 1.0, 2.0, 3.0], opset=7)
    yield case("Resize", x, Weight(np.array([1, 1, 0.6, 1.5], "float32")), opset=10)
    yield case("Resize", d.floats(1, 2, 5), None, None, longs(9), axes=[2], mode="linear")
    for mode in ("linear", "nearest", "cubic"):
        how = {"padding_mode": d.pick("zeros", "reflection"), "align_corners": d.number(0, 1)}
        yield case("GridSample", x, d.floats(1, 2, 3, 2, low=-1.5, high=1.5), mode=mode, **how)
    yield case("ms.GridSample", x, d.floats(1, 2, 3, 2, low=-2, high=2), padding_mode="border")
    yield case("AffineGrid", d.floats(2, 2, 3), longs(2, 1, 3, 4), align_corners=d.number(0, 1))


def detection(d: Draws) -> Iterator[Case]:
    limits = longs(3), Weight(np.array([0.3], "float32")), Weight(np.array([0.2], "float32"))
    boxes = d.floats(2, 9, 4, low=0)
    yield case("NonMaxSuppression", boxes, d.floats(2, 2, 9), *limits, center_point_box=d.number(0, 1))
    regions = np.concatenate([d.floats(3, 2, low=0, high=4), d.floats(3, 2, low=5, high=12)], 1)
    for opset in (10, 16):
        how = {"mode": d.pick("avg", "max"), "sampling_ratio": d.number(0, 2), "spatial_scale": 0.5}
        yield case("RoiAlign", d.floats(2, 2, 5, 6), regions, d.ints(3, high=2), output_width=2, opset=opset, **how)


def norms(d: Draws) -> Iterator[Case]:
    x = d.floats(2, 4, 3, 2)
    scale, shift, mean, variance = (Weight(d.floats(4, low=0.1)) for _ in range(4))
    yield case("BatchNormalization", x, scale, shift, mean, variance, epsilon=0.01)
    yield case("InstanceNormalization", x, scale, shift)
    yield case("GroupNormalization", x, scale, shift, num_groups=2)
    yield case("LayerNormalization", x, d.floats(3, 2), d.floats(3, 2), outputs=3, axis=2)
    yield from (case(op, x, d.floats(2), opset=23) for op in ("RMSNormalization", "SimplifiedLayerNormalization"))
    yield case("LpNormalization", x, axis=1, p=d.number(1, 2))
    yield case("MeanVarianceNormalization", x)
    yield case("LRN", x, size=3, alpha=0.5)


def products(d: Draws) -> Iterator[Case]:
    shapes = (((3,), (2, 3, 4)), ((2, 4, 3), (3,)), ((3,), (3,)), ((2, 1, 4, 3), (3, 3, 2)), ((2, 4, 3), (3, 5)))
    for left, right in shapes:
        yield case("MatMul", d.floats(*left), d.floats(*right))
    how: dict[str, Any] = {"transA": d.number(0, 1), "transB": d.number(0, 1), "alpha": 0.5}
    a, b = d.floats(3, 3), Weight(d.floats(3, 3))
    yield case("Gemm", a, b, d.floats(3, 1), beta=2.0, **how)
    yield case("ms.FusedGemm", a, b, d.floats(3), activation="LeakyRelu", activation_alpha=0.2, **how)
    yield case("ms.TransposeMatMul", a, b, **how)
    yield case("ms.FusedMatMul", d.floats(3, 3, 3), d.floats(3, 3, 3), transBatchA=d.number(0, 1), **how)
    yield case("Einsum", d.floats(2, 3, 4), d.floats(4, 3), equation=d.pick("bij, jk", "...ij,ji->..."))
    yield case("Det", d.floats(2, 3, 3))


def recurrent(d: Draws) -> Iterator[Case]:
    for op, gates in (("RNN", 1), ("GRU", 3), ("GRU", 3), ("LSTM", 4), ("LSTM", 4)):
        direction = d.pick("forward", "reverse", "bidirectional")
        ways = 2 if direction == "bidirectional" else 1
        weights = [Weight(d.floats(ways, *shape)) for shape in ((3 * gates, 2), (3 * gates, 3), (6 * gates,))]
        rest = [d.pick(None, d.ints(2, low=1, high=5, dtype="int32")), d.pick(None, d.floats(ways, 2, 3))]
        how: dict[str, Any] = {"hidden_size": 3, "direction": direction, "clip": d.pick(None, 0.8)}
        if op == "GRU":
            how["linear_before_reset"] = d.number(0, 1)
            how["activations"] = d.pick(None, ["HardSigmoid", "LeakyRelu"] * ways)
            how["activation_alpha"], how["activation_beta"] = [0.3, 0.1] * ways, [0.4] * ways
        if op == "LSTM":
            rest += [d.floats(ways, 2, 3), d.pick(None, Weight(d.floats(ways, 9)))]
            how["input_forget"] = d.pick(0, 0, 1)
        yield case(op, d.floats(4, 2, 2), *weights, *rest, outputs=3 if op == "LSTM" else 2, **how)


def signals(d: Draws) -> Iterator[Case]:
    yield case("DFT", d.floats(2, 6, 1), scalar(d.number(4, 8), "int64"), onesided=d.number(0, 1))
    yield case("DFT", d.floats(1, 4, 3, 2), axis=1, inverse=1, opset=17)
    yield case("STFT", d.floats(1, 20, 1), scalar(3, "int64"), Weight(d.floats(8)), onesided=d.number(0, 1))
    yield from (case(f"{kind}Window", np.array(9), periodic=d.number(0, 1)) for kind in ("Hann", "Hamming", "Blackman"))
    yield case("MelWeightMatrix", *(np.array(n) for n in (4, 32, 8000)), scalar(100), scalar(3500))


FAMILIES = [convolutions, pools, resizes, detection, norms, products, recurrent, signals]
