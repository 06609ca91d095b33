// Quantised work, spelled out in floats as lowering does it.
#include "core/program/ops/quantized.hpp"

#include <cmath>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/reduction.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;
using ops::BinaryKind;
using ops::FixedPoint;
using ops::Levels;

DType byteType(KernelCase& c) { return c.oneIn(3) ? DType::UInt8 : DType::Int8; }
float factorBetween(KernelCase& c, float low, float high) {
  return randomFloats(c.random, {}, low, high).data<float>()[0];
}
ValueId number(KernelCase& c, float value) { return c.builder.constant(Tensor::scalar(value)); }
ValueId binary(KernelCase& c, BinaryKind kind, ValueId a, ValueId b) {
  return c.builder.add(ops::Binary(kind), {a, b});
}

Tensor wholeNumbers(KernelCase& c, DType dtype, const Shape& shape, int64_t low, int64_t high) {
  std::vector<int64_t> values(elementCount(shape));
  const bool isExtreme = c.oneIn(5);  // a kernel that saturates shows here
  for (int64_t& value : values) value = isExtreme ? c.oneOf({low, high}) : c.between(low, high);
  return Tensor::of(shape, values).converted(dtype);
}

ValueId bytes(KernelCase& c, const Shape& shape, DType dtype) {
  return c.input(wholeNumbers(c, dtype, shape, Levels::of(dtype).low, Levels::of(dtype).high));
}

Levels anyLevels(KernelCase& c) {
  Levels levels = Levels::of(byteType(c));
  levels.zeroPoint = c.between(levels.low, levels.high);
  if (c.oneIn(3)) levels.low = levels.zeroPoint;
  return levels;
}

ValueId real(KernelCase& c, ValueId stored, float scale = 1) {
  const Levels levels = Levels::of(c.builder.dtype(stored));
  return c.builder.add(ops::Dequantize({.scales = {scale}, .zeroPoints = {c.between(levels.low, levels.high)}}),
                       {stored});
}

ValueId maybeRelu(KernelCase& c, ValueId x) { return c.oneIn(2) ? c.builder.add(ops::Clamp::relu(), {x}) : x; }

ValueId roundedAsOnnx(KernelCase& c, ValueId x, float scale) {
  const Levels levels = anyLevels(c);
  x = c.builder.add(ops::Unary(ops::UnaryKind::Round), {binary(c, BinaryKind::Div, x, number(c, scale))});
  return c.builder.add(ops::Cast(levels.dtype),
                       {binary(c, BinaryKind::Add, x, number(c, static_cast<float>(levels.zeroPoint)))});
}

Shape pictures(KernelCase& c) {
  return {c.between(1, 2), c.between(1, 12), c.oneIn(3) ? c.oneOf({8, 16, 45, 64}) : c.between(1, 12), c.channels()};
}

/// A convolution of any kind or a matrix product, whose weights are whole numbers times a step for each channel.
ValueId layer(KernelCase& c, ValueId x, bool isProduct, float step) {
  const int64_t channels = c.shapeOf(x).back();
  const auto weights = [&](const Shape& shape, int64_t outputs) {
    const int64_t zero = c.oneIn(4) ? c.between(-100, 100) : 0;  // as uint8 has, which takes them beyond a byte
    Tensor values = wholeNumbers(c, DType::Float32, shape, -128 - zero, 127 - zero);
    for (int64_t i = 0; i < values.size() && step != 1; ++i)
      values.data<float>()[i] *= step * static_cast<float>(1 + i % outputs % 3);
    return c.builder.constant(values);
  };
  const int64_t outputs = c.oneIn(6) ? c.between(65, 140) : c.channels();
  if (isProduct) return c.builder.add(ops::MatMul(), {x, weights({channels, outputs}, outputs)});
  const int64_t size = c.oneOf({1, 1, 2, 3, 3, 5});
  const int64_t stride = c.between(1, 2);
  const ops::WindowAxis axis{stride, stride == 1 && c.oneIn(4) ? 2 : 1};
  const ops::Window window{ops::Padding::Same, axis, axis};
  if (c.oneIn(3)) {
    const int64_t multiplier = c.oneIn(4) ? 2 : 1;
    return c.builder.add(ops::DepthwiseConv2D(window),
                         {x, weights({size, size, channels, multiplier}, channels * multiplier)});
  }
  const int64_t groups = channels % 3 == 0 && c.oneIn(2) ? 3 : 1;
  const int64_t side = size * size * channels > 250 ? 1 : size;  // so that reference's floats hold each sum
  return c.builder.add(ops::Conv2D(window),
                       {x, weights({side, side, channels / groups, outputs * groups}, outputs * groups)});
}

