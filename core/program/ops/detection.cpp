#include "core/program/ops/detection.hpp"

#include "core/program/rules.hpp"

namespace opscope::ops {

std::vector<DType> DetectionPostProcess::outputTypes(std::span<const Fact> /*inputs*/) const {
  return {DType::Float32, DType::Float32, DType::Float32, DType::Float32};
}

Shapes DetectionPostProcess::outputShapes(std::span<const Fact> inputs) const {
  const Shape& offsets = shapeOfRank(inputs, 0, 3);
  const Shape& scores = shapeOfRank(inputs, 1, 3);
  if (offsets[0] != 1 || scores[0] != 1) fail("it takes a batch of one image");
  if (offsets[2] < 4 || scores[1] != offsets[1] || shapeOf(inputs, 2) != Shape{offsets[1], 4}) {
    fail("its boxes {}, scores {} and anchors {} do not fit", shapeText(offsets), shapeText(scores),
         shapeText(shapeOf(inputs, 2)));
  }
  if (settings.classes < 1 || settings.classes > scores[2] || scores[2] - settings.classes > 1) {
    fail("its num_classes of {} does not fit {} scores for each box", settings.classes, scores[2]);
  }
  if (settings.mostDetections < 0 || settings.classesPerDetection < 1 || settings.detectionsPerClass < 1) {
    fail("its numbers of detections must be positive");
  }
  const int64_t rows = elementCount({settings.mostDetections, settings.classesPerDetection});
  return std::vector<Shape>{{1, rows, 4}, {1, rows}, {1, rows}, {1}};
}

}  // namespace opscope::ops
