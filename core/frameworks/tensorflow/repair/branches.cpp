#include "core/frameworks/tensorflow/repair/branches.hpp"

#include <algorithm>

#include "core/frameworks/tensorflow/repair/freeze.hpp"
#include "core/frameworks/tensorflow/repair/list_items.hpp"
#include "core/rewrite/callers.hpp"
#include "core/rewrite/surgery.hpp"

namespace opscope::rewrite {
namespace {

bool isSwitch(const Node& node) { return (node.op == "Switch" || node.op == "RefSwitch") && node.inputs.size() == 2; }
bool isMerge(const Node& node) { return node.op == "Merge" || node.op == "RefMerge"; }

/// The value of a node's input, where that is one constant number.
std::optional<double> decidedValue(const Subject& known, NodeId id, size_t slot) {
  const Node& node = known.graph->node(id);
  if (!known.isNeeded[id] || slot >= node.inputs.size()) return std::nullopt;
  const Fact& fact = known.factOf(node.inputs[slot]);
  if (!fact.constant || fact.shape != Shape{} || elementSize(fact.dtype) == 0) return std::nullopt;
  return fact.constant.tensor().numberAt(0);
}

Change foldingOf(const Node& node) {
  return {node.op + " folded, since its condition never changes", node.name, node.op, {node.name}};
}

/// The function that an If or a Case always calls.
std::optional<std::string> chosenFunction(const Subject& known, NodeId id) {
  const Node& node = known.graph->node(id);
  const bool isIf = isBranch(node);
  const std::vector<std::string> cases =
      node.op.ends_with("Case") ? node.strings("branches") : std::vector<std::string>{};
  const std::optional<double> value = isIf || !cases.empty() ? decidedValue(known, id, 0) : std::nullopt;
  if (!value) return std::nullopt;
  if (isIf) return node.stringOr(*value != 0 ? "then_branch" : "else_branch", "");
  return *value >= 0 && *value < static_cast<double>(cases.size()) ? cases[static_cast<size_t>(*value)] : cases.back();
}

void callChosenFunctions(const Subject& known, Rewritten& result) {
  for (NodeId id = 0; id < std::ssize(known.graph->nodes); ++id) {
    const std::optional<std::string> function = chosenFunction(known, id);
    if (!function || known.graph->function(*function) == nullptr) continue;
    Node& node = result.graph.nodes[id];
    result.changes.push_back(foldingOf(node));
    node.op = "PartitionedCall";
    node.inputs.erase(node.inputs.begin());
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name != "Tout"; });
    node.set(Attribute::ofFunction("f", *function));
  }
}

/// TensorFlow 1's conditions. All that reads the side of a Switch that is not taken is dead, up to a Merge.
class SwitchFolder {
 public:
  SwitchFolder(const Subject& known, Rewritten& result)
      : old_(*known.graph), graph_(result.graph), changes_(result.changes), names_(old_), isDead_(old_.nodes.size()) {
    for (NodeId id = 0; id < std::ssize(old_.nodes); ++id) {
      const std::optional<double> value = isSwitch(old_.node(id)) ? decidedValue(known, id, 1) : std::nullopt;
      if (value && old_.node(old_.node(id).inputs[1].node).op != "LoopCond") takenPorts_[id] = *value != 0 ? 1 : 0;
    }
  }

  void run() {
    if (takenPorts_.empty()) return;
    markDead();
    for (NodeId id = 0; id < std::ssize(old_.nodes); ++id) {
      if (isDead_[id]) continue;
      if (isMerge(old_.node(id))) dropDeadInputs(id);
      if (!takenPorts_.contains(id)) continue;
      changes_.push_back(foldingOf(old_.node(id)));
      becomeIdentity(id, old_.node(id).inputs[0]);
    }
    for (NodeId id = 0; id < std::ssize(old_.nodes); ++id) {
      if (isDead_[id]) continue;
      for (TensorRef& input : graph_.nodes[id].inputs) input = moved(input);
    }
    for (Function& function : graph_.functions) {
      for (TensorRef& result : function.results) result = moved(result);
    }
    for (Endpoint& output : graph_.outputs) moveOutput(output);
    for (Node& node : graph_.nodes) stopAwaitingPivots(node);
  }

 private:
  bool isDead(TensorRef tensor) const {
    const auto taken = takenPorts_.find(tensor.node);
    return tensor && (isDead_[tensor.node] || (taken != takenPorts_.end() && taken->second != tensor.port));
  }

  bool diesWithItsInputs(const Node& node) const {
    if (isMerge(node)) {
      return std::ranges::all_of(
          node.inputs, [&](TensorRef input) { return isDead(input) || old_.node(input.node).op == "NextIteration"; });
    }
    return std::ranges::any_of(node.inputs, [&](TensorRef input) { return isDead(input); }) ||
           std::ranges::any_of(node.controlInputs, [&](NodeId awaited) { return isDead_[awaited]; });
  }

