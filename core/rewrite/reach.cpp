#include "core/rewrite/reach.hpp"

#include <map>

namespace opscope::rewrite {
namespace {

/// By function: what a call of it needs.
std::map<std::string, std::vector<TensorRef>> rootsOfFunctions(const Graph& graph, Edges edges) {
  std::map<std::string, std::vector<TensorRef>> roots;
  for (const Function& function : graph.functions) {
    std::vector<TensorRef>& tensors = roots[function.name] = function.results;
    for (const NodeId argument : function.arguments) tensors.push_back({argument, 0});
  }
  for (NodeId id = 0; id < std::ssize(graph.nodes) && edges == Edges::All; ++id) {
    const Node& node = graph.node(id);
    if (node.function == kMainGraph) continue;
    // The nodes that a call must wait for are named among the fields that we do not model.
    const Function& function = graph.functions[node.function];
    if (function.unparsed.find(node.name) != std::string::npos) roots[function.name].push_back({id, 0});
  }
  return roots;
}

}  // namespace

std::vector<std::string> functionNamesIn(const Node& node) {
  std::vector<std::string> names{node.op};
  for (const Attribute& attribute : node.attributes) {
    if (attribute.kind == Attribute::Kind::Function)
      names.insert(names.end(), attribute.strings.begin(), attribute.strings.end());
  }
  return names;
}

void markBehind(const Graph& graph, std::vector<TensorRef> tensors, Edges edges, std::vector<bool>& isMarked) {
  auto uncalled = rootsOfFunctions(graph, edges);
  while (!tensors.empty()) {
    const TensorRef tensor = tensors.back();
    tensors.pop_back();
    if (!tensor || isMarked[tensor.node]) continue;
    isMarked[tensor.node] = true;
    const Node& node = graph.node(tensor.node);
    tensors.insert(tensors.end(), node.inputs.begin(), node.inputs.end());
    if (edges == Edges::All) {
      for (const NodeId awaited : node.controlInputs) tensors.push_back({awaited, 0});
    }
    for (const std::string& name : functionNamesIn(node)) {
      if (const auto called = uncalled.extract(name))
        tensors.insert(tensors.end(), called.mapped().begin(), called.mapped().end());
    }
  }
}

std::vector<bool> neededNodes(const Graph& graph, Edges edges) {
  std::vector<TensorRef> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Endpoint& output : graph.outputs) outputs.push_back(output.tensor);
  std::vector<bool> isNeeded(graph.nodes.size());
  markBehind(graph, std::move(outputs), edges, isNeeded);
  return isNeeded;
}

}  // namespace opscope::rewrite
