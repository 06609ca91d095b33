#include "core/workbench/picture/decoding.hpp"

#include <algorithm>
#include <cmath>

namespace opscope::decoding {

std::optional<Maps> mapsOf(const Output& output, const Evidence& evidence) {
  constexpr int64_t kSmallestSide = 7;
  const Shape& sizes = output.sizes;
  const auto misfit = [&](const Maps& maps) {
    if (std::min(maps.height, maps.width) < kSmallestSide) return HUGE_VAL;
    return std::abs(std::log(static_cast<double>(maps.width) / static_cast<double>(maps.height) * evidence.inputHeight /
                             evidence.inputWidth));
  };
  if (sizes.size() != 2 && sizes.size() != 3) return std::nullopt;
  Maps maps{output.values(), sizes[0], sizes[1]};
  if (sizes.size() == 3) {
    const Maps last{output.values(), sizes[0], sizes[1], sizes[2], false};
    const Maps first{output.values(), sizes[1], sizes[2], sizes[0], true};
    maps = misfit(first) < misfit(last) || (misfit(first) == misfit(last) && evidence.isChannelsFirst) ? first : last;
  }
  return misfit(maps) < (evidence.isWanted ? 1 : 0.15) ? std::optional(maps) : std::nullopt;
}

bool areProbabilities(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return value >= -1e-3F && value <= 1.001F; });
}

bool areWholeNumbers(std::span<const float> values, float tolerance) {
  return std::ranges::all_of(
      values, [=](float value) { return std::abs(value) < 1e7F && std::abs(value - std::round(value)) <= tolerance; });
}

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

ScoredClass scoredClass(const Evidence& evidence, int64_t index, int64_t classCount, double score) {
  const Labels* labels = evidence.labels;
  return {index, labels != nullptr ? labels->nameOf(index, labels->offsetFor(classCount)) : "", score};
}

}  // namespace opscope::decoding
