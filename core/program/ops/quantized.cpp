#include "core/program/ops/quantized.hpp"

#include <cmath>

#include "core/program/ops/range_levels.hpp"
#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

template <typename T>
Levels levelsOf(int64_t zero) {
  const Levels levels{dtypeOf<T>(), zero, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  if (zero < std::numeric_limits<int32_t>::min() || zero > std::numeric_limits<int32_t>::max()) {
    fail("its zero point {} is out of range", zero);
  }
  return levels;
}

}  // namespace

FixedPoint FixedPoint::of(double factor) {
  if (std::isnan(factor) || factor < 0 || factor >= 0x1p30) fail("its scales give the unusable factor {}", factor);
  FixedPoint result;
  result.mantissa = std::llround(std::frexp(factor, &result.exponent) * 0x1p31);
  if (result.mantissa > kInt32) result = {result.mantissa / 2, result.exponent + 1};
  return result.exponent < -31 ? FixedPoint{} : result;
}

Levels Levels::of(DType type, int64_t zero) {
  switch (type) {
    case DType::Int8: return levelsOf<int8_t>(zero);
    case DType::UInt8: return levelsOf<uint8_t>(zero);
    case DType::Int16: return levelsOf<int16_t>(zero);
    case DType::Int32: return levelsOf<int32_t>(zero);
    default: fail("it cannot quantise to {}", dtypeName(type));
  }
}

Shapes Rescale::outputShapes(std::span<const Fact> inputs) const {
  const Shape& shape = shapeOf(inputs, 0);
  const int64_t channels = shape.empty() ? 1 : shape.back();
  if (factors.size() != 1 && std::ssize(factors) != channels) {
    fail("its {} scales do not fit {} channels", factors.size(), channels);
  }
  if (inputs.size() > 1 && elementCount(shapeOf(inputs, 1)) != channels) {
    fail("its bias of {} does not fit {} channels", shapeText(shapeOf(inputs, 1)), channels);
  }
  return oneShape(shape);
}

Shapes Quantize::outputShapes(std::span<const Fact> inputs) const { return oneShape(shapeOf(inputs, 0)); }

std::vector<DType> Lookup::outputTypes(std::span<const Fact> inputs) const { return {operand(inputs, 1).dtype}; }

Shapes Lookup::outputShapes(std::span<const Fact> inputs) const {
  const Levels levels = Levels::of(operand(inputs, 0).dtype);
  if (shapeOfRank(inputs, 1, 1)[0] != levels.high - levels.low + 1) fail("its table does not fit its input's type");
  return oneShape(shapeOf(inputs, 0));
}

std::vector<ResizeTap> FixedPointResize::taps(int64_t inputSize, int64_t outputSize) const {
  constexpr int64_t kOne = 1 << 10;
  const int64_t ends = resize.alignCorners && outputSize > 1 ? 1 : 0;
  const int64_t step = (kOne * (inputSize - ends) + (outputSize - ends) / 2) / (outputSize - ends);
  std::vector<ResizeTap> result(outputSize);
  for (int64_t i = 0; i < outputSize; ++i) {
    const int64_t start = resize.halfPixelCenters ? step / 2 - kOne / 2 : 0;
    const int64_t place = std::clamp<int64_t>(start + i * step, 0, (inputSize - 1) * kOne);
    result[i] = {static_cast<int32_t>(place / kOne), static_cast<int32_t>((place + kOne - 1) / kOne),
                 static_cast<float>(place % kOne) / kOne};
  }
  return result;
}

RangeLevels rangeLevelsOf(float least, float most, DynamicRange range) {
  const double low = std::min(least, 0.0F);
  const double high = std::max(most, 0.0F);
  if (low == high) return {};
  const bool isSymmetric = range == DynamicRange::Symmetric;
  const double step = isSymmetric ? std::max(-low, high) / 127 : (high - low) / 255;
  const auto scale = static_cast<float>(step);
  return {scale, isSymmetric ? static_cast<float>(1 / step) : 1 / scale,
          static_cast<float>(isSymmetric ? 0 : std::round(-128 - low / step))};
}

void roundToRange(std::span<float> values, DynamicRange range) {
  if (range == DynamicRange::None || values.empty()) return;
  const auto [least, most] = std::ranges::minmax(values);
  const auto [scale, inverse, zero] = rangeLevelsOf(least, most, range);
  for (float& value : values) value = (std::clamp(zero + std::round(value * inverse), -128.0F, 127.0F) - zero) * scale;
}

Shapes RoundToRange::outputShapes(std::span<const Fact> inputs) const {
  if (shapeOf(inputs, 0).empty()) fail("its input is a scalar");
  return oneShape(shapeOf(inputs, 0));
}

}  // namespace opscope::ops
