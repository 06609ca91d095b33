#include "core/program/ops/windows.hpp"

#include <algorithm>

#include "core/program/ops/resize.hpp"
#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

Shape slidOver(const Window3D& window, const Shape& x, const Shape& kernel, int64_t channels) {
  const std::array<AxisGeometry, 3> axes = window.resolve(x, kernel);
  return {x[0], axes[0].output, axes[1].output, axes[2].output, channels};
}

Shape slidOver(const Window& window, const Shape& x, int64_t height, int64_t width, int64_t channels) {
  return {x[0], resolveAxis(window.padding, window.y, x[1], height).output,
          resolveAxis(window.padding, window.x, x[2], width).output, channels};
}

void requireChannels(const Shape& x, const Shape& weights, size_t axis) {
  if (x.back() != weights[axis])
    fail("weights of shape {} do not fit an input of shape {}", shapeText(weights), shapeText(x));
}

}  // namespace

std::array<AxisGeometry, 3> Window3D::resolve(const Shape& input, const Shape& kernel) const {
  std::array<AxisGeometry, 3> result;
  for (size_t i = 0; i < result.size(); ++i) result[i] = resolveAxis(padding, axes[i], input.at(i + 1), kernel.at(i));
  return result;
}

Shapes Conv3D::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 5);
  const Shape& weights = shapeOfRank(inputs, 1, 5);
  requireChannels(x, weights, 3);
  return oneShape(slidOver(window, x, weights, weights[4]));
}

int64_t Conv3D::multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const {
  constexpr double kCeiling = 4e12;  // so that the sum over a model cannot overflow
  const auto places = static_cast<double>(productOf(shapeOf(outputs, 0), 0, 4));
  return static_cast<int64_t>(std::min(kCeiling, places * static_cast<double>(elementCount(shapeOf(inputs, 1)))));
}

Shapes TransposedConv3D::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 5);
  const Shape& weights = shapeOfRank(inputs, 1, 5);
  const auto output = integersOf(inputs, 2);
  if (!output) return std::nullopt;
  if (output->size() != 5 || slidOver(window, *output, weights, weights[4]) != x) {
    fail("an output of shape {} does not fit an input of shape {}", shapeText(*output), shapeText(x));
  }
  requireChannels(*output, weights, 3);
  return oneShape(*output);
}

Shapes Pool3D::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 5);
  return oneShape(slidOver(window, x, kernel, x[4]));
}

std::vector<DType> MaxPoolPlaces::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Int64}; }

Shapes MaxPoolPlaces::outputShapes(std::span<const Fact> inputs) const { return pool.outputShapes(inputs); }

Shapes Dilation2D::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 4);
  const Shape& filter = shapeOfRank(inputs, 1, 3);
  requireChannels(x, filter, 2);
  return oneShape(slidOver(window, x, filter[0], filter[1], x[3]));
}

Shapes ImagePatches::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 4);
  return oneShape(slidOver(window, x, kernelHeight, kernelWidth, elementCount({kernelHeight, kernelWidth, x[3]})));
}

Shapes LocalResponseNorm::outputShapes(std::span<const Fact> inputs) const {
  if (shapeOf(inputs, 0).empty() || radius < 0) fail("it needs an input with channels, and a radius of 0 or more");
  return oneShape(shapeOf(inputs, 0));
}

std::vector<DType> Resample::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Float32}; }

Shapes Resample::outputShapes(std::span<const Fact> inputs) const {
  return Resize(ResizeMode::Bilinear, alignCorners, halfPixelCenters).outputShapes(inputs);
}

}  // namespace opscope::ops
