#include "core/program/ops/views.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {

Shapes Reshape::outputShapes(std::span<const Fact> inputs) const {
  const auto wanted = integersOf(inputs, 1);
  if (!wanted) return std::nullopt;
  const int64_t count = elementCount(shapeOf(inputs, 0));
  Shape shape = *wanted;
  for (size_t axis = 0; zeroKeepsSize && axis < std::min(shape.size(), shapeOf(inputs, 0).size()); ++axis) {
    if (shape[axis] == 0) shape[axis] = shapeOf(inputs, 0)[axis];
  }
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    // As in TensorFlow, sizes of zero are left out of the division, on both sides.
    const auto withoutZeros = [](Shape sizes) {
      std::erase(sizes, 0);
      return elementCount(sizes);
    };
    *free = 1;  // so that it does not count among the other sizes
    const bool wantsNoElements = elementCount(shape) == 0;
    *free = (wantsNoElements ? withoutZeros(shapeOf(inputs, 0)) : count) / withoutZeros(shape);
  }
  if (elementCount(shape) != count) fail("cannot reshape {} to {}", shapeText(shapeOf(inputs, 0)), shapeText(*wanted));
  return oneShape(shape);
}

Shapes Squeeze::outputShapes(std::span<const Fact> inputs) const {
  const Shape& input = shapeOf(inputs, 0);
  std::vector<bool> named(input.size());
  for (const int64_t axis : axes) named[normalizeAxis(axis, input.size())] = true;
  Shape shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (named[axis] && input[axis] != 1) fail("axis {} of {} is not of size 1", axis, shapeText(input));
    if (axes.empty() ? input[axis] != 1 : !named[axis]) shape.push_back(input[axis]);
  }
  return oneShape(shape);
}

Shapes ExpandDims::outputShapes(std::span<const Fact> inputs) const {
  const auto axis = integerOf(inputs, 1);
  if (!axis) return std::nullopt;
  Shape shape = shapeOf(inputs, 0);
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(normalizeAxis(*axis, shape.size() + 1)), 1);
  return oneShape(shape);
}

std::vector<DType> ShapeOf::outputTypes(std::span<const Fact> inputs) const {
  operand(inputs, 0);
  return {DType::Int32};
}

Shapes ShapeOf::outputShapes(std::span<const Fact> inputs) const { return oneShape({std::ssize(shapeOf(inputs, 0))}); }

}  // namespace opscope::ops
