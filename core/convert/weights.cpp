#include "core/convert/weights.hpp"

#include <algorithm>
#include <cmath>

namespace opscope::convert {
namespace {

/// Fewer elements save nothing, and may fit a grid by chance.
constexpr int64_t kFewestElements = 32;
/// How far decoding in float32 may move a value, as a share of the largest.
constexpr double kRounding = 4e-7;
constexpr int kMostSymmetricLevel = 127;

bool isFiniteFloats(const Tensor& weight) {
  return weight.dtype() == DType::Float32 && weight.size() > 0 &&
         std::ranges::all_of(weight.values<float>(), [](float value) { return std::isfinite(value); });
}

bool liesOnGrid(std::span<const float> values, double origin, double step, double largest) {
  return std::ranges::all_of(values, [=](float value) {
    return std::abs(origin + std::round((value - origin) / step) * step - value) <= kRounding * largest;
  });
}

/// Any count for 8 bits. A range is nudged by a level or two, so 16 bits are nearly all used.
std::vector<int> likelyStepCounts() {
  constexpr int kMostNudge = 4;
  std::vector<int> counts;
  for (int count = UINT8_MAX; count > 0; --count) counts.push_back(count);
  for (int count = UINT16_MAX; count > UINT16_MAX - kMostNudge; --count) counts.push_back(count);
  return counts;
}

std::optional<float> symmetricStep(std::span<const float> values) {
  double largest = 0;
  for (const float value : values) largest = std::max<double>(largest, std::abs(value));
  if (largest == 0) return 1;
  for (int count = kMostSymmetricLevel; count > 0; --count) {
    if (liesOnGrid(values, 0, largest / count, largest)) return largest / count;
  }
  return std::nullopt;
}

}  // namespace

Storage Storage::of(const Graph& graph) {
  Storage storage;
  for (const Node& node : graph.nodes) {
    if (node.value.size() < kFewestElements) continue;
    const DType stored = node.value.dtype();
    storage.hasHalves = storage.hasHalves || stored == DType::Float16;
    storage.hasLevels = storage.hasLevels || (isInteger(stored) && elementSize(stored) <= 2);
  }
  return storage;
}

std::optional<SmallWeight> asHalves(const Tensor& weight) {
  const auto isHalf = [](float value) { return halfToFloat(floatToHalf(value)) == value; };
  if (weight.dtype() != DType::Float32 || !std::ranges::all_of(weight.values<float>(), isHalf)) return std::nullopt;
  return SmallWeight{weight.converted(DType::Float16)};
}

std::optional<SmallWeight> asLevels(const Tensor& weight) {
  if (!isFiniteFloats(weight)) return std::nullopt;
  const std::span<const float> values = weight.values<float>();
  const double low = std::ranges::min(values);
  const double high = std::ranges::max(values);
  for (const int count : likelyStepCounts()) {
    const double step = low == high ? 1 : (high - low) / count;
    if (!liesOnGrid(values, low, step, std::max(-low, high))) continue;
    Tensor levels(DType::Float32, weight.shape());
    std::ranges::transform(values, levels.data<float>(), [=](float value) { return std::round((value - low) / step); });
    return SmallWeight{levels.converted(count > UINT8_MAX ? DType::UInt16 : DType::UInt8),
                       {.scales = {static_cast<float>(step)}, .offset = low}};
  }
  return std::nullopt;
}

std::optional<SmallWeight> asSymmetricLevels(const Tensor& weight, std::optional<int64_t> axis) {
  if (!isFiniteFloats(weight)) return std::nullopt;
  const size_t along = axis ? normalizeAxis(*axis, weight.rank()) : 0;
  const int64_t count = axis ? weight.dim(along) : 1;
  const int64_t run = axis ? productOf(weight.shape(), along + 1, weight.rank()) : weight.size();
  const std::span<const float> values = weight.values<float>();
  std::vector<std::vector<float>> slices(count);
  for (int64_t i = 0; i < weight.size(); ++i) slices[i / run % count].push_back(values[i]);

  SmallWeight small{Tensor(DType::Int8, weight.shape()), {.axis = static_cast<int64_t>(along)}};
  for (const std::vector<float>& slice : slices) {
    const std::optional<float> step = symmetricStep(slice);
    if (!step) return std::nullopt;
    small.quantization.scales.push_back(*step);
  }
  const std::span<int8_t> levels = small.stored.values<int8_t>();
  for (int64_t i = 0; i < weight.size(); ++i)
    levels[i] = static_cast<int8_t>(std::lround(values[i] / small.quantization.scales[i / run % count]));
  return small;
}

std::optional<SmallWeight> smallFormOf(const Tensor& weight, const Storage& storage) {
  if (weight.dtype() != DType::Float32 || weight.size() < kFewestElements) return std::nullopt;
  std::optional<SmallWeight> levels = storage.hasLevels ? asLevels(weight) : std::nullopt;
  if (levels && levels->stored.dtype() == DType::UInt8) return levels;
  for (int64_t axis = 0; storage.hasLevels && axis < std::ssize(weight.shape()); ++axis) {
    constexpr int64_t kShortestSlice = 4;  // a scale takes as much room as four levels
    if (weight.size() / weight.dim(axis) < kShortestSlice) continue;
    if (std::optional<SmallWeight> slices = asSymmetricLevels(weight, axis)) return slices;
  }
  std::optional<SmallWeight> halves = storage.hasHalves ? asHalves(weight) : std::nullopt;
  return halves ? halves : levels;
}

}  // namespace opscope::convert
