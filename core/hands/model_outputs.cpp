#include "core/hands/model_outputs.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"

namespace opscope {

int64_t TrackerRecipe::anchorCount() const {
  int64_t count = 0;
  for (const AnchorGrid& grid : anchors) count += int64_t{grid.cells} * grid.cells * grid.repeats;
  return count;
}

namespace hands {
namespace {

const float* floatsOf(const Tensor& output, int64_t count, std::string_view role) {
  if (output.dtype() != DType::Float32 || output.size() != count) {
    fail(
        "the output for the {} is {} {}, but the tracker needs {} float32 numbers. Check the pipeline file's outputs{}",
        role, dtypeName(output.dtype()), shapeText(output.shape()), count,
        role.starts_with("palm") ? " and anchors" : "");
  }
  return output.data<float>();
}

Landmarks landmarksOf(const Tensor& output, std::string_view role) {
  Landmarks points;
  const float* numbers = floatsOf(output, std::ssize(points) * 3, role);
  for (Point3& point : points) {
    point = {numbers[0], numbers[1], numbers[2]};
    numbers += 3;
  }
  return points;
}

/// `raw` is a centre, a size and seven points, in pixels from the anchor.
void decodePalm(const float* raw, Vec anchor, double inputSize, float* palm) {
  const auto pair = [&](int index) { return Vec{raw[index], raw[index + 1]} * (1 / inputSize); };
  const auto store = [&](int index, Vec offset) {
    palm[index] = static_cast<float>(anchor.x + offset.x);
    palm[index + 1] = static_cast<float>(anchor.y + offset.y);
  };
  store(0, pair(0) - pair(2) * 0.5);
  store(2, pair(0) + pair(2) * 0.5);
  for (int index = 4; index < kPalmNumbers; index += 2) store(index, pair(index));
}

}  // namespace

Palm Palm::fromNumbers(std::span<const float> numbers) {
  const auto pair = [&](size_t index) { return Vec{numbers[2 * index], numbers[2 * index + 1]}; };
  Palm palm{.box = {(pair(0) + pair(1)) * 0.5, pair(1) - pair(0)}};
  for (size_t i = 0; i < palm.points.size(); ++i) palm.points[i] = pair(2 + i);
  return palm;
}

Palm Palm::mapped(Vec scale, Vec offset) const {
  const auto scaled = [&](Vec v) { return Vec{v.x * scale.x, v.y * scale.y}; };
  Palm palm{.box = {scaled(box.centre) + offset, scaled(box.size)}};
  std::ranges::transform(points, palm.points.begin(), [&](Vec point) { return scaled(point) + offset; });
  return palm;
}

PalmDecoder::PalmDecoder(const TrackerRecipe& recipe)
    : inputSize_(recipe.palmSize),
      threshold_(recipe.palmThreshold),
      palms_(DType::Float32, {recipe.anchorCount(), kPalmNumbers}),
      scores_(DType::Float32, {recipe.anchorCount()}) {
  for (const auto [cells, repeats] : recipe.anchors) {
    for (int row = 0; row < cells; ++row) {
      for (int column = 0; column < cells; ++column)
        anchors_.insert(anchors_.end(), repeats, {(column + 0.5) / cells, (row + 0.5) / cells});
    }
  }
}

void PalmDecoder::decode(std::span<const Tensor> outputs) {
  const int64_t count = std::ssize(anchors_);
  const bool joined = outputs.size() == 1;
  const int64_t rowLength = kPalmNumbers + (joined ? 1 : 0);
  const float* rows = floatsOf(outputs[0], count * rowLength, "palm boxes");
  const float* logits = joined ? rows : floatsOf(outputs[1], count, "palm scores");
  float* scores = scores_.data<float>();
  for (int64_t i = 0; i < count; ++i) {
    const float* raw = rows + i * rowLength + (joined ? 1 : 0);
    const float score = 1 / (1 + std::exp(-logits[joined ? i * rowLength : i]));
    scores[i] = raw[2] >= 0 && raw[3] >= 0 ? score : 0;
    if (scores[i] >= threshold_) decodePalm(raw, anchors_[i], inputSize_, palms_.data<float>() + i * kPalmNumbers);
  }
}

LandmarkOutputs::LandmarkOutputs(const TrackerRecipe& recipe, std::span<const Tensor> outputs)
    : landmarks(landmarksOf(outputs[0], "landmarks")), presence(*floatsOf(outputs[1], 1, "presence")) {
  if (recipe.hasHandedness) leftInMirror = *floatsOf(outputs[2], 1, "handedness");
  if (recipe.hasWorld) world = landmarksOf(outputs.back(), "world landmarks");
  const auto isFinite = [](const Point3& point) { return std::isfinite(point.x + point.y + point.z); };
  if (!std::isfinite(presence) || !std::ranges::all_of(landmarks, isFinite)) presence = 0;
}

}  // namespace hands
}  // namespace opscope
