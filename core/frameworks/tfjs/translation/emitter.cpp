#include "core/frameworks/tfjs/translation/emitter.hpp"

namespace opscope::tfjs {

Emitter::Emitter(convert::Draft& graphDraft, const Program& program, int32_t function)
    : draft(graphDraft), program_(program), function_(function), tensors_(program.values.size()) {}

void Emitter::writeOps() {
  draft.forEachOp(program_, [this](const OpView& next) {
    op_ = &next.op;
    const Refs results = opTable().find(*op_->operation)->write(*this);
    for (size_t port = 0; port < results.size(); ++port) bind(op_->outputs.at(port), results[port]);
  });
}

TensorRef Emitter::tensorOf(ValueId value) {
  if (tensors_[value]) return tensors_[value];
  const Fact& fact = program_.values[value];
  if (!fact.constant) fail("one of its operands could not be written");
  return tensors_[value] = constant(fact.constant.tensor());
}

TensorRef Emitter::add(Node node) {
  node.function = function_;
  return {draft.add(std::move(node))};
}

Refs Emitter::inputs(size_t first) {
  Refs all;
  for (size_t index = first; index < op_->inputs.size(); ++index) all.push_back(input(index));
  return all;
}

TensorRef Emitter::indices(size_t index) {
  const DType dtype = view().input(index).dtype;
  return isInteger(dtype) ? input(index) : cast(input(index), dtype, DType::Int32);
}

TensorRef Emitter::scalar(size_t index, DType dtype) {
  if (view().isConstant(index)) return number(view().tensor(index).numberAt(0), dtype);
  const Fact& fact = view().input(index);
  const TensorRef x = cast(input(index), fact.dtype, dtype);
  return fact.shape == Shape() ? x : node("Reshape", {x, ints({})}, {Attribute::ofType("T", dtype)});
}

TensorRef Emitter::axis(size_t index) {
  if (!view().isConstant(index) || !view().input(0).knownShape()) return scalar(index);
  return number(static_cast<double>(normalizeAxis(view().integers(index).at(0), view().rank(0))), DType::Int32);
}

TensorRef Emitter::node(std::string op, Refs operands, Attributes attributes) {
  Node result{.op = std::move(op), .inputs = std::move(operands), .attributes = std::move(attributes)};
  if (result.attribute("T") == nullptr) result.set(Attribute::ofType("T", view().input(0).dtype));
  return add(std::move(result));
}

TensorRef Emitter::constant(const Tensor& value) {
  if (value.dtype() == DType::List) fail("a graph model cannot hold a constant list of tensors");
  Node weight = makeConstant("", value);
  // The format has one scale for a whole weight, so one with a scale for each channel stays float32.
  const std::optional<convert::SmallWeight> small = convert::smallFormOf(value, draft.source().storage);
  if (small && small->stored.dtype() != DType::Int8) {
    weight.value = small->stored;
    weight.outputs.at(0).quantization = small->quantization;
  }
  return add(std::move(weight));
}

TensorRef Emitter::cast(TensorRef x, DType from, DType to) {
  if (from == to) return x;
  return add(
      {.op = "Cast", .inputs = {x}, .attributes = {Attribute::ofType("SrcT", from), Attribute::ofType("DstT", to)}});
}

Refs portsOf(TensorRef node, size_t count) {
  Refs ports;
  for (size_t port = 0; port < count; ++port) ports.push_back({node.node, static_cast<int32_t>(port)});
  return ports;
}

const OpTable::Entry* OpTable::find(const Operation& operation) const {
  const auto found = entries_.find(typeid(operation));
  return found == entries_.end() ? nullptr : &found->second;
}

const OpTable& opTable() {
  static const OpTable kTable = [] {
    OpTable table;
    for (const auto addFamily : {addArithmetic, addLayers, addMovement, addControlFlow}) addFamily(table);
    return table;
  }();
  return kTable;
}

}  // namespace opscope::tfjs
