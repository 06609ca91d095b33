"""Element-wise ops, reductions, and the ops that move elements."""

from collections.abc import Iterator

import numpy as np
from onnx import numpy_helper

from cases import Case, Draws, Weight, case, graph_case, longs, node, scalar

UNARY = """Abs Acos Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor HardSwish Identity IsNaN Mish Neg Reciprocal Relu
Round Selu Sigmoid Sign Sin Sinh Softplus Softsign Tan Tanh ms.Gelu ms.QuickGelu Shape Size NonZero"""
BINARY = "Add Sub Mul Div Max Min Sum Mean PRelu Equal Less Greater LessOrEqual GreaterOrEqual"
REDUCTIONS = "Sum Mean Max Min Prod L1 L2 SumSquare LogSum LogSumExp"


def elementwise(d: Draws) -> Iterator[Case]:
    yield from (case(op, d.floats(2, 5)) for op in UNARY.split())
    yield from (case(op, d.floats(2, 5, low=1, high=4)) for op in ("Acosh", "Log", "Sqrt"))
    yield from (case(op, d.floats(2, 3, 4), d.floats(3, 1)) for op in BINARY.split())
    yield from (case(op, d.bools(2, 4), d.bools(4)) for op in ("And", "Or", "Xor"))
    yield from (case("Bitwise" + op, d.ints(5), d.ints(5)) for op in ("And", "Or", "Xor"))
    yield from (case(op, d.floats(9), alpha=0.3) for op in ("Elu", "Celu", "LeakyRelu", "ThresholdedRelu"))
    yield from (case(op, d.floats(9), alpha=0.7, beta=0.4, opset=9) for op in ("HardSigmoid", "Affine", "ScaledTanh"))
    yield from (case(op, d.floats(2, 4), Weight(d.floats(4))) for op in ("ms.FastGelu", "ms.BiasGelu"))
    yield case("Not", d.bools(5))
    yield case("BitwiseNot", d.ints(5, dtype="uint8"))
    yield case("BitShift", d.ints(5, dtype="uint32"), d.ints(5, high=8, dtype="uint32"), direction="LEFT")
    yield case("Swish", d.floats(9), alpha=1.5, opset=24)
    yield case("Gelu", d.floats(9), approximate=d.pick("tanh", "none"))
    yield case("Shrink", d.floats(9), bias=0.1, lambd=0.3)
    yield case("Clip", d.floats(9), min=-0.5, opset=9)
    yield case("Clip", d.floats(9), None, d.floats())
    yield case("Clip", d.ints(9), scalar(50, "int64"), scalar(150, "int64"))
    yield case("Pow", d.floats(5, low=0), d.ints(5, high=4))
    yield case("Mod", d.ints(9, low=-20, high=20), longs(d.pick(3, -3)), fmod=d.number(0, 1))
    yield case("Div", d.ints(9, low=-20, high=20), longs(3))
    yield case("IsInf", np.array([1, np.inf, -np.inf], "float32"), detect_negative=d.number(0, 1))
    yield case("Where", d.bools(2, 1), d.floats(3), d.floats(2, 3))
    yield case("Cast", d.floats(9, low=-9, high=9), to=d.pick(6, 7, 9, 10, 11))
    yield case("CastLike", d.ints(4), d.floats(1))
    yield case("BitCast", d.ints(4, dtype="uint8"), to=3, opset=26)
    yield case("Dropout", d.floats(4), outputs=2)
    halves = [node("Mul", "x,x", "a"), node("Add", "a,w", "b"), node("Sub", "b,w", "y")]
    yield graph_case("float16", halves, "y", x=d.floats(9, dtype="float16"), w=scalar(500, "float16"))


def reductions(d: Draws) -> Iterator[Case]:
    for op in REDUCTIONS.split():
        x, keeps = d.floats(2, 3, 4, low=0.1), d.number(0, 1)
        yield case("Reduce" + op, x, axes=d.pick([1], [-1, 0], None), keepdims=keeps, opset=11)
        yield case("Reduce" + op, x, np.array(d.pick([2], [0, -2], []), "int64"), keepdims=keeps)
    for op in ("ArgMax", "ArgMin"):
        ties = d.ints(3, 4, high=3, dtype="float32")
        yield case(op, ties, axis=d.number(-2, 1), keepdims=d.number(0, 1), select_last_index=d.number(0, 1))
    for op in ("Softmax", "LogSoftmax", "Hardmax"):
        yield from (case(op, d.floats(2, 3, 4), axis=d.pick(0, 1, -1, None), opset=opset) for opset in (11, 13))
    for op in ("CumSum", "CumProd"):
        yield case(op, d.floats(3, 4), scalar(-1, "int64"), exclusive=d.number(0, 1), reverse=d.number(0, 1), opset=26)
    for op in ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"):
        operands = d.floats(3, 4, 2), d.ints(3, 2, high=4), d.floats(4, low=0.1)
        yield case(op, *operands, ignore_index=1, reduction=d.pick("mean", "sum", "none"))
    yield case("TopK", d.floats(4, 5), longs(2), outputs=2, axis=d.number(-2, 1), largest=d.number(0, 1))
    yield case("TopK", d.floats(4, 5), outputs=2, k=3, opset=9)
    yield case("Unique", d.ints(6, 2, high=3, dtype="float32"), outputs=4, axis=d.pick(0, None), sorted=d.number(0, 1))


