// Quantised arithmetic in floats. A result that lies within rounding of a half may fall on the other level.
#include "core/program/ops/quantized.hpp"

#include <cmath>

#include "core/convert/simpler/simpler.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using ops::BinaryKind;
using ops::UnaryKind;

Expr real(const Expr& x) { return cast(x, DType::Float32); }
Expr halvesUp(const Expr& x) { return unary(UnaryKind::Floor, x + 0.5); }
Expr halvesAway(const Expr& x) { return unary(UnaryKind::Sign, x) * halvesUp(unary(UnaryKind::Abs, x)); }

Expr stored(const Expr& whole, const ops::Levels& levels) {
  return clamp(whole + static_cast<double>(levels.zeroPoint), static_cast<double>(levels.low),
               static_cast<double>(levels.high));
}

/// One number, or one for each slice along an axis.
Expr alongAxis(const Expr& x, const std::vector<float>& values, int64_t axis) {
  if (values.size() == 1) return x.constant(Tensor::scalar(values[0]));
  Shape shape(axis == -1 ? 1 : x.rank() - x.axis(axis), 1);
  shape[0] = std::ssize(values);
  return x.constant(Tensor::of(shape, values));
}

Expr dequantized(const Quantization& how, const Expr& levels) {
  Expr x = real(levels);
  if (!how.zeroPoints.empty()) x = x - alongAxis(x, {how.zeroPoints.begin(), how.zeroPoints.end()}, how.axis);
  return x * alongAxis(x, how.scales, how.axis) + how.offset;
}

Expr rescaled(const ops::Rescale& op, const Exprs& operands) {
  const Expr sums = plusAny(real(operands[0]), operands.size() > 1 ? operands[1] : Expr());
  const bool roundsOnce = op.rounding == ops::Rounding::Wide;
  std::vector<float> first;
  std::vector<float> second;
  for (const ops::FixedPoint& factor : op.factors) {
    const int shift = roundsOnce ? 0 : std::min(factor.exponent, 0);
    const int64_t mantissa = roundsOnce ? factor.shortMantissa() << 16 : factor.mantissa;
    first.push_back(std::ldexp(static_cast<float>(mantissa), factor.exponent - shift - 31));
    second.push_back(std::ldexp(1.0F, shift));
  }
  const Expr high = halvesUp(sums * alongAxis(sums, first, -1));
  if (roundsOnce) return stored(high, op.levels);
  const Expr shifted = high * alongAxis(sums, second, -1);
  return stored(op.rounding == ops::Rounding::Twice ? halvesAway(shifted) : halvesUp(shifted), op.levels);
}

Expr roundedToRange(const ops::RoundToRange& op, const Expr& x) {
  if (op.range == ops::DynamicRange::None) return x;
  const std::vector<int64_t> axes = op.byImage ? axesBetween(1, x.rank()) : std::vector<int64_t>{-1};
  const auto larger = [](const Expr& a, const Expr& b) { return binary(BinaryKind::Maximum, a, b); };
  const Expr depth = larger(reduce(ops::ReduceKind::Min, x, axes) * -1, x.like(0));
  const Expr height = larger(reduce(ops::ReduceKind::Max, x, axes), x.like(0));
  const bool isSymmetric = op.range == ops::DynamicRange::Symmetric;
  const Expr step = larger(isSymmetric ? larger(depth, height) / 127 : (depth + height) / 255, x.like(1e-30));
  if (isSymmetric) return halvesAway(x / step) * step;
  const Expr zero = halvesAway(depth / step - 128);
  return (clamp(zero + halvesAway(x / step), -128, 127) - zero) * step;
}

}  // namespace

Exprs simplerQuantized(const OpView& view, const Exprs& operands) {
  if (const auto* op = view.as<ops::Dequantize>()) return {dequantized(op->quantization, operands[0])};
  if (const auto* op = view.as<ops::Quantize>())
    return {stored(halvesAway(real(operands[0]) * (1 / op->scale)), op->levels)};
  if (const auto* op = view.as<ops::Rescale>()) return {rescaled(*op, operands)};
  if (const auto* op = view.as<ops::RoundToRange>()) return {roundedToRange(*op, operands[0])};
  if (const auto* op = view.as<ops::FixedPointResize>())
    return {halvesAway(compute(op->resize, {real(operands[0]), operands[1]}))};
  if (view.as<ops::Lookup>() == nullptr) return {};
  const auto lowest = static_cast<double>(ops::Levels::of(operands[0].dtype()).low);
  return {gather(operands[1], cast(operands[0], DType::Int32) - lowest, 0)};
}

}  // namespace opscope::convert
