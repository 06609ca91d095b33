#include "core/lower/node_context.hpp"

#include "core/lower/scope.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering {
namespace {

const DeclaredTensor& declaredAt(const Node& node, size_t port) {
  static const DeclaredTensor kNothing;
  return port < node.outputs.size() ? node.outputs[port] : kNothing;
}

}  // namespace

NodeContext::NodeContext(Scope& owner, NodeId nodeId, std::vector<ValueId> inputs)
    : scope(owner),
      graph(owner.graph()),
      id(nodeId),
      node(graph.node(nodeId)),
      builder(owner.builder()),
      inputs_(std::move(inputs)) {}

ValueId NodeContext::input(size_t index) const {
  if (!hasInput(index)) fail("its input {} is missing", index);
  return inputs_[index];
}

std::vector<ValueId> NodeContext::inputs(size_t first, std::optional<size_t> count) const {
  std::vector<ValueId> values;
  for (size_t i = first; i < (count ? first + *count : inputs_.size()); ++i) values.push_back(input(i));
  return values;
}

Tensor NodeContext::constantInput(size_t index) const {
  const Fact fact = builder.fact(input(index));
  if (!fact.constant) fail("its input {} must be constant", index);
  return fact.constant.tensor();
}

Shape NodeContext::inputShape(size_t index) const {
  const Fact fact = builder.fact(input(index));
  if (!fact.shape) fail("the shape of its input {} must be known before the model runs", index);
  return *fact.shape;
}

const DeclaredTensor& NodeContext::declaredInput(size_t index) const {
  input(index);
  return declaredAt(graph.node(node.inputs[index].node), node.inputs[index].port);
}

const DeclaredTensor& NodeContext::declaredOutput(size_t port) const { return declaredAt(node, port); }

ValueId NodeContext::scalar(double value, DType dtype) {
  return builder.constant(Tensor::scalar(value).converted(dtype == DType::Unknown ? DType::Float32 : dtype));
}

ValueId NodeContext::cast(ValueId value, DType to) {
  return dtype(value) == to || to == DType::Unknown ? value : add(ops::Cast(to), {value});
}

ValueId NodeContext::reshape(ValueId value, const Shape& shape) { return add(ops::Reshape(), {value, ints(shape)}); }

ValueId NodeContext::transpose(ValueId value, const std::vector<int64_t>& order) {
  return add(ops::Transpose(), {value, ints(order)});
}

}  // namespace opscope::lowering
