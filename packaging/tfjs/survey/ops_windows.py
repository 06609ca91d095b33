"""Draws the ops on images: convolutions, pools, norms and resizes."""

import math
from typing import Any

import numpy as np

from drawing import ANY_TYPE, FLOAT, INT, NUMBERS, Call, Draw, Operand, Shape, constant, draws
from ops_math import fused

CHANNELS = (1, 1, 2, 3, 3, 4, 4, 5, 6, 8, 8, 12, 16, 32)
LARGE_IMAGE_SHARE = 0.04  # the GPU backends work through those in several tiles


def image(draw: Draw, axes: int = 2, may_be_empty: bool = True) -> Shape:
    """With the channels last."""
    if axes == 2 and draw.chance(LARGE_IMAGE_SHARE):
        return [1, *[draw.pick((28, 32, 33))] * 2, draw.pick((3, 16, 24, 32))]
    sizes = (1, 2, 4, 5, 7, 8, 9, 12, 16, 17, 20) if axes < 3 else (1, 3, 4, 5, 6, 8)
    spatial = [draw.pick(sizes) for _ in range(axes)]
    if draw.chance(0.4):
        spatial = [spatial[0]] * axes
    batch = 0 if may_be_empty and draw.chance(0.03) else draw.pick((1, 1, 1, 2, 3))
    return [batch, *spatial, draw.pick(CHANNELS if axes < 3 else CHANNELS[:10])]


def per_axis(draw: Draw, axes: int, choices: tuple[int, ...]) -> Shape:
    return [draw.pick(choices) for _ in range(axes)] if draw.chance(0.3) else [draw.pick(choices)] * axes


