#include "core/backends/simd/passes/rewriter.hpp"

#include <algorithm>
#include <utility>

#include "core/backends/simd/layer.hpp"

namespace opscope::simd {

Rewriter::Rewriter(Program& program) : program_(program), links_(program), old_(std::exchange(program.ops, {})) {}

bool Rewriter::isPlain(const Op& op) const {
  const auto hasElements = [this](ValueId value) { return size(value) > 0; };
  return op.outputs.size() == 1 && program_.isStatic(op) && std::ranges::all_of(op.inputs, hasElements) &&
         hasElements(op.outputs[0]);
}

void Rewriter::append(const Op& op) {
  producers_.resize(program_.values.size(), passes::kOutside);
  for (const ValueId output : op.outputs) producers_[output] = static_cast<OpId>(done_.size());
  done_.push_back(op);
  program_.ops.push_back(op);
}

std::optional<double> Rewriter::scalar(ValueId value) const {
  const Fact& known = fact(value);
  const bool isNumber = isFloating(known.dtype) || isInteger(known.dtype);
  if (!known.constant || !isNumber || size(value) != 1) return std::nullopt;
  return known.constant.tensor().numberAt(0);
}

const Op* Rewriter::producer(ValueId value) const {
  const OpId place = placeOf(value);
  return place != passes::kOutside && isPlain(done_[place]) ? &done_[place] : nullptr;
}

const Op* Rewriter::producerOf(ValueId value, ops::BinaryKind kind) const {
  const Op* op = producer(value);
  return op != nullptr && isBinary(*op, kind) ? op : nullptr;
}

Op* Rewriter::onlyReader(ValueId value) {
  if (value >= std::ssize(links_.readers) || links_.readers[value].size() != 1) return nullptr;
  const OpId id = links_.readers[value].front();
  return id != passes::kOutside && old_[id].operation && isPlain(old_[id]) ? &old_[id] : nullptr;
}

std::vector<ValueId> Rewriter::insert(Op op, const std::vector<Fact>& outputs) {
  op.outputs.clear();
  for (const Fact& output : outputs) op.outputs.push_back(program_.addValue(output));
  append(op);
  return op.outputs;
}

void Rewriter::credit(Op& op, const std::vector<int32_t>& nodes) {
  for (const int32_t node : nodes) {
    if (std::ranges::count(op.nodes, node) == 0) op.nodes.push_back(node);
  }
}

void Rewriter::swallow(Op& op, Op& reader) {
  credit(op, reader.nodes);
  op.outputs = reader.outputs;
  reader.operation = nullptr;
}

}  // namespace opscope::simd
