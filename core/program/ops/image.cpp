#include "core/program/ops/image.hpp"

#include <algorithm>
#include <cmath>

#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

void requireFloats(std::span<const Fact> inputs, size_t index, std::string_view role) {
  const DType dtype = operand(inputs, index).dtype;
  if (dtype != DType::Float32) fail("the {} must be float32, not {}", role, dtypeName(dtype));
}

void requireNumbers(std::span<const Fact> inputs, size_t index, int64_t count, std::string_view role) {
  const Shape& shape = shapeOf(inputs, index);
  if (elementCount(shape) != count || elementSize(inputs[index].dtype) == 0)
    fail("the {} must be {} number(s), not {} {}", role, count, dtypeName(inputs[index].dtype), shapeText(shape));
}

const Shape& imagesOf(std::span<const Fact> inputs) {
  const Shape& images = shapeOfRank(inputs, 0, 4);
  if (elementSize(inputs[0].dtype) == 0) fail("an image cannot be of type {}", dtypeName(inputs[0].dtype));
  if (images[1] == 0 || images[2] == 0) fail("the image of shape {} has no pixels", shapeText(images));
  return images;
}

Shapes imagesOfSize(std::span<const Fact> inputs, size_t sizeIndex, int64_t count) {
  requireNumbers(inputs, sizeIndex, 2, "output size");
  const auto size = integersOf(inputs, sizeIndex);
  if (!size) return std::nullopt;
  if ((*size)[0] <= 0 || (*size)[1] <= 0) fail("the output size must be positive, not {}", shapeText(*size));
  return oneShape({count, (*size)[0], (*size)[1], shapeOf(inputs, 0)[3]});
}

/// Checks what the two suppressions share, and gives `most` where it is known.
std::optional<int64_t> mostSelected(std::span<const Fact> inputs) {
  requireFloats(inputs, 0, "boxes");
  requireFloats(inputs, 1, "scores");
  if (shapeOfRank(inputs, 0, 2)[0] != shapeOfRank(inputs, 1, 1)[0])
    fail("there are {} boxes but {} scores", shapeOf(inputs, 0)[0], shapeOf(inputs, 1)[0]);
  requireNumbers(inputs, 2, 1, "largest number of boxes");
  requireNumbers(inputs, 3, 1, "overlap threshold");
  requireNumbers(inputs, 4, 1, "score threshold");
  const auto most = integerOf(inputs, 2);
  if (most && *most < 0) fail("the largest number of boxes cannot be {}", *most);
  return most;
}

}  // namespace

Shapes Transform::outputShapes(std::span<const Fact> inputs) const {
  const Shape& images = imagesOf(inputs);
  requireFloats(inputs, 0, "image");
  requireFloats(inputs, 1, "transforms");
  const Shape& transforms = shapeOfRank(inputs, 1, 2);
  if (transforms[1] != 8 || (transforms[0] != 1 && transforms[0] != images[0]))
    fail("the transforms must be 1x8 or {}x8, not {}", images[0], shapeText(transforms));
  return imagesOfSize(inputs, 2, images[0]);
}

Shapes RotateWithOffset::outputShapes(std::span<const Fact> inputs) const {
  requireFloats(inputs, 0, "image");
  requireNumbers(inputs, 1, 1, "angle");
  requireNumbers(inputs, 2, 2, "centre");
  return oneShape(imagesOf(inputs));
}

std::array<double, 6> RotateWithOffset::matrix(const Shape& images, const Tensor& radians, const Tensor& centre) {
  const double x = centre.numberAt(0) * static_cast<double>(images[2]);
  const double y = centre.numberAt(1) * static_cast<double>(images[1]);
  const double cos = std::cos(radians.numberAt(0));
  const double sin = std::sin(radians.numberAt(0));
  return {cos, -sin, x - x * cos + y * sin, sin, cos, y - x * sin - y * cos};
}

std::vector<DType> CropAndResize::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Float32}; }

Shapes CropAndResize::outputShapes(std::span<const Fact> inputs) const {
  imagesOf(inputs);
  requireFloats(inputs, 1, "boxes");
  const Shape& boxes = shapeOfRank(inputs, 1, 2);
  if (boxes[1] != 4) fail("each box must have 4 numbers, but the boxes are {}", shapeText(boxes));
  requireNumbers(inputs, 2, boxes[0], "box indices");
  return imagesOfSize(inputs, 3, boxes[0]);
}

CropAxis CropAndResize::axis(double from, double to, int64_t imageSize, int64_t cropSize) {
  const auto last = static_cast<double>(imageSize - 1);
  if (cropSize == 1) return {(from + to) / 2 * last, 0};
  return {from * last, (to - from) * last / static_cast<double>(cropSize - 1)};
}

Shapes FlipLeftRight::outputShapes(std::span<const Fact> inputs) const { return oneShape(imagesOf(inputs)); }

std::vector<DType> NonMaxSuppression::outputTypes(std::span<const Fact> /*inputs*/) const {
  return {DType::Int32, DType::Float32, DType::Int32};
}

Shapes NonMaxSuppression::outputShapes(std::span<const Fact> inputs) const {
  const auto most = mostSelected(inputs);
  if (shapeOf(inputs, 0)[1] != 4)
    fail("each box must have 4 numbers, but the boxes are {}", shapeText(shapeOf(inputs, 0)));
  requireNumbers(inputs, 5, 1, "soft suppression's sigma");
  if (!padded || !most) return std::nullopt;
  return std::vector<Shape>{{*most}, {*most}, {}};
}

std::vector<DType> WeightedNonMaxSuppression::outputTypes(std::span<const Fact> /*inputs*/) const {
  return {DType::Float32, DType::Float32, DType::Int32};
}

Shapes WeightedNonMaxSuppression::outputShapes(std::span<const Fact> inputs) const {
  const auto most = mostSelected(inputs);
  const Shape& rows = shapeOf(inputs, 0);
  if (rows[1] < 4) fail("each row must start with a box of 4 numbers, but the rows are {}", shapeText(rows));
  if (!most) return std::nullopt;
  return std::vector<Shape>{{*most, rows[1]}, {*most}, {}};
}

float boxOverlap(const float* a, const float* b) {
  const auto shared = [&](int axis) {
    const auto [lowA, highA] = std::minmax(a[axis], a[axis + 2]);
    const auto [lowB, highB] = std::minmax(b[axis], b[axis + 2]);
    return std::max(0.0F, std::min(highA, highB) - std::max(lowA, lowB));
  };
  const auto area = [](const float* box) { return std::abs((box[2] - box[0]) * (box[3] - box[1])); };
  const float both = shared(0) * shared(1);
  return both > 0 ? both / (area(a) + area(b) - both) : 0;
}

}  // namespace opscope::ops
