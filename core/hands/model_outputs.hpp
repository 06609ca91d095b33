#pragma once

#include "core/hands/tracker.hpp"

// Reads what the two models give. A pipeline file may name any model, so every size is checked.
namespace opscope::hands {

struct Palm {
  Box box;
  std::array<Vec, 7> points;

  static Palm fromNumbers(std::span<const float> numbers);
  /// Each position p becomes p * scale + offset, axis by axis.
  Palm mapped(Vec scale, Vec offset) const;
  /// From the wrist to the middle finger's knuckle.
  double angle() const { return tilt(points[0], points[2]); }
};

/// Turns the palm model's rows into a score for each anchor, and a palm for those that pass the threshold.
class PalmDecoder {
 public:
  explicit PalmDecoder(const TrackerRecipe& recipe);

  void decode(std::span<const Tensor> outputs);
  /// [anchors, kPalmNumbers], in fractions of the model's input. A row below the threshold has old content.
  const Tensor& palms() const { return palms_; }
  /// [anchors]
  const Tensor& scores() const { return scores_; }

 private:
  std::vector<Vec> anchors_;
  double inputSize_;
  double threshold_;
  Tensor palms_;
  Tensor scores_;
};

/// The landmark model's answer, in the pixels of its crop.
struct LandmarkOutputs {
  LandmarkOutputs(const TrackerRecipe& recipe, std::span<const Tensor> outputs);

  Landmarks landmarks;
  float presence;  ///< 0 where any landmark is not a finite number
  std::optional<float> leftInMirror;
  std::optional<Landmarks> world;
};

inline Vec planar(const Point3& point) { return {point.x, point.y}; }
inline Point3 withDepth(Vec position, double depth) {
  return {static_cast<float>(position.x), static_cast<float>(position.y), static_cast<float>(depth)};
}

}  // namespace opscope::hands
