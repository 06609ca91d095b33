// TensorFlow 1's conditions. A Switch on a constant leaves one side dead, and that side is never lowered. Otherwise
// both sides are lowered, and the one that is not taken is skipped at run time because its tensors are absent.
#include "core/lower/bodies.hpp"
#include "core/lower/scope.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/elementwise.hpp"

namespace opscope::lowering {

TensorRef Scope::sideOf(TensorRef tensor) {
  if (isTaken_.contains(tensor)) return tensor;
  return bound_.contains(tensor) ? TensorRef{} : states_[tensor.node].side;
}

ValueId Scope::guarded(ValueId value, TensorRef side) {
  if (!side) return value;
  ops::Gate gate;
  gate.results = {builder_.fact(value)};
  return builder_.add(gate, {value, isTaken_.at(side)});
}

Values Scope::lowerSwitch(NodeContext& context, TensorRef side) {
  const ValueId data = context.input(0);
  if (builder_.fact(context.input(1)).constant) {
    return context.constantInput(1).numberAt(0) != 0 ? Values{kDead, data} : Values{data, kDead};
  }
  const ValueId condition = guarded(context.input(1), side);
  Values outputs;
  for (const int32_t port : {0, 1}) {
    isTaken_[{context.id, port}] =
        port == 1 ? condition : context.add(ops::Unary(ops::UnaryKind::LogicalNot), {condition});
    // Weights stay constants, so that kernels can pack them. Merge guards whatever is made of constants alone.
    outputs.push_back(builder_.fact(data).constant ? data : guarded(data, {context.id, port}));
  }
  return outputs;
}

Values Scope::lowerMerge(NodeContext& context, TensorRef& side) {
  std::vector<size_t> live;
  for (size_t i = 0; i < context.inputCount(); ++i) {
    if (context.input(i) != kDead) live.push_back(i);
  }
  if (live.size() == 1) return {context.input(live[0]), context.scalar(static_cast<double>(live[0]), DType::Int32)};

  std::vector<ValueId> choices;
  std::vector<Fact> facts;
  for (const size_t i : live) {
    choices.push_back(guarded(context.input(i), sideOf(context.node.inputs[i])));
    facts.push_back(builder_.fact(context.input(i)));
  }
  ops::Merge merge;
  merge.results = {commonFact(facts), {.dtype = DType::Int32, .shape = Shape{}}};
  if (side) side = states_[side.node].side;
  return builder_.addMany(merge, choices);
}

}  // namespace opscope::lowering
