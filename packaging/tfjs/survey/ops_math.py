"""Draws element-wise ops, reductions, scans and matrix products."""

import math

import numpy as np

from drawing import ANY_TYPE, BOOL, COMPLEX, FLOAT, INT, NUMBERS, Call, Draw, Operand, constant, draws

DOMAINS = {
    **dict.fromkeys(("Acos", "Asin", "Atanh"), (-0.9, 0.9)),
    **dict.fromkeys(("Log", "Sqrt", "Rsqrt", "Reciprocal"), (0.25, 6)),
    "Acosh": (1.25, 6),
    "Log1p": (-0.75, 6),
    "Tan": (-1.25, 1.25),
    "Relu6": (-4, 8),
}
CAST_TYPES = (FLOAT, FLOAT, INT, INT, BOOL, BOOL, "int64", "uint8", "int8", "int16", "uint16", "float16", "float64")


@draws("Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Expm1 Floor IsFinite IsInf IsNan Log Log1p")
@draws("Reciprocal Rsqrt Selu Sigmoid Sin Sinh Softplus Sqrt Tan Tanh")
def float_function(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(), FLOAT, *DOMAINS.get(draw.op, (-4, 4)))])


@draws("Abs Neg Relu Relu6 Round Sign Square")
def number_function(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(), draw.pick(NUMBERS), *DOMAINS.get(draw.op, (-4, 4)))])


@draws("LogicalNot")
def negation(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(), BOOL)])


@draws("LeakyRelu")
def leaky_relu(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape())], {"alpha": draw.pick((0.2, 0.2, 0.1, 0.0, 1.5, -0.5))})


@draws("Cast", 4)
def cast(draw: Draw) -> Call:
    source, target = draw.pick(ANY_TYPE), draw.pick(CAST_TYPES)
    # A float beyond an integer type's range has no defined cast, but an integer wraps.
    low = 0 if source == FLOAT and target.startswith("u") else -4
    values = draw.values(draw.shape(), source, low)
    if source == INT:
        values = np.array(values * 64, INT)
    return Call([Operand(values)], {"DstT": np.dtype(target), "Truncate": draw.chance(0.1)})


@draws("Add AddV2 Sub Mul Maximum Minimum SquaredDifference Greater GreaterEqual Less LessEqual", 3)
@draws("Equal NotEqual LogicalAnd LogicalOr BitwiseAnd", 3)
def binary(draw: Draw) -> Call:
    only = {"LogicalAnd": [BOOL], "LogicalOr": [BOOL], "BitwiseAnd": [INT], "Equal": ANY_TYPE, "NotEqual": ANY_TYPE}
    dtype = draw.pick(only.get(draw.op, NUMBERS))
    left, right = draw.broadcast_pair(draw.shape())
    attributes = {"incompatible_shape_error": draw.chance()} if draw.op in ("Equal", "NotEqual") else {}
    return Call([draw.fed(left, dtype), draw.either(draw.values(right, dtype))], attributes)


@draws("Div RealDiv DivNoNan FloorDiv FloorMod Mod Atan2", 3)
def division(draw: Draw) -> Call:
    dtype = FLOAT if draw.op in ("RealDiv", "DivNoNan", "Atan2") else draw.pick((FLOAT, INT))
    left, right = draw.broadcast_pair(draw.shape())
    divisor = draw.values(right, dtype, 0.5, 3) * draw.numbers.choice([-1, 1], right)
    if draw.op == "DivNoNan":
        divisor = divisor * (draw.numbers.random(right) < 0.8)
    dividend = draw.values(left, dtype, -8, 8)
    if dtype == FLOAT:
        # A whole quotient would round one way or the other with a driver's division.
        dividend = np.array(dividend + 1 / 128, FLOAT)
    return Call([Operand(dividend), draw.either(np.array(divisor, dtype))])


@draws("Pow", 3)
def power(draw: Draw) -> Call:
    dtype = draw.pick(NUMBERS)
    left, right = draw.broadcast_pair(draw.shape())
    if dtype == FLOAT and draw.chance():
        return Call([draw.fed(left, FLOAT, 0.25, 3), draw.either(draw.values(right, FLOAT, -2, 2))])
    return Call([draw.fed(left, dtype, -2, 2), draw.either(draw.indices(right, 4).astype(dtype))])


@draws("Prelu", 2)
def parametric_relu(draw: Draw) -> Call:
    shape = draw.shape()
    return Call([draw.fed(shape), draw.weight(draw.broadcast_from(shape))])


@draws("BiasAdd", 2)
def bias_add(draw: Draw) -> Call:
    shape, dtype, layout = draw.shape(2), draw.pick(NUMBERS), draw.pick(("NHWC", "NHWC", "NCHW"))
    if layout == "NCHW" and draw.chance(0.3):
        shape[1] = shape[-1] = min(shape[1], shape[-1], 6)
    return Call(
        [draw.fed(shape, dtype), draw.weight([shape[1 if layout == "NCHW" else -1]], dtype)], {"data_format": layout}
    )


