#include "core/passes/editor.hpp"

#include <algorithm>

#include "core/program/ops/elementwise.hpp"

namespace opscope::passes {

Editor::Editor(Program& program) : program_(program), links_(program), appended_(program.ops.size()) {}

bool Editor::isEditable(const Op& op) const {
  return op.operation && op.outputs.size() == 1 && program_.values[op.outputs[0]].dtype == DType::Float32 &&
         program_.isStatic(op) && elementCount(shape(op.outputs[0])) > 0;
}

bool Editor::hasConstantWeights(const Op& op) const {
  return std::all_of(op.inputs.begin() + 1, op.inputs.end(), [&](ValueId value) {
    const Fact& weights = program_.values[value];
    return weights.constant && weights.dtype == DType::Float32 && elementCount(*weights.shape) > 0;
  });
}

std::vector<Op*> Editor::readers(ValueId value) {
  if (value >= std::ssize(links_.readers)) return {};
  std::vector<Op*> ops;
  for (const OpId id : links_.readers[value]) {
    if (id == kOutside || !isEditable(program_.ops[id])) return {};
    ops.push_back(&program_.ops[id]);
  }
  return ops;
}

Op* Editor::onlyReader(ValueId value) {
  if (value >= std::ssize(links_.readers) || links_.readers[value].size() != 1) return nullptr;
  const std::vector<Op*> ops = readers(value);
  return ops.empty() ? nullptr : ops[0];
}

Op* Editor::privateProducer(ValueId value) {
  if (onlyReader(value) == nullptr || links_.producers[value] == kOutside) return nullptr;
  Op& op = program_.ops[links_.producers[value]];
  return isEditable(op) ? &op : nullptr;
}

void Editor::absorb(Op& survivor, Op& gone) {
  for (const int32_t node : gone.nodes) {
    if (std::ranges::count(survivor.nodes, node) == 0) survivor.nodes.push_back(node);
  }
  gone.operation = nullptr;
}

void Editor::appendAdd(Op& op, const Tensor& term) {
  const ValueId sum = op.outputs[0];
  op.outputs[0] = program_.addValue(fact(sum));
  std::vector<Op>& after = appended_[&op - program_.ops.data()];
  after.insert(after.begin(), Op{std::make_shared<ops::Binary>(ops::BinaryKind::Add),
                                 {op.outputs[0], constant(term)},
                                 {sum},
                                 op.nodes,
                                 op.label});
}

void Editor::finish() {
  std::vector<Op> ops;
  for (size_t id = 0; id < program_.ops.size(); ++id) {
    if (program_.ops[id].operation) ops.push_back(std::move(program_.ops[id]));
    std::ranges::move(appended_[id], std::back_inserter(ops));
  }
  program_.ops = std::move(ops);
}

}  // namespace opscope::passes
