#include <algorithm>
#include <cmath>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/decoding.hpp"

namespace opscope::decoding {
namespace {

using Figure = std::vector<Keypoint>;

constexpr int64_t kBodyPoints = 17;
constexpr int64_t kFewestPoints = 4;
constexpr int64_t kMostPoints = 1000;

Figure bodyOf(std::span<const float> row) {
  Figure figure;
  figure.reserve(kBodyPoints);
  for (int64_t i = 0; i < kBodyPoints; ++i) figure.push_back({row[3 * i + 1], row[3 * i], row[3 * i + 2]});
  return figure;
}

/// MoveNet's form: y, x and a score for 17 points. For several people, each row goes on with a box and its score.
std::optional<Reading> readBodies(const Output& output) {
  constexpr int64_t kRowOfSeveral = 3 * kBodyPoints + 5;
  const auto isNear = [](float value) { return value > -0.5F && value < 1.5F; };
  if (output.sizes.size() != 2 || !std::ranges::all_of(output.values(), isNear)) return std::nullopt;
  if (output.sizes == Shape{kBodyPoints, 3})
    return Reading{.overlay = {.figures = {bodyOf(output.values())}}, .form = "17 points as y, x and score"};
  if (output.sizes[1] != kRowOfSeveral || output.sizes[0] > 20) return std::nullopt;
  Reading reading{.form = fmt::format("up to {} people, each with 17 points as y, x and score", output.sizes[0])};
  for (int64_t person = 0; person < output.sizes[0]; ++person) {
    const std::span<const float> row = output.values().subspan(person * kRowOfSeveral, kRowOfSeveral);
    if (row.back() >= Keypoint::kLeastScore) reading.overlay.figures.push_back(bodyOf(row));
  }
  return reading;
}

Figure pointsOf(std::span<const float> values, size_t stride, double width, double height) {
  Figure figure;
  // BlazePose follows x, y and z with the logit of the point's visibility.
  for (size_t i = 0; i + stride <= values.size(); i += stride)
    figure.push_back({values[i] / width, values[i + 1] / height, stride == 5 ? sigmoid(values[i + 3]) : 1});
  return figure;
}

/// The share of the points that lie where a picture's would. Depths, scores and logits taken for pixels lie near 0.
double plausibility(const Figure& figure) {
  const auto isInside = [](const Keypoint& point) {
    return std::min(point.x, point.y) > 0.04 && std::max(point.x, point.y) < 2;
  };
  return static_cast<double>(std::ranges::count_if(figure, isInside)) / static_cast<double>(figure.size());
}

/// A table or one long row, in which each point starts with x and y.
std::optional<Reading> readCoordinates(const Output& output, const Evidence& evidence) {
  const bool isTable = output.sizes.size() == 2;
  if (output.sizes.size() != 1 && !isTable) return std::nullopt;
  const bool areFractions = std::ranges::all_of(output.values(), [](float value) { return std::abs(value) < 2; });
  // A row of fractions may as well be probabilities, and one of bytes a classifier's scores.
  if (!isTable && !evidence.isWanted && (areFractions || output.isInteger)) return std::nullopt;
  std::optional<Reading> reading;
  double best = evidence.isWanted ? 0 : 0.85;
  for (const int64_t stride : {3, 2, 5, 4}) {
    const int64_t count = output.numbers.size() / stride;
    if (isTable ? output.sizes[1] != stride : output.numbers.size() % stride != 0) continue;
    if (count < kFewestPoints || count > kMostPoints || (stride == 4 && !evidence.isWanted)) continue;
    Figure figure = pointsOf(output.values(), stride, areFractions ? 1 : evidence.inputWidth,
                             areFractions ? 1 : evidence.inputHeight);
    if (plausibility(figure) <= best) continue;
    best = plausibility(figure);
    reading = {.overlay = {.figures = {std::move(figure)}},
               .form = fmt::format("{} points of {} numbers, x and y first, in {}", count, stride,
                                   areFractions ? "fractions of the picture" : "the input's pixels")};
  }
  return reading;
}

int64_t peakOf(const Maps& maps, int64_t channel) {
  int64_t peak = 0;
  for (int64_t place = 1; place < maps.places(); ++place) {
    if (maps.at(place, channel) > maps.at(peak, channel)) peak = place;
  }
  return peak;
}

/// Heat maps are near 0 but for their peaks, while the classes of a mask fill each place between them.
bool looksLikeHeat(const Maps& maps) {
  if (maps.channels == kBodyPoints) return true;
  const auto isWarm = [](float value) { return std::abs(value) > 0.1F; };
  const auto isFar = [](float value) { return value < -0.5F || value > 2; };
  return maps.channels >= kFewestPoints && maps.channels <= 140 && std::ranges::none_of(maps.values, isFar) &&
         std::ranges::count_if(maps.values, isWarm) < maps.places() * 3 / 4;
}

/// PoseNet's offsets from each place of the grid, in pixels: all the y, and then all the x.
std::optional<Maps> offsetsFor(const Maps& heat, const Evidence& evidence) {
  for (const Output& output : evidence.outputs) {
    const std::optional<Maps> maps = mapsOf(output, evidence);
    if (maps && maps->places() == heat.places() && maps->channels == 2 * heat.channels) return maps;
  }
  return std::nullopt;
}

std::optional<Reading> readHeatMaps(const Output& output, const Evidence& evidence) {
  const std::optional<Maps> heat = mapsOf(output, evidence);
  if (!heat || heat->channels > kMostPoints || (!evidence.isWanted && !looksLikeHeat(*heat))) return std::nullopt;
  const std::optional<Maps> offsets = offsetsFor(*heat, evidence);
  const bool areLogits = std::ranges::min(heat->values) < -1;
  const auto width = static_cast<double>(heat->width);
  const auto height = static_cast<double>(heat->height);
  Figure figure;
  for (int64_t channel = 0; channel < heat->channels; ++channel) {
    const int64_t peak = peakOf(*heat, channel);
    const auto [row, column] = std::div(peak, heat->width);
    const double score = areLogits ? sigmoid(heat->at(peak, channel)) : heat->at(peak, channel);
    const auto x = static_cast<double>(column);
    const auto y = static_cast<double>(row);
    figure.push_back(offsets
                         ? Keypoint{x / (width - 1) + offsets->at(peak, heat->channels + channel) / evidence.inputWidth,
                                    y / (height - 1) + offsets->at(peak, channel) / evidence.inputHeight, score}
                         : Keypoint{(x + 0.5) / width, (y + 0.5) / height, score});
  }
  return Reading{.overlay = {.figures = {figure}},
                 .form = fmt::format("the peaks of {} heat maps{}", heat->channels, offsets ? ", with offsets" : "")};
}

std::optional<Reading> readFrom(const Output& output, const Evidence& evidence) {
  std::optional<Reading> reading = readBodies(output);
  if (!reading) reading = readCoordinates(output, evidence);
  if (!reading) reading = readHeatMaps(output, evidence);
  if (reading) reading->output = output.name;
  return reading;
}

}  // namespace

std::optional<Reading> readKeypoints(const Evidence& evidence) {
  // Coordinates are finer than heat maps, and of several lists the longest is the whole.
  std::vector<const Output*> outputs;
  outputs.reserve(evidence.outputs.size());
  for (const Output& output : evidence.outputs) outputs.push_back(&output);
  std::ranges::stable_sort(outputs, {},
                           [](const Output* of) { return std::pair(of->sizes.size() > 2, -of->numbers.size()); });
  for (const Output* output : outputs) {
    if (std::optional<Reading> reading = readFrom(*output, evidence)) return reading;
  }
  return std::nullopt;
}

}  // namespace opscope::decoding