class Window:
    """The layout, strides, dilations and padding of one call."""

    def __init__(self, draw: Draw, shape: Shape, dilates: bool, may_be_explicit: bool) -> None:
        axes = len(shape) - 2
        self.is_first = draw.chance(0.22)
        if self.is_first and draw.chance(0.3):
            shape[-1] = shape[-2] = min(shape[-2], 8)  # an ignored layout then goes unnoticed
        self.size = per_axis(draw, axes, (1, 1, 2, 3, 3, 3, 4, 5, 7) if axes < 3 else (1, 2, 3))
        if draw.chance(0.07) and max(shape[1:-1]) < 10:
            self.size = shape[1:-1]
        self.strides = per_axis(draw, axes, (1, 1, 1, 2, 2, 3))
        self.dilations = per_axis(draw, axes, (2, 2, 3, 1)) if dilates and draw.chance(0.25) else [1] * axes
        if max(self.dilations) > 1 and draw.chance(0.7):
            self.strides = [1] * axes
        self.padding = draw.pick(("SAME", "SAME", "VALID", "VALID", "EXPLICIT" if may_be_explicit else "SAME"))
        self.pads = [[draw.between(0, min(2, size - 1)) for _ in range(2)] for size in self.size]
        if draw.chance(0.4):
            self.pads = [[min(self.size) // 2] * 2] * axes
        if self.padding != "SAME":
            for axis, (size, dilation) in enumerate(zip(self.size, self.dilations, strict=True)):
                shape[axis + 1] = max(shape[axis + 1], (size - 1) * dilation + 1)

    def laid_out(self, values: list[Any]) -> list[Any]:
        return [values[0], values[-1], *values[1:-1]] if self.is_first else values

    def output_sizes(self, shape: Shape) -> Shape:
        sizes = []
        for size, window, stride, dilation, pads in zip(
            shape[1:-1], self.size, self.strides, self.dilations, self.pads, strict=True
        ):
            reach = 1 if self.padding == "SAME" else (window - 1) * dilation + 1
            sizes.append((size + (sum(pads) if self.padding == "EXPLICIT" else 0) - reach) // stride + 1)
        return sizes

    def attributes(self, window_name: str, window: Shape) -> dict[str, Any]:
        spatial = "DHW"[-len(self.size) :]
        attributes = {
            "data_format": f"NC{spatial}" if self.is_first else f"N{spatial}C",
            "strides": self.laid_out([1, *self.strides, 1]),
            window_name: self.laid_out([1, *window, 1]),
            "padding": self.padding,
        }
        if self.padding == "EXPLICIT":
            attributes["explicit_paddings"] = [
                pad for pair in self.laid_out([[0, 0], *self.pads, [0, 0]]) for pad in pair
            ]
        return attributes


def filter_type(draw: Draw) -> str:
    """Converters have written whole-numbered filters as int32."""
    return INT if draw.chance(0.04) else FLOAT


@draws("Conv2D _FusedConv2D", 12)
@draws("Conv3D", 4)
def convolution(draw: Draw) -> Call:
    shape = image(draw, 3 if draw.op == "Conv3D" else 2)
    window = Window(draw, shape, dilates=True, may_be_explicit=draw.op != "Conv3D")
    groups = draw.pick([size for size in (1, 2, 4, shape[-1]) if shape[-1] % size == 0]) if draw.chance(0.15) else 1
    filters = groups * draw.pick(CHANNELS if groups == 1 else (1, 2))
    dtype = INT if draw.op == "Conv2D" and draw.chance(0.04) else FLOAT
    weights = draw.weight([*window.size, shape[-1] // groups, filters], INT if dtype == INT else filter_type(draw))
    call = Call(
        [draw.fed(window.laid_out(shape), dtype, -1, 1), weights], window.attributes("dilations", window.dilations)
    )
    if draw.op == "Conv2D":
        call.attributes["use_cudnn_on_gpu"] = draw.chance(0.8)
    return fused(draw, call, [filters]) if draw.op == "_FusedConv2D" else call


@draws("DepthwiseConv2dNative FusedDepthwiseConv2dNative", 10)
@draws("DepthwiseConv2d", 2)
def depthwise(draw: Draw) -> Call:
    shape = image(draw)
    window = Window(draw, shape, dilates=True, may_be_explicit=True)
    multiplier = draw.pick((1, 1, 1, 2, 3, 4))
    weights = draw.weight([*window.size, shape[-1], multiplier], filter_type(draw))
    call = Call(
        [draw.fed(window.laid_out(shape), FLOAT, -1, 1), weights], window.attributes("dilations", window.dilations)
    )
    return fused(draw, call, [shape[-1] * multiplier]) if draw.op.startswith("Fused") else call


@draws("Conv2DBackpropInput", 8)
def transposed_convolution(draw: Draw) -> Call:
    shape = image(draw)
    window = Window(draw, shape, dilates=True, may_be_explicit=True)
    channels = draw.pick(CHANNELS)
    source = draw.fed(window.laid_out([shape[0], *window.output_sizes(shape), channels]), FLOAT, -1, 1)
    weights = draw.weight([*window.size, shape[-1], channels])
    return Call([constant(window.laid_out(shape)), weights, source], window.attributes("dilations", window.dilations))


@draws("Conv1D", 2)
def one_axis_convolution(draw: Draw) -> Call:
    shape = [draw.between(1, 2), draw.pick((9, 40, 150)), draw.pick(CHANNELS)]
    weights = draw.weight([draw.between(1, 4), shape[-1], draw.pick(CHANNELS)])
    attributes = {
        "stride": draw.pick((1, 1, 2)),
        "dilation": draw.pick((1, 1, 2)),
        "padding": draw.pick(("SAME", "VALID")),
    }
    return Call([draw.fed(shape, FLOAT, -1, 1), weights], attributes | {"data_format": "NWC"})


@draws("MaxPool AvgPool", 6)
@draws("MaxPool3D AvgPool3D MaxPoolWithArgmax", 3)
def pool(draw: Draw) -> Call:
    shape = image(draw, 3 if draw.op.endswith("3D") else 2)
    window = Window(draw, shape, dilates=False, may_be_explicit=draw.op == "MaxPool")
    window.is_first = window.is_first and draw.op != "MaxPoolWithArgmax"
    attributes = window.attributes("ksize", window.size)
    operand = draw.fed(window.laid_out(shape), INT if draw.op == "MaxPool" and draw.chance(0.15) else FLOAT, -6, 1)
    if draw.op == "MaxPoolWithArgmax":
        del attributes["data_format"]
        attributes |= {"include_batch_in_index": draw.chance(), "Targmax": np.dtype(draw.pick((INT, "int64")))}
        distinct = draw.numbers.permutation(math.prod(shape)).reshape(shape) / 64 - 4
        operand = Operand(np.array(distinct, FLOAT))
    return Call([operand], attributes)


@draws("Dilation2D", 3)
def morphological_dilation(draw: Draw) -> Call:
    shape = image(draw)
    window = Window(draw, shape, dilates=True, may_be_explicit=False)
    window.is_first = False
    attributes = window.attributes("rates", window.dilations)
    del attributes["data_format"]
    return Call([draw.fed(shape, draw.pick(NUMBERS), -6, 1), draw.weight([*window.size, shape[-1]])], attributes)


@draws("FusedBatchNormV3", 4)
@draws("FusedBatchNorm FusedBatchNormV2", 2)
def batch_norm(draw: Draw) -> Call:
    shape = image(draw, 3 if draw.op.endswith("3") and draw.chance(0.2) else 2)
    spatial = "DHW"[2 - len(shape) :]
    channels, layout = shape[-1], f"N{spatial}C"
    if draw.chance(0.25):
        channels = shape[-2] if draw.chance(0.4) else channels
        shape, layout = [shape[0], channels, *shape[1:-1]], f"NC{spatial}"
    parameters = [draw.weight([channels], FLOAT, 0.25 if index == 3 else -2, 2) for index in range(4)]
    if draw.chance(0.3):
        parameters[3].array /= 64  # a small variance shows which epsilon is used
    attributes = {
        "epsilon": draw.pick((1e-4, 1e-3, 1e-3, 1e-5)),
        "data_format": layout,
        "is_training": draw.chance(0.15),
    }
    attributes["exponential_avg_factor"] = draw.pick((1.0, 1.0, 0.125))
    return Call([draw.fed(shape), *parameters], attributes, output_count=1)


@draws("LRN", 3)
def local_response(draw: Draw) -> Call:
    attributes = {"depth_radius": draw.pick((0, 1, 2, 3, 5, 20)), "bias": draw.pick((1.0, 2.0, 0.5))}
    return Call(
        [draw.fed(image(draw))], attributes | {"alpha": draw.pick((1.0, 0.125)), "beta": draw.pick((0.5, 0.75, 1.0))}
    )


@draws("ResizeBilinear ResizeNearestNeighbor", 6)
def resize(draw: Draw) -> Call:
    shape = image(draw)
    factor = draw.pick((0, 0, 0, 2, 2, 3, 4, 1, 0.5))
    sizes = [max(1, int(size * factor)) if factor else draw.between(1, 24) for size in shape[1:3]]
    mode = draw.between(0, 2)
    attributes = {"align_corners": mode == 1, "half_pixel_centers": mode == 2}
    return Call([draw.fed(shape, draw.pick((FLOAT, *NUMBERS))), constant(sizes)], attributes)


@draws("CropAndResize", 4)
def crop(draw: Draw) -> Call:
    shape = image(draw, may_be_empty=False)
    count = draw.pick((0, 1, 1, 1, 2, 2, 3, 5, 5))
    reach = draw.pick((0, 0.3))
    boxes = np.array(draw.numbers.uniform(0.01 - reach, 0.99 + reach, [count, 4]), FLOAT)
    if draw.chance(0.7):
        boxes = np.sort(boxes.reshape(count, 2, 2), axis=1).reshape(count, 4)
    attributes = {"method": draw.pick(("bilinear", "nearest")), "extrapolation_value": draw.pick((0.0, 0.0, 1.5, -2.0))}
    operands = [
        draw.fed(shape, draw.pick((FLOAT, *NUMBERS))),
        draw.either(boxes),
        draw.either(draw.indices([count], shape[0])),
    ]
    return Call([*operands, constant(per_axis(draw, 2, (1, 2, 3, 5, 8, 12)))], attributes)


@draws("ImageProjectiveTransformV3", 4)
def projective_transform(draw: Draw) -> Call:
    shape = image(draw, may_be_empty=False)
    spread = np.array([0.3, 0.3, 3, 0.3, 0.3, 3, 0.005, 0.005])
    matrices = np.eye(3).reshape(-1)[:8] + spread * draw.numbers.uniform(-1, 1, [draw.pick((1, shape[0])), 8])
    sizes = shape[1:3] if draw.chance() else per_axis(draw, 2, (3, 8, 13))
    attributes = {
        "interpolation": draw.pick(("NEAREST", "BILINEAR")),
        "fill_mode": draw.pick(("CONSTANT", "CONSTANT", "REFLECT", "WRAP", "NEAREST")),
    }
    fill = constant(draw.pick((0, 1.5)), FLOAT)
    return Call([draw.fed(shape), draw.either(np.array(matrices, FLOAT)), constant(sizes), fill], attributes)


@draws("DepthToSpace", 3)
def depth_to_space(draw: Draw) -> Call:
    shape, block, layout = image(draw), draw.pick((2, 2, 3, 4)), draw.pick(("NHWC", "NHWC", "NCHW"))
    shape[-1] = block * block * draw.pick((1, 2, 3, 4))
    shape = [shape[0], shape[3], shape[1], shape[2]] if layout == "NCHW" else shape
    return Call([draw.fed(shape, draw.pick(ANY_TYPE))], {"block_size": block, "data_format": layout})


@draws("SpaceToBatchND BatchToSpaceND", 4)
def space_and_batch(draw: Draw) -> Call:
    blocks = per_axis(draw, draw.pick((1, 2, 2, 2, 3)), (1, 2, 2, 3))
    tiles = [draw.pick((1, 2, 3, 5, 8) if len(blocks) < 3 else (1, 2, 3)) for _ in blocks]
    rest = [draw.pick((1, 3, 4, 8)) for _ in range(draw.pick((0, 1, 1, 1, 2)))]
    margins = [
        [draw.between(0, (block * tile - 1) // 2) * draw.chance() for _ in range(2)]
        for block, tile in zip(blocks, tiles, strict=True)
    ]
    batch = 0 if draw.chance(0.04) else draw.between(1, 3)
    if draw.op == "BatchToSpaceND":
        shape = [batch * math.prod(blocks), *tiles, *rest]
    else:
        shape = [
            batch,
            *(block * tile - sum(pair) for block, tile, pair in zip(blocks, tiles, margins, strict=True)),
            *rest,
        ]
    return Call([draw.fed(shape, draw.pick(NUMBERS)), constant(blocks), constant(margins)])


@draws("NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5", 2)
def suppression(draw: Draw) -> Call:
    count = draw.pick((0, 1, 6, 20, 40, 300, 300))
    corners = draw.numbers.uniform(0, 1, [count, 2])
    boxes = np.concatenate([corners, corners + draw.numbers.uniform(0.1, 0.5, [count, 2])], axis=1)
    scores = draw.numbers.permutation(count) / 512
    inputs = [Operand(np.array(boxes, FLOAT)), Operand(np.array(scores, FLOAT)), constant(draw.pick((1, 5, 100)))]
    inputs.append(constant(draw.pick((0.3, 0.5, 1)), FLOAT))
    version = int(draw.op[-1])
    if version > 2:
        inputs.append(constant(draw.pick((-math.inf, 0, 0.01, 0.3)), FLOAT))
    if version > 4:
        inputs.append(constant(draw.pick((0, 0, 0.5)), FLOAT))
    attributes = {"pad_to_max_output_size": draw.chance(0.3)} if version > 3 else {}
    return Call(inputs, attributes, output_count=2 if version > 3 else 1)
