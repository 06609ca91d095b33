#include "core/program/ops/control.hpp"

#include <algorithm>

namespace opscope::ops {

std::vector<DType> Control::outputTypes(std::span<const Fact> /*inputs*/) const {
  std::vector<DType> types(results.size());
  std::ranges::transform(results, types.begin(), &Fact::dtype);
  return types;
}

Shapes Control::outputShapes(std::span<const Fact> /*inputs*/) const {
  std::vector<Shape> shapes;
  for (const Fact& result : results) {
    if (!result.shape) return std::nullopt;
    shapes.push_back(*result.shape);
  }
  return shapes;
}

}  // namespace opscope::ops
