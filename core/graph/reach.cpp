#include "core/graph/reach.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace opscope {
namespace {

/// By function: what a call of it needs.
std::map<std::string, std::vector<TensorRef>> rootsOfFunctions(const Graph& graph, Edges edges) {
  std::map<std::string, std::vector<TensorRef>> roots;
  for (const Function& function : graph.functions) {
    std::vector<TensorRef>& tensors = roots[function.name];
    tensors.insert(tensors.end(), function.results.begin(), function.results.end());
    for (const NodeId argument : function.arguments) tensors.push_back({argument, 0});
  }
  for (NodeId id = 0; id < std::ssize(graph.nodes) && edges != Edges::Data; ++id) {
    const Node& node = graph.node(id);
    if (node.function == kMainGraph) continue;
    // The nodes that a call must wait for are named among the fields that we do not model.
    const Function& function = graph.functions[node.function];
    if (edges == Edges::WholeFunctions || function.unparsed.find(node.name) != std::string::npos)
      roots[function.name].push_back({id, 0});
  }
  return roots;
}

/// The indices of the functions that the kept nodes call or belong to, in the order of a walk through the calls.
std::vector<int32_t> functionsInCallOrder(const Graph& graph, const std::vector<bool>& isKept) {
  std::vector<NodeId> starts;
  if (!graph.outputs.empty()) starts.push_back(graph.outputs.front().tensor.node);
  std::vector<std::vector<NodeId>> bodies(graph.functions.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (!isKept[id]) continue;
    starts.push_back(id);
    if (graph.node(id).function != kMainGraph) bodies[graph.node(id).function].push_back(id);
  }
  std::multimap<std::string, int32_t> unvisited;
  for (int32_t index = 0; index < std::ssize(graph.functions); ++index)
    unvisited.emplace(graph.functions[index].name, index);
  std::vector<int32_t> order;
  for (std::vector<NodeId> open(starts.rbegin(), starts.rend()); !open.empty();) {
    const Node& node = graph.node(open.back());
    open.pop_back();
    std::vector<std::string> names = functionNamesIn(node);
    if (node.function != kMainGraph) names.push_back(graph.functions[node.function].name);
    for (const std::string& name : names) {
      // A damaged file may have two functions of one name.
      while (const auto called = unvisited.extract(name)) {
        order.push_back(called.mapped());
        open.insert(open.end(), bodies[called.mapped()].rbegin(), bodies[called.mapped()].rend());
      }
    }
  }
  return order;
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
    if (edges != Edges::Data) {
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

std::vector<std::vector<NodeId>> readersOf(const Graph& graph) {
  std::vector<std::vector<NodeId>> readers(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    for (const TensorRef input : graph.node(id).inputs) {
      if (input) readers[input.node].push_back(id);
    }
  }
  return readers;
}

std::vector<bool> reachedFrom(const Graph& graph, std::vector<NodeId> open) {
  const auto readers = readersOf(graph);
  std::vector<bool> isReached(graph.nodes.size());
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    if (isReached[id]) continue;
    isReached[id] = true;
    open.insert(open.end(), readers[id].begin(), readers[id].end());
  }
  return isReached;
}

Graph keepingOnly(Graph graph, const std::vector<bool>& isKept) {
  const std::vector<int32_t> order = functionsInCallOrder(graph, isKept);
  std::vector<Function> functions = std::exchange(graph.functions, {});
  std::map<int32_t, int32_t> newIndices{{kMainGraph, kMainGraph}};
  for (const int32_t index : order) {
    newIndices[index] = static_cast<int32_t>(graph.functions.size());
    graph.functions.push_back(std::move(functions[index]));
  }
  std::vector<Node> nodes = std::exchange(graph.nodes, {});
  std::vector<NodeId> newIds(nodes.size(), kNoNode);
  for (size_t id = 0; id < nodes.size(); ++id) {
    if (isKept[id]) newIds[id] = graph.add(std::move(nodes[id]));
  }
  const auto renumber = [&](NodeId& id) { id = id == kNoNode ? id : newIds[id]; };
  for (Node& node : graph.nodes) {
    node.function = newIndices.at(node.function);
    for (TensorRef& input : node.inputs) renumber(input.node);
    std::ranges::for_each(node.controlInputs, renumber);
  }
  for (Function& function : graph.functions) {
    std::ranges::for_each(function.arguments, renumber);
    for (TensorRef& result : function.results) renumber(result.node);
  }
  for (Endpoint& input : graph.inputs) renumber(input.tensor.node);
  for (Endpoint& output : graph.outputs) renumber(output.tensor.node);
  return graph;
}

}  // namespace opscope
