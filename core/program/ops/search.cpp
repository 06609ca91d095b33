#include "core/program/ops/search.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::vector<DType> ArgExtreme::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Int32}; }

Shapes ArgExtreme::outputShapes(std::span<const Fact> inputs) const {
  const auto wanted = integerOf(inputs, 1);
  if (!wanted) return std::nullopt;
  Shape shape = shapeOf(inputs, 0);
  const size_t axis = normalizeAxis(*wanted, shape.size());
  if (shape[axis] == 0) fail("axis {} of {} is empty", axis, shapeText(shape));
  shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis));
  return oneShape(shape);
}

std::vector<DType> TopK::outputTypes(std::span<const Fact> inputs) const {
  return {operand(inputs, 0).dtype, DType::Int32};
}

Shapes TopK::outputShapes(std::span<const Fact> inputs) const {
  const auto k = integerOf(inputs, 1);
  if (!k) return std::nullopt;
  Shape shape = shapeOf(inputs, 0);
  if (shape.empty() || *k < 0 || *k > shape.back()) fail("cannot take the {} largest of {}", *k, shapeText(shape));
  shape.back() = *k;
  return std::vector<Shape>{shape, shape};
}

Shapes Cumulative::outputShapes(std::span<const Fact> inputs) const {
  if (const auto axis = integerOf(inputs, 1)) normalizeAxis(*axis, shapeOf(inputs, 0).size());
  return oneShape(shapeOf(inputs, 0));
}

std::vector<DType> Where::outputTypes(std::span<const Fact> inputs) const {
  operand(inputs, 0);
  return {DType::Int32};
}

Shapes Where::outputShapes(std::span<const Fact> /*inputs*/) const { return std::nullopt; }

std::vector<DType> Unique::outputTypes(std::span<const Fact> inputs) const {
  return {operand(inputs, 0).dtype, DType::Int32};
}

Shapes Unique::outputShapes(std::span<const Fact> inputs) const {
  if (const auto axis = integerOf(inputs, 1)) normalizeAxis(*axis, shapeOf(inputs, 0).size());
  return std::nullopt;
}

std::vector<DType> SearchSorted::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Int32}; }

Shapes SearchSorted::outputShapes(std::span<const Fact> inputs) const {
  const Shape& sorted = shapeOf(inputs, 0);
  const Shape& values = shapeOfRank(inputs, 1, sorted.size());
  if (sorted.empty() || !std::equal(sorted.begin(), sorted.end() - 1, values.begin())) {
    fail("cannot search {} for values of shape {}", shapeText(sorted), shapeText(values));
  }
  return oneShape(values);
}

std::vector<DType> Bincount::outputTypes(std::span<const Fact> inputs) const { return {operand(inputs, 2).dtype}; }

Shapes Bincount::outputShapes(std::span<const Fact> inputs) const {
  const Shape& values = shapeOf(inputs, 0);
  const Shape& weights = shapeOf(inputs, 2);
  if (values.size() > 2 || (elementCount(weights) != 0 && weights != values)) {
    fail("cannot count values of shape {} with weights of shape {}", shapeText(values), shapeText(weights));
  }
  const auto size = integerOf(inputs, 1);
  if (!size) return std::nullopt;
  return oneShape(values.size() == 2 ? Shape{values[0], *size} : Shape{*size});
}

}  // namespace opscope::ops
