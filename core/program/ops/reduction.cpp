#include "core/program/ops/reduction.hpp"

#include <array>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::string_view Reduce::name() const {
  static constexpr std::array<std::string_view, 7> kNames{"Sum", "Mean", "Max", "Min", "Prod", "All", "Any"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<bool> Reduce::reducedAxes(size_t rank, const Tensor& axes) {
  std::vector<bool> reduced(rank);
  for (const int64_t axis : axes.integers()) {
    if (rank > 0) reduced[normalizeAxis(axis, rank)] = true;
  }
  return reduced;
}

Shapes Reduce::outputShapes(std::span<const Fact> inputs) const {
  const Constant& axes = operand(inputs, 1).constant;
  if (!axes) return std::nullopt;
  const Shape& input = shapeOf(inputs, 0);
  const std::vector<bool> reduced = reducedAxes(input.size(), axes.tensor());
  Shape shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (!reduced[axis] || keepDims) shape.push_back(reduced[axis] ? 1 : input[axis]);
  }
  return oneShape(shape);
}

Shapes Softmax::outputShapes(std::span<const Fact> inputs) const {
  if (shapeOf(inputs, 0).empty()) fail("its input must not be a scalar");
  return oneShape(shapeOf(inputs, 0));
}

}  // namespace opscope::ops
