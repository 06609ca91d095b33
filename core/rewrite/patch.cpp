#include "core/rewrite/patch.hpp"

#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

void visit(const Graph& graph, NodeId id, std::vector<bool>& isSeen, std::vector<NodeId>& order) {
  if (isSeen[id]) return;
  isSeen[id] = true;
  for (const TensorRef input : graph.node(id).inputs) visit(graph, input.node, isSeen, order);
  order.push_back(id);
}

/// The node that takes the patched one's place, where no node of the fragment can.
Node forwarding(const Node& old, std::vector<TensorRef> results) {
  Node node{.op = results.size() == 1 ? "Identity" : "IdentityN", .inputs = std::move(results)};
  if (const Attribute* type = old.attribute("T"); type != nullptr && node.op == "Identity") node.set(*type);
  return node;
}

}  // namespace

// A fragment is small and has no cycle, so this may recurse.
std::vector<NodeId> nodesBehindOutputs(const Graph& graph, const std::map<NodeId, TensorRef>& stops) {
  std::vector<bool> isSeen(graph.nodes.size());
  for (const auto& entry : stops) isSeen[entry.first] = true;
  std::vector<NodeId> order;
  for (const Endpoint& output : graph.outputs) visit(graph, output.tensor.node, isSeen, order);
  return order;
}

PatchedGraph::PatchedGraph(Graph original) : graph_(std::move(original)), names_(graph_) {}

Change PatchedGraph::apply(const Patch& patch) {
  const Node old = graph_.node(patch.node);
  const std::vector<Endpoint>& outputs = patch.fragment.outputs;
  std::vector<NodeId> order = nodesBehindOutputs(patch.fragment, patch.sources);
  std::map<NodeId, NodeId> placed;
  const auto mapped = [&](TensorRef tensor) {
    const auto source = patch.sources.find(tensor.node);
    return source != patch.sources.end() ? source->second : TensorRef{placed.at(tensor.node), tensor.port};
  };
  const auto copyOf = [&](NodeId id) {
    Node node = patch.fragment.node(id);
    for (TensorRef& input : node.inputs) input = mapped(input);
    node.function = old.function;
    return node;
  };

  Change change{.label = patch.label, .node = old.name, .op = old.op, .newNodes = {old.name}};
  const bool lastTakesItsPlace = outputs.size() == 1 && outputs[0].tensor.port == 0 && !order.empty();
  if (lastTakesItsPlace) order.pop_back();
  for (const NodeId id : order) {
    Node node = copyOf(id);
    node.name = change.newNodes.emplace_back(names_.fresh(old.name + "/" + node.op));
    if (!node.isConstant()) change.newOps.push_back(node.op);
    placed[id] = graph_.add(std::move(node));
  }
  std::vector<TensorRef> results;
  for (size_t port = 0; port < outputs.size() && !lastTakesItsPlace; ++port)
    results.push_back(mapped(outputs[port].tensor));
  Node& replacement = graph_.nodes[patch.node] =
      lastTakesItsPlace ? copyOf(outputs[0].tensor.node) : forwarding(old, results);
  replacement.name = old.name;
  replacement.function = old.function;
  replacement.controlInputs = old.controlInputs;
  if (!replacement.isConstant()) change.newOps.push_back(replacement.op);
  return change;
}

}  // namespace opscope::rewrite