def shapes(d: Draws) -> Iterator[Case]:
    x = d.floats(2, 3, 4)
    yield case("Reshape", x, d.pick(longs(0, -1), longs(-1, 0, 2), np.array([4, 0, -1])))
    yield case("Flatten", x, axis=d.number(-3, 3))
    yield case("Shape", x, start=d.number(-4, 2), end=d.number(-2, 4))
    yield case("Squeeze", d.floats(1, 3, 1), *d.pick((), (longs(-1),), (np.array([0]),)))
    yield case("Unsqueeze", x, d.pick(longs(-1, 0), longs(3, 1), np.array([-2])))
    yield case("Unsqueeze", x, axes=[2, 0], opset=11)
    yield case("Expand", d.floats(3, 1), np.array([2, 1, 4]))
    yield case("Tile", x, longs(1, 2, 2))
    yield case("ConstantOfShape", np.array([2, 3]), value=numpy_helper.from_array(np.array([7], "int32")))
    yield case("Range", np.array(d.number(-3, 3)), np.array(d.number(-6, 6)), np.array(d.pick(2, -2)))
    yield case("EyeLike", d.floats(3, 4), k=d.number(-1, 2))
    yield from (case(op, x, np.array(d.number(-2, 2)), upper=d.number(0, 1)) for op in ("Trilu", "ms.Trilu"))
    optional = [node("Optional", "x", "o"), node("OptionalHasElement", "o", "a"), node("OptionalGetElement", "o", "b")]
    yield graph_case("Optional", optional, "a,b", x=x)


def movement(d: Draws) -> Iterator[Case]:
    x = d.floats(2, 3, 5)
    yield case("Transpose", x, perm=d.pick(None, [1, 2, 0]))
    yield case("Concat", x, d.floats(2, 0, 5), Weight(d.floats(2, 1, 5)), axis=-2)
    yield case("Split", x, outputs=2, axis=2, num_outputs=2)
    yield case("Split", x, np.array([1, 2]), outputs=2, axis=1)
    yield case("Split", x, outputs=2, axis=-1, split=[4, 1], opset=11)
    yield case("Slice", x, starts=[1, -3], ends=[2**63 - 1, -1], axes=[1, 2], opset=9)
    for _ in range(3):
        bounds = [np.array(d.numbers(2, -3, 6)) for _ in range(2)]
        yield case("Slice", x, *bounds, longs(-1, 1), longs(d.pick(1, 2, -1), d.pick(1, -2)))
    yield case("Slice", x, longs(-1), longs(-(2**63)), longs(2), longs(-1))
    for mode in ("constant", "reflect", "edge", "wrap"):
        yield case("Pad", x, longs(0, *d.numbers(2, 0, 2), 0, *d.numbers(2, 0, 2)), mode=mode)
    yield case("Pad", x, np.array([-1, 2]), d.floats(), np.array([-1]))
    yield case("Pad", x, pads=[0, 1, 0, 1, 0, 2], value=1.5, opset=9)
    yield case("CenterCropPad", x, longs(*d.numbers(2, 1, 7)), axes=[1, 2])
    yield case("DepthToSpace", d.floats(1, 8, 2, 3), blocksize=2, mode=d.pick("DCR", "CRD"))
    yield case("SpaceToDepth", d.floats(1, 2, 4, 6), blocksize=2)
    yield case("ReverseSequence", x, d.ints(2, low=1, high=4), batch_axis=0, time_axis=1)


def indexing(d: Draws) -> Iterator[Case]:
    x = d.floats(3, 4, 3)
    yield case("Gather", x, d.ints(2, 2, low=-3, high=3), axis=d.number(-3, 2))
    yield case("Gather", x, scalar(-1, "int64"), axis=1)
    yield case("GatherElements", x, d.ints(2, 2, 3, low=-3, high=3), axis=d.number(-3, 2))
    yield case("GatherND", x, d.ints(3, 2, d.number(1, 2), low=-3, high=3), batch_dims=d.number(0, 1))
    way = d.pick("add", "mul", "max", "min")
    yield case("ScatterElements", x, d.ints(2, 2, 2, low=-3, high=3), d.floats(2, 2, 2), axis=1, reduction=way)
    yield case("Scatter", x, d.ints(2, 1, 2, high=4), d.floats(2, 1, 2), axis=1, opset=9)
    yield case("ScatterND", x, d.ints(4, 2, low=-3, high=3), d.floats(4, 3), reduction=way)
    yield case("TensorScatter", x, d.floats(3, 2, 3), d.ints(3, high=4), mode="circular", opset=24)
    yield case("OneHot", d.ints(2, 3, low=-4, high=4), scalar(4, "int64"), d.floats(2), axis=d.number(-2, 2))
    yield case("Compress", x, d.bools(3), axis=d.pick(None, 0, 1))


FAMILIES = [elementwise, reductions, shapes, movement, indexing]