@draws("AddN", 2)
def add_many(draw: Draw) -> Call:
    shape, dtype = draw.shape(), draw.pick(NUMBERS)
    return Call([[draw.fed(shape, dtype) for _ in range(draw.pick((1, 2, 2, 2, 3, 3, 4, 6, 7, 8, 12, 17, 33)))]])


@draws("Select SelectV2", 4)
def select(draw: Draw) -> Call:
    shape, dtype = draw.shape(), draw.pick(ANY_TYPE)
    if draw.op == "Select":
        condition, first, second = draw.pick((shape, shape, shape[:1], [])), shape, shape
    else:
        condition, (first, second) = draw.broadcast_from(shape), draw.broadcast_pair(shape)
    return Call([draw.fed(condition, BOOL), draw.fed(first, dtype), draw.either(draw.values(second, dtype))])


@draws("ClipByValue", 2)
def clip(draw: Draw) -> Call:
    shape, dtype = draw.shape(), draw.pick(NUMBERS)
    bounds = shape if draw.chance(0.25) else []
    return Call([draw.fed(shape, dtype), draw.weight(bounds, dtype, -3, -0.5), draw.weight(bounds, dtype, 0.5, 3)])


@draws("Sum Mean Max Min Prod All Any EuclideanNorm", 4)
def reduction(draw: Draw) -> Call:
    shape = draw.shape()
    axes = draw.axes(len(shape))
    dtype = BOOL if draw.op in ("All", "Any") else draw.pick(NUMBERS)
    values = draw.values(shape, dtype)
    if draw.op == "Prod" or dtype == BOOL:
        # Most elements are neutral, so that a long reduction neither overflows nor always gives the same.
        is_neutral = draw.numbers.random(shape) > 1.5 / max(2, math.prod(shape[axis] for axis in axes))
        values = np.array(np.where(is_neutral, draw.op != "Any", draw.values(shape, dtype, -1.5, 1.5)), dtype)
    elif draw.op in ("Max", "Min") and draw.chance():
        values = np.array(values + (-20 if draw.op == "Max" else 20), dtype)
    given = axes[0] if len(axes) == 1 and draw.chance() else axes
    return Call([Operand(values), constant(given)], {"keep_dims": draw.chance()})


@draws("ArgMax ArgMin", 3)
def arg_extreme(draw: Draw) -> Call:
    shape = draw.shape(1)
    output_type = np.dtype(draw.pick((INT, "int64")))
    # TensorFlow leaves open which of equal values is named.
    distinct = np.array(draw.numbers.permutation(math.prod(shape)).reshape(shape) - 1000, draw.pick(NUMBERS))
    return Call([Operand(distinct), constant(draw.axis(len(shape)))], {"output_type": output_type})


@draws("Cumsum Cumprod", 4)
def scan(draw: Draw) -> Call:
    shape, dtype = draw.shape(1), draw.pick(NUMBERS)
    axis = draw.axis(len(shape))
    values = draw.values(shape, dtype)
    if draw.op == "Cumprod":
        is_neutral = draw.numbers.random(shape) > 3 / max(3, shape[axis])
        values = np.array(np.where(is_neutral, 1, draw.values(shape, dtype, -1.5, 1.5)), dtype)
    return Call([Operand(values), constant(axis)], {"exclusive": draw.chance(0.4), "reverse": draw.chance(0.4)})


@draws("Softmax LogSoftmax")
def softmax(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(1))])


def matrix_sizes(draw: Draw) -> tuple[int, int, int]:
    """Rows, depth and columns. The GPU backends choose among several shaders by these."""
    sizes = [draw.pick((1, 1, 2, 3, 4, 7, 8, 16, 20, 33, 40, 64)) for _ in range(3)]
    if draw.chance(0.15):
        sizes[draw.between(0, 2)] = draw.pick((130, 520, 1030, 2100))
    if draw.chance(0.04):
        sizes[draw.between(0, 2)] = 0
    return sizes[0], sizes[1], sizes[2]


@draws("MatMul BatchMatMul BatchMatMulV2 _FusedMatMul", 5)
def matrix_product(draw: Draw) -> Call:
    rows, depth, columns = matrix_sizes(draw)
    is_batched = draw.op.startswith("Batch")
    batch = [draw.pick((1, 2, 2, 3)) for _ in range(draw.pick((0, 1, 1, 1, 2, 2, 3, 4, 5)) if is_batched else 0)]
    if math.prod(batch) * rows * depth * columns > 200_000:
        rows, depth, columns = min(rows, 8), min(depth, 8), min(columns, 8)
    left, right = draw.broadcast_pair(batch) if draw.op == "BatchMatMulV2" else (batch, batch)
    flips = draw.chance(0.35), draw.chance(0.35)
    dtype = INT if draw.chance(0.15) and draw.op != "_FusedMatMul" else FLOAT
    first = draw.fed([*left, *([depth, rows] if flips[0] else [rows, depth])], dtype, -1, 1)
    second = draw.either(draw.values([*right, *([columns, depth] if flips[1] else [depth, columns])], dtype, -1, 1))
    names = ("adj_x", "adj_y") if is_batched else ("transpose_a", "transpose_b")
    call = Call([first, second], dict(zip(names, flips, strict=True)))
    return fused(draw, call, [columns], [rows, columns]) if draw.op == "_FusedMatMul" else call