ValueId rescaled(KernelCase& c, ValueId sums) {
  const int64_t channels = c.shapeOf(sums).back();
  const float most = c.oneIn(8) ? 3.0F : 0.004F;
  std::vector<FixedPoint> factors(c.oneIn(3) ? 1 : channels);
  for (FixedPoint& factor : factors)
    factor = FixedPoint::of(c.oneIn(9) ? std::ldexp(1, -c.between(1, 33)) : factorBetween(c, 0, most));
  const ValueId bias = c.builder.constant(wholeNumbers(c, DType::Int32, {channels}, -9000, 9000));
  return c.builder.add(ops::Rescale(factors, anyLevels(c), c.oneOf({ops::Rounding::Twice, ops::Rounding::TwiceUp})),
                       {sums, bias});
}

Outputs exactLayer(KernelCase& c) {
  c.tolerance = 0;
  c.mostFusedSteps = 1;
  return {rescaled(c, layer(c, real(c, bytes(c, pictures(c), byteType(c))), c.oneIn(4), 1))};
}

Outputs transposedLayer(KernelCase& c) {
  c.tolerance = 0;
  const Shape in = pictures(c);
  const auto [kernel, channels] = std::array{c.between(2, 3), c.channels()};
  const ValueId weights =
      c.builder.constant(wholeNumbers(c, DType::Float32, {kernel, kernel, channels, in[3]}, -127, 127));
  const ops::TransposedConv2D operation({ops::Padding::Same, {2}, {2}});
  return {rescaled(c, c.builder.add(operation, {real(c, bytes(c, in, byteType(c))), weights,
                                                c.builder.ints({in[0], 2 * in[1], 2 * in[2], channels})}))};
}

Outputs roundedLayer(KernelCase& c) {
  c.tolerance = 1;
  c.mostFusedSteps = 1;
  const ValueId y = layer(c, real(c, bytes(c, pictures(c), byteType(c)), 0.03F), c.oneIn(4), 0.007F);
  return {roundedAsOnnx(c, maybeRelu(c, binary(c, BinaryKind::Add, y, c.weights({c.shapeOf(y).back()}))), 0.2F)};
}

Outputs wholeSums(KernelCase& c) {
  c.tolerance = 0;
  c.mostFusedSteps = 2;
  const auto floats = [&](const Shape& shape) {
    return c.builder.add(ops::Cast(DType::Float32), {bytes(c, shape, DType::UInt8)});
  };
  const ValueId x = floats(pictures(c));
  return {c.builder.add(ops::Cast(DType::Int32), {layer(c, binary(c, BinaryKind::Sub, x, floats({})), c.oneIn(2), 1)})};
}

Outputs dynamicRange(KernelCase& c) {
  const bool isProduct = c.oneIn(3);
  const ops::RoundToRange rounding(c.oneOf({ops::DynamicRange::Symmetric, ops::DynamicRange::Asymmetric}), !isProduct);
  ValueId y = layer(c, c.builder.add(rounding, {c.input(pictures(c), c.oneOf({-3.0F, 0.5F}), 2)}), isProduct, 0.007F);
  const bool isDepthwise = c.builder.program().ops.back().as<ops::Conv2D>() == nullptr && !isProduct;
  const bool hasResidual = c.oneIn(2);
  if (hasResidual) y = binary(c, BinaryKind::Add, y, c.input(c.shapeOf(y)));
  c.mostFusedSteps = hasResidual && (isDepthwise || c.shapeOf(y).back() == 3) ? 4 : 2;
  return {c.oneIn(2) ? c.builder.add(ops::Clamp(-1, 20), {y}) : c.builder.add(ops::Unary(ops::UnaryKind::Gelu), {y})};
}

