#include "core/program/ops/generation.hpp"

#include <cmath>

#include "core/program/rules.hpp"

namespace opscope::ops {

Shapes BroadcastTo::outputShapes(std::span<const Fact> inputs) const {
  const auto target = integersOf(inputs, 1);
  if (!target) return std::nullopt;
  if (broadcastShapes(shapeOf(inputs, 0), *target) != *target) {
    fail("cannot broadcast {} to {}", shapeText(shapeOf(inputs, 0)), shapeText(*target));
  }
  return oneShape(*target);
}

Shapes BroadcastArgs::outputShapes(std::span<const Fact> inputs) const {
  return oneShape({std::max(shapeOfRank(inputs, 0, 1)[0], shapeOfRank(inputs, 1, 1)[0])});
}

Shapes Tile::outputShapes(std::span<const Fact> inputs) const {
  Shape shape = shapeOf(inputs, 0);
  const auto multiples = integersOf(inputs, 1);
  if (!multiples) return std::nullopt;
  if (multiples->size() != shape.size()) fail("it needs a multiple for each axis of {}", shapeText(shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = elementCount({shape[axis], (*multiples)[axis]});
  return oneShape(shape);
}

Shapes Range::outputShapes(std::span<const Fact> inputs) const {
  requireSameType(inputs, 0, 3);
  if (!inputs[0].constant || !inputs[1].constant || !inputs[2].constant) return std::nullopt;
  const double start = inputs[0].constant.tensor().numberAt(0);
  const double limit = inputs[1].constant.tensor().numberAt(0);
  const double step = inputs[2].constant.tensor().numberAt(0);
  // In float32, 0.3 / 0.1 is 3 steps; in double the same numbers need a fourth.
  const double steps = inputs[0].dtype == DType::Float32 ? static_cast<float>(limit - start) / static_cast<float>(step)
                                                         : (limit - start) / step;
  constexpr double kMostSteps = 1e15;
  if (std::isnan(steps) || steps < 0 || steps > kMostSteps) {
    fail("steps of {} do not lead from {} to {}. Check the input's values", step, start, limit);
  }
  return oneShape({static_cast<int64_t>(std::ceil(steps))});
}

std::vector<DType> Random::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Float32}; }

Shapes Random::outputShapes(std::span<const Fact> inputs) const {
  const auto shape = integersOf(inputs, 0);
  return shape ? oneShape(*shape) : std::nullopt;
}

std::vector<DType> Multinomial::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Int64}; }

Shapes Multinomial::outputShapes(std::span<const Fact> inputs) const {
  const Shape& logits = shapeOfRank(inputs, 0, 2);
  if (logits[1] == 0) fail("it has no classes to draw from");
  const auto count = integerOf(inputs, 1);
  return count ? oneShape({logits[0], *count}) : std::nullopt;
}

}  // namespace opscope::ops