def fused(draw: Draw, call: Call, bias: list[int], result: list[int] | None = None) -> Call:
    """Adds what Grappler and the converter fuse into a product or a convolution."""
    tails: tuple[list[str], ...] = (
        [],
        [],
        ["Relu"],
        ["Relu"],
        ["Relu6"],
        ["Elu"],
        ["Prelu"],
        ["LeakyRelu"],
        ["Sigmoid"],
        ["Tanh"],
    )
    fused_ops, arguments = ["BiasAdd", *draw.pick(tails)], [draw.weight(bias)]
    if draw.chance(0.04):
        fused_ops[0] = "FusedBatchNorm"
        arguments = [draw.weight(bias, FLOAT, 0.5, 2) for _ in range(4)]
    elif draw.chance(0.06) and len(fused_ops) == 2:
        fused_ops[0], arguments = "NoOp", []
    elif draw.chance(0.05):
        fused_ops.insert(1, "Add")
        arguments.append(draw.fed(result or bias))
    if "Prelu" in fused_ops:
        is_first = call.attributes.get("data_format") == "NCHW"
        slopes = ([*bias, 1, 1],) if is_first else (bias, [1, *bias], [1] * (call.operands[0].array.ndim - 2) + bias)
        arguments.append(draw.weight(draw.pick(slopes)))
    attributes = {"fused_ops": fused_ops, "num_args": len(arguments), "epsilon": draw.pick((0.0, 1e-4, 1e-3))}
    attributes["leakyrelu_alpha"] = draw.pick((0.2, 0.2, 0.1, 0.5))
    return Call([*call.inputs, arguments], call.attributes | attributes)


@draws("Einsum", 5)
def einsum(draw: Draw) -> Call:
    letters = draw.random.sample("abcdefg", draw.between(1, 6))
    sizes = {letter: draw.pick((1, 2, 3, 4, 5, 8) if len(letters) > 3 else (1, 3, 8, 33, 40)) for letter in letters}
    terms = [draw.random.sample(letters, draw.between(1, min(4, len(letters)))) for _ in range(draw.pick((1, 2, 2, 2)))]
    used = sorted({letter for term in terms for letter in term})
    is_shared = {letter: sum(letter in term for term in terms) > 1 for letter in used}
    result = [letter for letter in used if draw.chance(0.4 if is_shared[letter] else 0.9)]
    draw.random.shuffle(result)
    if draw.chance(0.08):
        terms[0].append(terms[0][0])
    batch = [2] if draw.chance(0.12) else []
    dots = "..." if batch else ""
    equation = ",".join(dots + "".join(term) for term in terms) + "->" + dots + "".join(result)
    dtype = INT if draw.chance(0.15) else FLOAT
    operands = [draw.fed(batch + [sizes[letter] for letter in term], dtype, -1, 1) for term in terms]
    return Call([operands], {"equation": equation})


@draws("MatrixBandPart", 3)
def band(draw: Draw) -> Call:
    shape = [min(size, 40) for size in draw.shape(2)]
    shape[:-2] = [min(size, 3) for size in shape[:-2]]
    bounds = [constant(draw.pick((-1, 0, draw.between(0, size)))) for size in shape[-2:]]
    return Call([draw.fed(shape, draw.pick(ANY_TYPE)), *bounds])


@draws("FakeQuantWithMinMaxVars")
def fake_quantisation(draw: Draw) -> Call:
    attributes = {"num_bits": draw.pick((8, 8, 4)), "narrow_range": draw.chance(0.3)}
    return Call([draw.fed(draw.shape()), constant(-2, FLOAT), constant(3, FLOAT)], attributes)


@draws("Complex")
def complex_number(draw: Draw) -> Call:
    shape = draw.shape()
    return Call([draw.fed(shape), draw.fed(draw.pick((shape, shape, shape, [])))])


@draws("Real Imag ComplexAbs")
def complex_part(draw: Draw) -> Call:
    return Call([draw.fed(draw.shape(), COMPLEX)])


@draws("FFT IFFT RFFT IRFFT", 2)
def fourier(draw: Draw) -> Call:
    shape = [min(size, 4) for size in draw.shape(1)]
    shape[-1] = draw.pick((2, 4, 7, 8, 9, 12, 16, 33, 64))
    signal = draw.fed(shape, FLOAT if draw.op == "RFFT" else COMPLEX)
    if draw.op in ("FFT", "IFFT"):
        return Call([signal])
    length = shape[-1] if draw.op == "RFFT" else 2 * (shape[-1] - 1)
    return Call([signal, constant([length + draw.pick((0, 0, 0, 0, -1, 1, 4))])])
