#pragma once

#include <array>

#include "core/program/program.hpp"

namespace opscope::ops {

struct DetectionSettings {
  int64_t classes = 0;
  int64_t mostDetections = 0;
  int64_t classesPerDetection = 1;
  int64_t detectionsPerClass = 100;
  bool suppressesByClass = false;  ///< otherwise each box competes once, with its best score
  float scoreThreshold = 0;
  float overlapThreshold = 0;
  std::array<float, 4> scales{};  ///< y, x, height, width
};

/// TFLite's end of an SSD. (offsets [1, n, 4 or more], scores [1, n, classes, after an optional background], anchors
/// [n, 4] of y x height width) to (boxes [1, m, 4], classes [1, m], scores [1, m], count [1]), all float32 and padded
/// with zeros.
struct DetectionPostProcess final : Operation {
  explicit DetectionPostProcess(const DetectionSettings& how) : settings(how) {}
  std::string_view name() const override { return "DetectionPostProcess"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  DetectionSettings settings;
};

}  // namespace opscope::ops
