#include "core/program/program.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope {

std::vector<DType> Operation::outputTypes(std::span<const Fact> inputs) const {
  return {ops::operand(inputs, 0).dtype};
}

int64_t Operation::multiplyAdds(std::span<const Fact> /*inputs*/, std::span<const Fact> /*outputs*/) const { return 0; }

ValueId Program::addValue(Fact fact) {
  values.push_back(std::move(fact));
  return static_cast<ValueId>(values.size() - 1);
}

std::vector<Fact> Program::factsOf(const std::vector<ValueId>& ids) const {
  std::vector<Fact> facts;
  facts.reserve(ids.size());
  for (const ValueId id : ids) facts.push_back(values.at(id));
  return facts;
}

bool Program::isStatic(const Op& op) const {
  const auto hasShape = [this](ValueId id) { return values[id].shape.has_value(); };
  return std::ranges::all_of(op.inputs, hasShape) && std::ranges::all_of(op.outputs, hasShape);
}

int64_t Program::multiplyAdds(const Op& op) const {
  return isStatic(op) ? op.operation->multiplyAdds(factsOf(op.inputs), factsOf(op.outputs)) : 0;
}

void Program::removeDeadOps() {
  std::vector<bool> needed(values.size());
  for (const ValueId id : outputs) needed[id] = true;
  std::vector<Op> kept;
  for (size_t i = ops.size(); i-- > 0;) {
    if (std::ranges::none_of(ops[i].outputs, [&](ValueId id) { return needed[id]; })) continue;
    for (const ValueId id : ops[i].inputs) needed[id] = true;
    kept.push_back(std::move(ops[i]));
  }
  std::ranges::reverse(kept);
  ops = std::move(kept);
  for (size_t id = 0; id < values.size(); ++id) {
    if (!needed[id]) values[id].constant = {};
  }
}

std::vector<Fact> inferOutputs(const Operation& operation, std::span<const Fact> inputs) {
  const std::vector<DType> types = operation.outputTypes(inputs);
  const bool allShaped = std::ranges::all_of(inputs, [](const Fact& fact) { return fact.shape.has_value(); });
  Shapes shapes = allShaped ? operation.outputShapes(inputs) : std::nullopt;
  std::vector<Fact> outputs;
  for (size_t i = 0; i < types.size(); ++i) {
    Fact& output = outputs.emplace_back(Fact{.dtype = types[i]});
    if (!shapes) continue;
    output.shape = std::move(shapes->at(i));
    elementCount(*output.shape);  // refuses negative and overflowing sizes
  }
  return outputs;
}

}  // namespace opscope
