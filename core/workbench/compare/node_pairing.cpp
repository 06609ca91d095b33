#include "core/workbench/compare/node_pairing.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "core/workbench/compare/weight_difference.hpp"

namespace opscope {
namespace {

struct Use {
  NodeId reader = kNoNode;
  int32_t operand = 0;
};

std::vector<std::vector<Use>> usesOf(const Graph& graph) {
  std::vector<std::vector<Use>> uses(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const std::vector<TensorRef>& inputs = graph.node(id).inputs;
    for (int32_t operand = 0; operand < std::ssize(inputs); ++operand) {
      if (inputs[operand]) uses[inputs[operand].node].push_back({id, operand});
    }
  }
  return uses;
}

std::string fullName(const Graph& graph, const Node& node) {
  const bool isInFunction = node.function >= 0 && node.function < std::ssize(graph.functions);
  return isInFunction ? graph.functions[node.function].name + '\n' + node.name : node.name;
}

class Pairer {
 public:
  Pairer(const Graph& first, const Graph& second)
      : graphs_{&first, &second},
        uses_{usesOf(first), usesOf(second)},
        partners_{std::vector(first.nodes.size(), kNoNode), std::vector(second.nodes.size(), kNoNode)} {}

  NodePairing run() {
    // Numbered names pass from node to node between exports, above all among constants. So a name alone counts for
    // less than a place.
    pairByName([](const Node& a, const Node& b) { return a.op == b.op && isIdentical(a.value, b.value); });
    spread();
    pairEndpoints(graphs_[0]->inputs, graphs_[1]->inputs);
    pairEndpoints(graphs_[0]->outputs, graphs_[1]->outputs);
    spread();
    pairByName([](const Node&, const Node&) { return true; });
    spread();
    // Readers that look alike are paired in the files' order, and only once nothing surer is left.
    size_t next = 0;
    while (next < paired_.size()) {
      for (const Candidates& alike : readersLeft(paired_[next++])) {
        for (size_t i = 0; i < std::min(alike[0].size(), alike[1].size()); ++i) pairIfAlike(alike[0][i], alike[1][i]);
      }
      spread();
    }
    return {std::move(partners_[0]), std::move(partners_[1])};
  }

 private:
  using Candidates = std::array<std::vector<NodeId>, 2>;

  void pair(NodeId first, NodeId second) {
    partners_[0][first] = second;
    partners_[1][second] = first;
    paired_.push_back(first);
  }

  void pairIfAlike(NodeId first, NodeId second) {
    if (first == kNoNode || second == kNoNode || partners_[0][first] != kNoNode || partners_[1][second] != kNoNode)
      return;
    if (graphs_[0]->node(first).op == graphs_[1]->node(second).op) pair(first, second);
  }

  /// TFLite allows one name many times. Those are paired in order.
  void pairByName(bool (*qualifies)(const Node&, const Node&)) {
    std::unordered_map<std::string, std::vector<NodeId>> named;
    for (NodeId id = std::ssize(graphs_[1]->nodes) - 1; id >= 0; --id) {
      if (partners_[1][id] == kNoNode) named[fullName(*graphs_[1], graphs_[1]->node(id))].push_back(id);
    }
    for (NodeId id = 0; id < std::ssize(graphs_[0]->nodes); ++id) {
      if (partners_[0][id] != kNoNode) continue;
      const Node& node = graphs_[0]->node(id);
      const auto found = named.find(fullName(*graphs_[0], node));
      if (found == named.end() || found->second.empty()) continue;
      if (qualifies(node, graphs_[1]->node(found->second.back()))) pair(id, found->second.back());
      found->second.pop_back();
    }
  }

  void pairEndpoints(const std::vector<Endpoint>& first, const std::vector<Endpoint>& second) {
    for (size_t i = 0; i < std::min(first.size(), second.size()); ++i)
      pairIfAlike(first[i].tensor.node, second[i].tensor.node);
  }

  /// The unpaired readers of a pair, grouped by their op and by how they read it.
  std::vector<Candidates> readersLeft(NodeId first) const {
    std::map<std::tuple<std::string_view, int32_t, int32_t>, Candidates> groups;
    for (const size_t side : {0, 1}) {
      for (const Use use : uses_[side][side == 0 ? first : partners_[0][first]]) {
        if (partners_[side][use.reader] != kNoNode) continue;
        const Node& reader = graphs_[side]->node(use.reader);
        groups[{reader.op, use.operand, reader.inputs[use.operand].port}][side].push_back(use.reader);
      }
    }
    std::vector<Candidates> found;
    found.reserve(groups.size());
    for (auto& group : groups) found.push_back(std::move(group.second));
    return found;
  }

  /// A call leads to its function's results, from which the body is paired.
  void pairCallees(const Node& first, const Node& second) {
    for (const Attribute& attribute : first.attributes) {
      if (attribute.kind != Attribute::Kind::Function || attribute.strings.empty()) continue;
      const Function* before = graphs_[0]->function(attribute.strings.front());
      const Attribute* other = second.attribute(attribute.name);
      const Function* after = other && !other->strings.empty() ? graphs_[1]->function(other->strings.front()) : nullptr;
      for (size_t i = 0; before && after && i < std::min(before->results.size(), after->results.size()); ++i)
        pairIfAlike(before->results[i].node, after->results[i].node);
    }
  }

  /// Pairs the neighbours of each new pair, where there is only one way to.
  void spread() {
    while (spreadFrom_ < paired_.size()) {
      const NodeId id = paired_[spreadFrom_++];
      const Node& first = graphs_[0]->node(id);
      const Node& second = graphs_[1]->node(partners_[0][id]);
      for (size_t i = 0; i < std::min(first.inputs.size(), second.inputs.size()); ++i)
        pairIfAlike(first.inputs[i].node, second.inputs[i].node);
      for (const Candidates& alike : readersLeft(id)) {
        if (alike[0].size() == 1 && alike[1].size() == 1) pairIfAlike(alike[0][0], alike[1][0]);
      }
      pairCallees(first, second);
    }
  }

  std::array<const Graph*, 2> graphs_;
  std::array<std::vector<std::vector<Use>>, 2> uses_;
  std::array<std::vector<NodeId>, 2> partners_;
  std::vector<NodeId> paired_;  // the first graph's nodes, in the order in which they found a partner
  size_t spreadFrom_ = 0;
};

}  // namespace

NodePairing pairNodes(const Graph& first, const Graph& second) { return Pairer(first, second).run(); }

}  // namespace opscope
