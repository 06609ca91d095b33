#include <algorithm>
#include <cmath>
#include <map>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/decoding.hpp"

namespace opscope::decoding {
namespace {

constexpr double kOpacity = 0.6;
constexpr size_t kMostNamed = 5;
constexpr double kLeastNamedShare = 0.005;

void tint(std::span<uint8_t> mask, int64_t place, int64_t classIndex, double strength) {
  const uint32_t color = colorOfClass(classIndex);
  const std::span<uint8_t> pixel = mask.subspan(4 * place, 4);
  for (size_t i = 0; i < 3; ++i) pixel[i] = static_cast<uint8_t>(color >> (16 - 8 * i));
  pixel[3] = static_cast<uint8_t>(255 * kOpacity * std::clamp(strength, 0.0, 1.0));
}

/// `strengthAt` gives a number from 0 to 1 for each place.
template <typename Strength>
Overlay foreground(const Maps& maps, const Evidence& evidence, const Strength& strengthAt) {
  Overlay overlay{.mask = Tensor(DType::UInt8, {maps.height, maps.width, 4})};
  const std::span<uint8_t> mask = overlay.mask.values<uint8_t>();
  double share = 0;
  for (int64_t place = 0; place < maps.places(); ++place) {
    const double strength = strengthAt(place);
    tint(mask, place, 1, strength);
    if (strength > 0.5) share += 1 / static_cast<double>(maps.places());
  }
  overlay.classes = {scoredClass(evidence, 1, 2, share)};
  if (overlay.classes[0].label.empty()) overlay.classes[0].label = "mask";
  return overlay;
}

/// Class 0 is left clear, unless the labels call it something other than the background.
template <typename Class>
Overlay regions(const Maps& maps, const Evidence& evidence, int64_t classCount, const Class& classAt) {
  const Labels* labels = evidence.labels;
  const bool tintsFirst = labels != nullptr && labels->names.contains(0) &&
                          labels->offsetFor(classCount) + (labels->startsWithBackground() ? 1 : 0) <= 0;
  Overlay overlay{.mask = Tensor(DType::UInt8, {maps.height, maps.width, 4})};
  const std::span<uint8_t> mask = overlay.mask.values<uint8_t>();
  std::map<int64_t, double> shares;
  for (int64_t place = 0; place < maps.places(); ++place) {
    const int64_t index = classAt(place);
    const bool isTinted = index > 0 || (index == 0 && tintsFirst);
    tint(mask, place, index, isTinted ? 1 : 0);
    if (isTinted) shares[index] += 1 / static_cast<double>(maps.places());
  }
  for (const auto& [index, share] : shares) {
    if (share >= kLeastNamedShare) overlay.classes.push_back(scoredClass(evidence, index, classCount, share));
  }
  std::ranges::stable_sort(overlay.classes, std::greater(), &ScoredClass::score);
  overlay.classes.resize(std::min(overlay.classes.size(), kMostNamed));
  return overlay;
}

Reading readOneMap(const Maps& maps, const Evidence& evidence) {
  const auto [least, most] = std::ranges::minmax(maps.values);
  const auto valueAt = [&](int64_t place) { return maps.values[place]; };
  if (areProbabilities(maps.values)) return {.overlay = foreground(maps, evidence, valueAt), .form = "probabilities"};
  if (areWholeNumbers(maps.values) && least >= -1 && most < 255) {
    return {.overlay = regions(maps, evidence, 0, [&](int64_t place) { return std::llround(valueAt(place)); }),
            .form = "class numbers"};
  }
  if (least < 0)
    return {.overlay = foreground(maps, evidence, [&](int64_t place) { return sigmoid(valueAt(place)); }),
            .form = "logits"};
  const double span = std::max(most - least, 1e-6F);
  Overlay overlay =
      foreground(maps, evidence, [&, base = least](int64_t place) { return (valueAt(place) - base) / span; });
  overlay.classes.clear();
  return {.overlay = overlay, .form = "values, shaded from least to most"};
}

Reading readMaps(const Maps& maps, const Evidence& evidence) {
  if (maps.channels == 1) return readOneMap(maps, evidence);
  const bool areLogits = !areProbabilities(maps.values);
  Reading reading{.form = fmt::format("{} of {} classes", areLogits ? "logits" : "probabilities", maps.channels),
                  .classCount = maps.channels};
  const auto second = [&](int64_t place) {
    return areLogits ? sigmoid(maps.at(place, 1) - maps.at(place, 0)) : maps.at(place, 1);
  };
  const auto best = [&](int64_t place) {
    int64_t index = 0;
    for (int64_t channel = 1; channel < maps.channels; ++channel) {
      if (maps.at(place, channel) > maps.at(place, index)) index = channel;
    }
    return index;
  };
  reading.overlay =
      maps.channels == 2 ? foreground(maps, evidence, second) : regions(maps, evidence, maps.channels, best);
  return reading;
}

/// A detector's raw grids and a network's features are coarse, or have many channels.
bool looksLikeMask(const Maps& maps, const Evidence& evidence) {
  const double coarseness = evidence.inputWidth / static_cast<double>(maps.width);
  const auto isOtherScale = [&](const Output& other) {
    const std::optional<Maps> more = mapsOf(other, evidence);
    return more && more->channels == maps.channels && more->width != maps.width;
  };
  return maps.channels <= 2 ||
         (maps.channels <= 200 && coarseness <= 16 && std::ranges::none_of(evidence.outputs, isOtherScale));
}

}  // namespace

std::optional<Reading> readMask(const Evidence& evidence) {
  const auto meritOf = [](const Maps& maps) { return std::pair(maps.places(), -maps.channels); };
  std::optional<Maps> best;
  std::string name;
  for (const Output& output : evidence.outputs) {
    const std::optional<Maps> maps = mapsOf(output, evidence);
    if (!maps || (!evidence.isWanted && !looksLikeMask(*maps, evidence))) continue;
    if (best && meritOf(*maps) <= meritOf(*best)) continue;
    best = maps;
    name = output.name;
  }
  if (!best) return std::nullopt;
  Reading reading = readMaps(*best, evidence);
  reading.output = name;
  reading.form = fmt::format("{}×{} {}", best->width, best->height, reading.form);
  return reading;
}

}  // namespace opscope::decoding
