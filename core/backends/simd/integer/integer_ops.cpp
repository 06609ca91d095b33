#include "core/backends/simd/integer/integer_ops.hpp"

#include <cmath>

namespace opscope::simd {
namespace {

constexpr int kMostLevel = 255;

/// Allows for the rounding of a product in float32, and no more.
bool areMultiples(std::span<const float> weights, float step, int16_t* levels) {
  constexpr float kSlack = 1e-4F;
  constexpr float kRounder = 0x1.8p23F;
  const float inverse = 1 / step;
  for (const float weight : weights) {
    const float steps = weight * inverse;
    const float level = steps + kRounder - kRounder;
    if (!(std::abs(steps - level) <= kSlack && std::abs(level) <= kMostLevel)) return false;
    *levels++ = static_cast<int16_t>(level);
  }
  return true;
}

/// The program has only the real weights. Any step of which all are multiples gives them back, so the file's own is
/// not needed. A wrong guess fails at the first few weights.
std::optional<float> stepOf(std::span<const float> weights, int16_t* levels) {
  float largest = 0;
  for (const float weight : weights) largest = std::max(largest, std::abs(weight));
  if ((largest == 0 || largest >= 1) && areMultiples(weights, 1, levels)) return 1;
  for (int level = 1; level <= kMostLevel; ++level) {
    const float step = largest / static_cast<float>(level);
    if (areMultiples(weights, step, levels)) return step;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ByteRange> byteRangeOf(const ops::Levels& levels) {
  if (!isByte(levels.dtype) || std::abs(levels.zeroPoint) > 1 << 14 || levels.low > levels.high) return std::nullopt;
  return ByteRange{static_cast<int32_t>(levels.zeroPoint), static_cast<int32_t>(levels.low),
                   static_cast<int32_t>(levels.high)};
}

std::optional<ByteLine> byteLineOf(const Quantization& quantization, DType stored) {
  if (!isByte(stored) || quantization.scales.size() != 1 || quantization.offset != 0) return std::nullopt;
  const int32_t flip = flipOf(stored);
  const int64_t zero = quantization.zeroPoints.empty() ? 0 : quantization.zeroPoints.front();
  if (zero < -flip || zero > UINT8_MAX - flip) return std::nullopt;
  return ByteLine{flip, static_cast<int32_t>(zero) + flip, quantization.scales.front()};
}

std::optional<WholeWeights> WholeWeights::of(const Tensor& real, int64_t channels, bool isTransposed) {
  constexpr int64_t kChannelsAtOnce = 16;  // a cache line of each row
  const Tensor floats = real.converted(DType::Float32);
  const float* values = floats.data<float>();
  const int64_t depth = real.size() / channels;
  WholeWeights whole{.depth = depth, .levels = std::vector<int16_t>(real.size())};
  std::vector<float> columns(isTransposed ? 0 : kChannelsAtOnce * depth);
  for (int64_t channel = 0; channel < channels; ++channel) {
    const int64_t place = channel % kChannelsAtOnce;
    for (int64_t k = 0; k < depth && place == 0 && !isTransposed; ++k) {
      for (int64_t i = 0; i < std::min(kChannelsAtOnce, channels - channel); ++i)
        columns[i * depth + k] = values[k * channels + channel + i];
    }
    const float* column = isTransposed ? values + channel * depth : &columns[place * depth];
    const std::optional<float> step = stepOf({column, static_cast<size_t>(depth)}, &whole.levels[channel * depth]);
    if (!step) return std::nullopt;
    whole.steps.push_back(*step);
  }
  whole.fitInBytes =
      std::ranges::all_of(whole.levels, [](int level) { return level >= INT8_MIN && level <= INT8_MAX; });
  return whole;
}

int64_t IntegerLayer::multiplyAdds(std::span<const Fact> /*inputs*/, std::span<const Fact> outputs) const {
  return elementCount(*outputs[0].shape) * weights.depth;
}

}  // namespace opscope::simd