  void markDead() {
    std::vector<std::vector<NodeId>> readers(old_.nodes.size());
    for (NodeId id = 0; id < std::ssize(old_.nodes); ++id) {
      for (const TensorRef input : old_.node(id).inputs) {
        if (input) readers[input.node].push_back(id);
      }
      for (const NodeId awaited : old_.node(id).controlInputs) readers[awaited].push_back(id);
    }
    std::vector<NodeId> open;
    for (const auto& entry : takenPorts_) std::ranges::copy(readers[entry.first], std::back_inserter(open));
    while (!open.empty()) {
      const NodeId id = open.back();
      open.pop_back();
      if (isDead_[id] || !diesWithItsInputs(old_.node(id))) continue;
      isDead_[id] = true;
      std::ranges::copy(readers[id], std::back_inserter(open));
    }
  }

  void becomeIdentity(NodeId id, TensorRef input) {
    Node& node = graph_.nodes[id];
    node.op = "Identity";
    node.inputs = {input};
    node.unparsed.clear();
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name != "T"; });
  }

  void dropDeadInputs(NodeId id) {
    const Node& old = old_.node(id);
    Node& merge = graph_.nodes[id];
    std::erase_if(merge.controlInputs, [&](NodeId awaited) { return isDead_[awaited]; });
    if (std::erase_if(merge.inputs, [&](TensorRef input) { return isDead(input); }) == 0) return;
    merge.set(Attribute::ofInt("N", std::ssize(merge.inputs)));
    if (merge.inputs.size() != 1) return;
    const TensorRef live = merge.inputs[0];
    becomeIdentity(id, live);
    const auto position = static_cast<int32_t>(std::ranges::find(old.inputs, live) - old.inputs.begin());
    Node index = makeConstant(names_.fresh(old.name + "/index"), Tensor::scalar(position));
    index.function = old.function;
    index.controlInputs = {id};
    indices_[id] = graph_.add(std::move(index));
  }

  TensorRef moved(TensorRef tensor) const {
    if (isDead(tensor)) {
      fail("'{}' lies on a branch that is never taken. Name other outputs with --output, or pin another value",
           tensorName(old_, tensor));
    }
    if (takenPorts_.contains(tensor.node)) return {tensor.node};
    return tensor.port == 1 && indices_.contains(tensor.node) ? TensorRef{indices_.at(tensor.node)} : tensor;
  }

  void moveOutput(Endpoint& output) const {
    const TensorRef tensor = moved(output.tensor);
    if (tensor != output.tensor && output.key.empty()) output.key = tensorName(old_, output.tensor);
    output.tensor = tensor;
  }

  /// A node without operands is held on its side by waiting for a pivot: an Identity of the Switch. Where that Switch
  /// has gone, it waits for the pivot of the condition or loop around it, if there is one.
  void stopAwaitingPivots(Node& node) const {
    for (NodeId& awaited : node.controlInputs) {
      const Node& pivot = graph_.node(awaited);
      if (pivot.op == "Identity" && !pivot.inputs.empty() && takenPorts_.contains(pivot.inputs[0].node))
        awaited = outerPivot(awaited);
    }
    std::erase(node.controlInputs, kNoNode);
  }

  NodeId outerPivot(NodeId id) const {
    for (size_t hops = 0; hops < graph_.nodes.size(); ++hops) {
      const Node& node = graph_.node(id);
      if (node.isConstant() && node.controlInputs.empty()) return kNoNode;
      if (node.op != "Identity" || node.inputs.empty() || !node.controlInputs.empty()) break;
      if (isSwitch(graph_.node(node.inputs[0].node))) break;
      id = node.inputs[0].node;
    }
    return id;
  }

  const Graph& old_;
  Graph& graph_;
  std::vector<Change>& changes_;
  NodeNames names_;
  std::vector<bool> isDead_;
  std::map<NodeId, int32_t> takenPorts_;  ///< by Switch
  std::map<NodeId, NodeId> indices_;      ///< by Merge: the constant that stands for its second output
};

}  // namespace

Rewritten withoutDecidedBranches(const Graph& graph, const Evaluator& evaluator) {
  // Analysis looks through a decided branch, so one pass finds those inside it too.
  const auto inlined = std::make_shared<const Graph>(withOwnFunctions(pruned(inlineCalls(pruned(graph)))));
  const Knowledge known(inlined, {}, evaluator);
  Rewritten result{*inlined};
  callChosenFunctions(known.certain, result);
  SwitchFolder(known.certain, result).run();
  if (result.changes.empty()) return {graph};
  result.graph = inlineCalls(pruned(result.graph));
  return result;
}

}  // namespace opscope::rewrite
