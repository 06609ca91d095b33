#include "core/frameworks/onnx/repair/sketch.hpp"

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/formulas.hpp"

namespace opscope::onnx::repair {
namespace {

/// An output needs some name, lest it count as omitted. It gets its real one when the patch is applied.
DeclaredTensor newOutput() { return {.name = "new"}; }

const DeclaredTensor& declarationOf(const Graph& graph, TensorRef tensor) {
  static const DeclaredTensor kNothing;
  const std::vector<DeclaredTensor>& outputs = graph.node(tensor.node).outputs;
  return tensor.port < std::ssize(outputs) ? outputs[tensor.port] : kNothing;
}

/// Files declare few inner tensors, so this looks back through the nodes that hand a type on.
bool isStandIn(const Graph& graph, TensorRef tensor) {
  constexpr int kLongestChain = 16;
  for (int hops = 0; tensor && hops < kLongestChain; ++hops) {
    const Node& node = graph.node(tensor.node);
    if (!declarationOf(graph, tensor).exactType.empty() || node.op == "Optional") return true;
    const bool endsIt = node.op == "DequantizeLinear" || node.op == "Shape" || node.op == "Size" ||
                        node.op.starts_with("Cast") || node.op.starts_with("Optional") ||
                        node.op.find("Sequence") != std::string::npos || !domainOf(node.op).empty();
    if (endsIt || node.inputs.empty()) break;
    tensor = node.inputs[0];
  }
  return false;
}

}  // namespace

Sketch::Sketch(const Knowledge& known, NodeId id)
    : knowledge(known), node(known.graph().node(id)), opSet(opSetOf(known.graph(), "")), patch_{.node = id} {
  patch_.fragment.dialect = known.graph().dialect;
  patch_.fragment.fileType = known.graph().fileType;
  patch_.fragment.producerVersion = known.graph().producerVersion;
  patch_.fragment.opSets = known.graph().opSets;
}

Expr Sketch::input(size_t index) {
  if (!has(index)) fail("its input {} is missing", index);
  const Expr stored = use(node.inputs[index]);
  if (stored.dtype == DType::Unknown) fail("the type of its input {} is not known", index);
  return isHalf(stored.dtype) ? cast(stored, DType::Float32) : stored;
}

Exprs Sketch::operands() {
  Exprs all;
  for (const TensorRef tensor : node.inputs) all.push_back(tensor ? use(tensor) : Expr());
  return all;
}

Expr Sketch::use(TensorRef tensor) {
  if (const auto known = used_.find(tensor); known != used_.end()) return known->second;
  const Fact& known = knowledge.certain.factOf(tensor);
  Node source =
      known.constant ? makeConstant("", known.constant.tensor()) : makePlaceholder("", known.dtype, known.knownShape());
  source.outputs[0].name = newOutput().name;
  const Expr stand{this, {add(std::move(source), {})}, known.dtype};
  if (!known.constant) {
    patch_.fragment.inputs.push_back({stand.tensor});
    patch_.likelyInputs.push_back({stand.tensor, known.dtype, knowledge.likely.factOf(tensor).knownShape()});
  }
  patch_.sources[stand.tensor.node] = tensor;
  return used_[tensor] = stand;
}

const Tensor& Sketch::value(size_t index) const {
  if (!fact(index).constant) fail("its input {} is not constant", index);
  return fact(index).constant.tensor();
}

std::optional<int64_t> Sketch::knownRank(size_t index) const {
  if (!has(index)) return std::nullopt;
  const TensorRef tensor = node.inputs[index];
  for (const PartialShape& shape : {fact(index).knownShape(), declarationOf(knowledge.graph(), tensor).shape,
                                    knowledge.likely.factOf(tensor).knownShape()}) {
    if (shape) return std::ssize(*shape);
  }
  return std::nullopt;
}

int64_t Sketch::rank(size_t index) const {
  const std::optional<int64_t> known = knownRank(index);
  if (!known) fail("the rank of its input {} is not known", index);
  return *known;
}

int64_t Sketch::size(size_t index, int64_t axis) const {
  const PartialShape& shape = fact(index).knownShape();
  const int64_t known = shape ? (*shape)[normalizeAxis(axis, shape->size())] : -1;
  if (known < 0) fail("a size of its input {} is not fixed", index);
  return known;
}

bool Sketch::hasStandIn() const {
  return std::ranges::any_of(node.inputs, [&](TensorRef tensor) { return isStandIn(knowledge.graph(), tensor); });
}

NodeId Sketch::add(Node added, const Exprs& operands) {
  added.inputs.clear();
  for (const Expr& operand : operands) added.inputs.push_back(operand.tensor);
  while (!added.inputs.empty() && !added.inputs.back()) added.inputs.pop_back();
  added.name = std::to_string(patch_.fragment.nodes.size());
  added.function = kMainGraph;
  return patch_.fragment.add(std::move(added));
}

Expr Sketch::op(const std::string& name, const Exprs& operands, Attributes attributes) {
  Node added{.op = name, .attributes = std::move(attributes), .outputs = {newOutput()}};
  added.version = static_cast<int32_t>(opSet);
  return {this, {add(std::move(added), operands)}, operands.at(0).dtype};
}

Exprs Sketch::like(Node model, const Exprs& operands) {
  for (DeclaredTensor& output : model.outputs) output = output.name.empty() ? DeclaredTensor() : newOutput();
  const NodeId id = add(std::move(model), operands);
  Exprs results;
  for (int32_t port = 0; port < std::ssize(node.outputs); ++port)
    results.push_back(node.outputs[port].name.empty() ? Expr() : Expr{this, {id, port}, result(port).dtype});
  return results;
}

Expr Sketch::constant(const Tensor& value) {
  Node added = makeConstant("", value);
  added.outputs[0].name = newOutput().name;
  return {this, {add(std::move(added), {})}, value.dtype()};
}

Expr Sketch::number(double value, DType dtype) {
  if (elementSize(dtype) == 0) fail("the type of its numbers is not known");
  return constant(Tensor::scalar(value).converted(dtype));
}

Patch Sketch::finish(std::string label, const Exprs& results) {
  patch_.label = std::move(label);
  patch_.ports = readPortsOf(knowledge.graph(), patch_.node);
  for (const int32_t port : patch_.ports) {
    if (port >= std::ssize(results) || !results[port]) fail("its output {} is read", port);
    // The file's word counts for an op that opscope cannot run. Failing that, floats follow the first input.
    DType dtype = result(port).dtype;
    if (dtype == DType::Unknown && isHalf(fact(0).dtype) && isFloating(results[port].dtype)) dtype = fact(0).dtype;
    patch_.fragment.outputs.push_back({(dtype == DType::Unknown ? results[port] : cast(results[port], dtype)).tensor});
  }
  separateOutputs(patch_, opSet);
  return std::move(patch_);
}

std::vector<int32_t> readPortsOf(const Graph& graph, NodeId id) {
  const std::vector<DeclaredTensor>& outputs = graph.node(id).outputs;
  if (outputs.size() == 1) return {0};
  std::set<int32_t> ports;
  const auto note = [&](TensorRef tensor) {
    if (tensor.node == id && tensor.port < std::ssize(outputs)) ports.insert(tensor.port);
  };
  for (const Node& reader : graph.nodes) std::ranges::for_each(reader.inputs, note);
  for (const Function& function : graph.functions) std::ranges::for_each(function.results, note);
  for (const Endpoint& output : graph.outputs) note(output.tensor);
  for (int32_t port = 0; port < std::ssize(outputs) && ports.empty(); ++port) {
    if (!outputs[port].name.empty()) ports.insert(port);
  }
  if (ports.empty()) fail("it has no output");
  return {ports.begin(), ports.end()};
}

void separateOutputs(Patch& patch, int64_t opSet) {
  std::set<TensorRef> taken;
  for (Endpoint& output : patch.fragment.outputs) {
    if (!patch.sources.contains(output.tensor.node) && taken.insert(output.tensor).second) continue;
    Node copy{.name = "Identity", .op = "Identity", .inputs = {output.tensor}, .outputs = {newOutput()}};
    copy.version = static_cast<int32_t>(opSet);
    output.tensor = {patch.fragment.add(std::move(copy))};
  }
}

}  // namespace opscope::onnx::repair
