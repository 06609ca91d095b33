#include "core/program/ops/recurrent.hpp"

#include "core/program/rules.hpp"

namespace opscope::ops {

Shapes Recurrence::outputShapes(std::span<const Fact> inputs) const {
  const Shape& drive = shapeOfRank(inputs, Drive, 3);
  const int64_t width = shapeOfRank(inputs, Weights, 2)[1];
  const int64_t batch = drive[settings.timeMajor ? 1 : 0];
  const int64_t cells = drive[2] / settings.gates;
  const auto require = [&](Operand index, std::string_view what, const Shape& wanted, bool isOptional) {
    const int64_t count = elementCount(shapeOf(inputs, index));
    if (count != elementCount(wanted) && (count != 0 || !isOptional)) {
      fail("its {} must be {}, but is {}", what, shapeText(wanted), shapeText(shapeOf(inputs, index)));
    }
  };
  if (cells == 0 || width == 0 || drive[2] % settings.gates != 0) fail("its weights do not fit its gates");
  require(Weights, "recurrent matrix", {drive[2], width}, false);
  require(Bias, "bias", {drive[2]}, false);
  require(State, "state", {batch, width}, false);
  require(Cell, "cell state", {batch, cells}, settings.gates == 1);
  require(Peepholes, "peephole vector", {settings.gates - 1, cells}, true);
  require(Norms, "normalisation vector", {drive[2]}, true);
  require(Projection, "projection", {width, cells}, width == cells);
  require(ProjectionBias, "projection's bias", {width}, true);
  return oneShape({drive[0], drive[1], width});
}

int64_t Recurrence::multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> /*outputs*/) const {
  return productOf(shapeOf(inputs, Drive), 0, 2) *
         (elementCount(shapeOf(inputs, Weights)) + elementCount(shapeOf(inputs, Projection)));
}

}  // namespace opscope::ops
