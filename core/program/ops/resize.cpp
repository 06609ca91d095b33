#include "core/program/ops/resize.hpp"

#include <algorithm>
#include <cmath>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::vector<DType> Resize::outputTypes(std::span<const Fact> inputs) const {
  return {mode == ResizeMode::Bilinear ? DType::Float32 : operand(inputs, 0).dtype};
}

Shapes Resize::outputShapes(std::span<const Fact> inputs) const {
  constexpr int64_t kLongestSide = 1 << 24;  // taps are worked out in float32
  const Shape& input = shapeOfRank(inputs, 0, 4);
  const auto size = integersOf(inputs, 1);
  if (!size) return std::nullopt;
  if (size->size() != 2 || std::min({(*size)[0], (*size)[1], input[1], input[2]}) < 1 ||
      std::max({(*size)[0], (*size)[1], input[1], input[2]}) > kLongestSide) {
    fail("cannot resize {} to {}", shapeText(input), shapeText(*size));
  }
  return oneShape({input[0], (*size)[0], (*size)[1], input[3]});
}

std::vector<ResizeTap> Resize::taps(int64_t inputSize, int64_t outputSize) const {
  const int64_t corner = alignCorners && outputSize > 1 ? 1 : 0;
  const float scale = static_cast<float>(inputSize - corner) / static_cast<float>(outputSize - corner);
  const auto inside = [&](float index) {
    return static_cast<int32_t>(std::clamp(index, 0.0F, static_cast<float>(inputSize - 1)));
  };
  std::vector<ResizeTap> result(outputSize);
  for (int64_t i = 0; i < outputSize; ++i) {
    const float centre = (static_cast<float>(i) + (halfPixelCenters ? 0.5F : 0.0F)) * scale;
    if (mode == ResizeMode::Nearest) {
      const int32_t nearest = inside(alignCorners ? std::round(centre) : std::floor(centre));
      result[i] = {.low = nearest, .high = nearest};
    } else {
      const float position = halfPixelCenters ? centre - 0.5F : centre;
      result[i] = {inside(std::floor(position)), inside(std::ceil(position)), position - std::floor(position)};
    }
  }
  return result;
}

}  // namespace opscope::ops
