#include "core/program/ops/recurrent_layer.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::string_view RecurrentLayer::name() const {
  if (rules.kind == CellKind::Plain) return "Rnn";
  return rules.kind == CellKind::Gru ? "Gru" : "Lstm";
}

std::vector<DType> RecurrentLayer::outputTypes(std::span<const Fact> /*inputs*/) const {
  return {DType::Float32, DType::Float32, DType::Float32};
}

Shapes RecurrentLayer::outputShapes(std::span<const Fact> inputs) const {
  requireSameType(inputs, 0, Mask + 1);
  const Shape& drive = shapeOfRank(inputs, Drive, 3);
  const auto gates = static_cast<int64_t>(rules.kind);
  const int64_t cells = drive[2] / gates;
  const auto require = [&](Operand which, const Shape& shape, std::string_view what) {
    const Shape& given = shapeOf(inputs, which);
    if (given != shape && (which < StateBias || given != Shape{0}))
      fail("the shape of its {} is {}, and not {}", what, shapeText(given), shapeText(shape));
  };
  const Shape state{drive[1], cells};
  require(Drive, {drive[0], drive[1], gates * cells}, "weighted input");
  require(Weights, {cells, drive[2]}, "recurrent weights");
  require(State, state, "first state");
  require(Cell, state, "first cell state");
  require(StateBias, {drive[2]}, "recurrent bias");
  require(Peepholes, {3 * cells}, "peepholes");
  require(Mask, {drive[0], drive[1]}, "mask");
  return std::vector<Shape>{{drive[0], drive[1], cells}, state, state};
}

int64_t RecurrentLayer::multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> /*outputs*/) const {
  constexpr double kCeiling = 4e12;  // so that the sum over a model cannot overflow
  const auto sums = static_cast<double>(elementCount(shapeOf(inputs, Drive)));
  return static_cast<int64_t>(std::min(kCeiling, sums * static_cast<double>(shapeOf(inputs, Weights)[0])));
}

}  // namespace opscope::ops
