#include "core/frameworks/onnx/formats/writer_names.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"

namespace opscope::onnx {
namespace {

/// How many outputs a node must have, read or not.
size_t requiredOutputs(const Node& node) {
  const bool isFromFile = std::ranges::any_of(node.outputs, [](const auto& output) { return !output.name.empty(); });
  if (node.op == "TopK") return 2;
  if (node.op == "DynamicQuantizeLinear") return 3;
  if (node.op == "Split") return std::max({node.outputs.size(), node.intsOr("split").size(), size_t{1}});
  return isFromFile ? 0 : std::max(node.outputs.size(), size_t{1});
}

}  // namespace

bool WrittenNames::isTaken(const std::string& name) const {
  return name.empty() || taken_.contains(name) || (outer_ != nullptr && outer_->isTaken(name));
}

std::string WrittenNames::fresh(const std::string& wanted) {
  std::string name = wanted;
  while (isTaken(name)) name = fmt::format("{}_{}", wanted, ++lastNumbers_[wanted]);
  taken_.insert(name);
  return name;
}

const std::string& WrittenNames::claim(TensorRef tensor, const std::string& wanted) {
  const auto [entry, isNew] = names_.try_emplace(tensor);
  if (isNew) entry->second = fresh(wanted);
  return entry->second;
}

const DeclaredTensor& declaredAt(const Graph& graph, TensorRef tensor) {
  static const DeclaredTensor kNothing;
  const std::vector<DeclaredTensor>& outputs = graph.node(tensor.node).outputs;
  return tensor.port < std::ssize(outputs) ? outputs[tensor.port] : kNothing;
}

std::string wantedName(const Graph& graph, TensorRef tensor) {
  if (const std::string& own = declaredAt(graph, tensor).name; !own.empty()) return own;
  const std::string& node = graph.node(tensor.node).name;
  return tensor.port == 0 ? node : fmt::format("{}:{}", node, tensor.port);
}

std::vector<std::vector<bool>> outputsToName(const Graph& graph) {
  std::vector<std::vector<bool>> isNamed(graph.nodes.size());
  const auto mark = [&](TensorRef tensor) {
    if (!tensor) return;
    std::vector<bool>& ports = isNamed[tensor.node];
    ports.resize(std::max<size_t>(ports.size(), tensor.port + 1));
    ports[tensor.port] = true;
  };
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    for (const DeclaredTensor& output : node.outputs) isNamed[id].push_back(!output.name.empty());
  }
  for (const Node& node : graph.nodes) std::ranges::for_each(node.inputs, mark);
  for (const Function& function : graph.functions) std::ranges::for_each(function.results, mark);
  for (const Endpoint& output : graph.outputs) mark(output.tensor);
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.node(id);
    const size_t count = std::max(requiredOutputs(node), node.op == "Split" ? isNamed[id].size() : 0);
    for (size_t port = 0; port < count; ++port) mark({id, static_cast<int32_t>(port)});
  }
  return isNamed;
}

}  // namespace opscope::onnx
