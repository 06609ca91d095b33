#include "core/rewrite/patch.hpp"

#include <algorithm>
#include <utility>

#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

/// The node that takes the patched one's place, where no node of the fragment can.
Node forwarding(const Node& old, std::vector<TensorRef> results) {
  Node node{.op = results.size() == 1 ? "Identity" : "IdentityN", .inputs = std::move(results)};
  if (const Attribute* type = old.attribute("T"); type != nullptr && node.op == "Identity") node.set(*type);
  return node;
}

}  // namespace

std::vector<NodeId> nodesBehindOutputs(const Graph& graph, const std::map<NodeId, TensorRef>& stops) {
  std::vector<bool> isSeen(graph.nodes.size());
  for (const auto& entry : stops) isSeen[entry.first] = true;
  std::vector<NodeId> order;
  std::vector<std::pair<NodeId, size_t>> path;  // each with the next of its inputs
  const auto enter = [&](TensorRef tensor) {
    if (!tensor || isSeen[tensor.node]) return;
    isSeen[tensor.node] = true;
    path.emplace_back(tensor.node, 0);
  };
  for (const Endpoint& output : graph.outputs) {
    for (enter(output.tensor); !path.empty();) {
      const std::vector<TensorRef>& inputs = graph.node(path.back().first).inputs;
      if (path.back().second < inputs.size()) {
        enter(inputs[path.back().second++]);
      } else {
        order.push_back(path.back().first);
        path.pop_back();
      }
    }
  }
  return order;
}

PatchedGraph::PatchedGraph(Graph original) : graph_(std::move(original)), names_(graph_) {
  std::set<std::string_view> taken;
  for (const Node& node : graph_.nodes) {
    for (const DeclaredTensor& output : node.outputs) {
      if (taken.insert(output.name).second) tensorNames_.fresh(output.name);
    }
  }
}

void PatchedGraph::nameOutputs(Node& node) {
  for (DeclaredTensor& output : node.outputs) {
    if (!output.name.empty()) output.name = tensorNames_.fresh(node.name);
  }
}

/// The results become the node's tensors, and the node of the first gets its name. Nothing reads the node after that.
void PatchedGraph::handOver(NodeId id, const std::vector<int32_t>& ports, const std::vector<TensorRef>& results) {
  Node& old = graph_.nodes[id];
  for (size_t i = 0; i < ports.size(); ++i) {
    Node& maker = graph_.nodes[results[i].node];
    DeclaredTensor& declared = maker.outputs.at(results[i].port);
    DeclaredTensor& kept = old.outputs.at(ports[i]);
    if (!maker.isConstant()) declared = kept;
    declared.name = std::exchange(kept.name, {});
    moved_[{id, ports[i]}] = results[i];
  }
  std::swap(old.name, graph_.nodes[results.at(0).node].name);
}

Graph PatchedGraph::take() {
  const auto follow = [&](TensorRef& tensor) {
    if (const auto found = moved_.find(tensor); found != moved_.end()) tensor = found->second;
  };
  for (Node& node : graph_.nodes) std::ranges::for_each(node.inputs, follow);
  for (Function& function : graph_.functions) std::ranges::for_each(function.results, follow);
  for (Endpoint& output : graph_.outputs) follow(output.tensor);
  return std::move(graph_);
}

Change PatchedGraph::apply(const Patch& patch) {
  const Node old = graph_.node(patch.node);
  const std::vector<Endpoint>& outputs = patch.fragment.outputs;
  std::vector<NodeId> order = nodesBehindOutputs(patch.fragment, patch.sources);
  std::map<NodeId, NodeId> placed;
  const auto mapped = [&](TensorRef tensor) {
    if (!tensor) return tensor;
    if (const auto source = patch.sources.find(tensor.node); source != patch.sources.end()) return source->second;
    if (!placed.contains(tensor.node)) fail("'{}' holds a cycle that is no loop. Export the model again", old.name);
    return TensorRef{placed.at(tensor.node), tensor.port};
  };
  const auto copyOf = [&](NodeId id) {
    Node node = patch.fragment.node(id);
    for (TensorRef& input : node.inputs) input = mapped(input);
    node.function = old.function;
    return node;
  };

  Change change{.label = patch.label, .node = old.name, .op = old.op, .newNodes = {old.name}};
  const bool lastTakesItsPlace =
      patch.ports.empty() && outputs.size() == 1 && outputs[0].tensor.port == 0 && !order.empty();
  if (lastTakesItsPlace) order.pop_back();
  for (const NodeId id : order) {
    Node node = copyOf(id);
    node.name = change.newNodes.emplace_back(names_.fresh(old.name + "/" + (patch.keepsNames ? node.name : node.op)));
    nameOutputs(node);
    if (!node.isConstant()) change.newOps.push_back(node.op);
    placed[id] = graph_.add(std::move(node));
  }
  std::vector<TensorRef> results;
  for (size_t port = 0; port < outputs.size() && !lastTakesItsPlace; ++port)
    results.push_back(mapped(outputs[port].tensor));
  if (!patch.ports.empty()) {
    handOver(patch.node, patch.ports, results);
    std::erase(change.newNodes, graph_.node(patch.node).name);
    return change;
  }
  Node& replacement = graph_.nodes[patch.node] =
      lastTakesItsPlace ? copyOf(outputs[0].tensor.node) : forwarding(old, results);
  replacement.name = old.name;
  replacement.function = old.function;
  replacement.controlInputs = old.controlInputs;
  if (!replacement.isConstant()) change.newOps.push_back(replacement.op);
  return change;
}

}  // namespace opscope::rewrite