Outputs twoTensors(KernelCase& c) {
  c.tolerance = 0;
  c.mostFusedSteps = 1;
  const Shape shape = c.shape();
  Shape other = shape;
  for (int64_t& size : other) size = c.oneIn(4) ? 1 : size;
  const auto kind =
      c.oneOf({BinaryKind::Add, BinaryKind::Add, BinaryKind::Sub, BinaryKind::Mul, BinaryKind::SquaredDifference});
  const float headroom = kind == BinaryKind::SquaredDifference ? 0x1p7F : 0x1p20F;
  const auto operand = [&](const Shape& own) {
    const ValueId centred = real(c, bytes(c, own, byteType(c)));
    if (kind == BinaryKind::Mul) return centred;
    const ops::Rescale toFine({FixedPoint::of(factorBetween(c, 0.01F, 0.5F))}, Levels::of(DType::Int32));
    return c.builder.add(toFine, {binary(c, BinaryKind::Mul, centred, number(c, headroom))});
  };
  const ValueId first = operand(shape);
  const float factor = factorBetween(c, 0.5F, 3) * (kind == BinaryKind::Mul ? 0x1p-8F : 0x1p-20F);
  return {
      c.builder.add(ops::Rescale({FixedPoint::of(factor)}, anyLevels(c)), {binary(c, kind, first, operand(other))})};
}

Outputs roundedSum(KernelCase& c) {
  c.tolerance = 1;
  c.mostFusedSteps = 1;
  const Shape shape = c.shape();
  const ValueId first = real(c, bytes(c, shape, byteType(c)), 0.03F);
  return {roundedAsOnnx(
      c, maybeRelu(c, binary(c, BinaryKind::Add, first, real(c, bytes(c, shape, byteType(c)), 0.017F))), 0.041F)};
}

/// x * sigmoid(x), where the sigmoid is quantised too.
Outputs table(KernelCase& c) {
  c.tolerance = 0;
  c.mostFusedSteps = 1;
  const ValueId x = real(c, bytes(c, c.shape(), byteType(c)), 0.05F);
  const ValueId gate =
      c.builder.add(ops::Quantize(0x1p-8F, anyLevels(c)), {c.builder.add(ops::Unary(ops::UnaryKind::Sigmoid), {x})});
  const ValueId y = binary(c, BinaryKind::Mul, x, real(c, gate, 0x1p-8F));
  return {c.oneIn(3) ? y : c.builder.add(ops::Quantize(0.04F, anyLevels(c)), {y})};
}

Outputs neighbours(KernelCase& c) {
  c.tolerance = 0;
  const ValueId size = c.builder.ints({c.between(1, 20), c.between(1, 20)});
  const bool alignsCorners = c.oneIn(3);
  ops::Resize resize(ops::ResizeMode::Bilinear, alignsCorners, !alignsCorners && c.oneIn(2));
  if (c.oneIn(3)) return {c.builder.add(ops::FixedPointResize(resize), {bytes(c, pictures(c), DType::Int8), size})};
  resize.mode = ops::ResizeMode::Nearest;
  const ValueId x = real(c, bytes(c, pictures(c), byteType(c)), c.oneOf({0.5F, -0.5F}));
  const ops::Pool2D pool(ops::PoolKind::Max, c.between(1, 3), c.between(1, 3),
                         {ops::Padding::Same, {c.between(1, 2)}, {c.between(1, 2)}});
  return {c.oneIn(2) ? c.builder.add(resize, {x, size}) : c.builder.add(pool, {x})};
}

Outputs sums(KernelCase& c) {
  c.tolerance = 0;
  c.mostFusedSteps = 2;
  const ValueId axes = c.builder.ints(c.oneIn(2) ? Shape{1, 2} : Shape{3});
  return {rescaled(
      c, c.builder.add(ops::Reduce(ops::ReduceKind::Sum, true), {real(c, bytes(c, pictures(c), byteType(c))), axes}))};
}

Outputs quantizing(KernelCase& c) {
  c.tolerance = 0;
  Tensor x = wholeNumbers(c, DType::Float32, c.shape(0), -700, 700);  // every other one is a half
  x.data<float>()[0] = c.oneOf({NAN, INFINITY, -INFINITY, 1e20F, 0.99999994F});
  return {c.oneIn(2) ? c.builder.add(ops::Quantize(2, anyLevels(c)), {c.input(x)}) : roundedAsOnnx(c, c.input(x), 2)};
}

}  // namespace

KernelFamilies quantizedFamilies() {
  return {
      {"exact integer layer", exactLayer, {"simd"}, 300},
      {"rounded integer layer", roundedLayer, {}, 40},
      {"transposed integer layer", transposedLayer, {"simd"}, 16},
      {"whole sums", wholeSums, {}, 30},
      {"dynamic range", dynamicRange, {"simd"}},
      {"two quantised tensors", twoTensors, {}, 100},
      {"rounded sum", roundedSum, {}, 20},
      {"table", table, {}, 30},
      {"neighbouring bytes", neighbours, {"simd"}},
      {"sums of bytes", sums, {"simd"}, 30},
      {"quantising", quantizing, {}},
  };
}

}  // namespace opscope::test
