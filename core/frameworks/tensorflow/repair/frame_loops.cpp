#include "core/frameworks/tensorflow/repair/frame_loops.hpp"

#include <algorithm>

#include "core/frameworks/tensorflow/lowering/frames.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::rewrite {
namespace {

using lowering::LoopFrame;

void becomeIdentity(Node& node, TensorRef input) {
  node.op = "Identity";
  node.inputs = {input};
  node.unparsed.clear();
  node.attributes = {Attribute::ofType("T", node.typeOr("T", DType::Bool))};
}

/// Moves one loop's condition and body into functions.
class FrameLifter {
 public:
  FrameLifter(Graph& graph, NodeNames& names, const LoopFrame& frame) : graph_(graph), names_(names), frame_(frame) {
    for (size_t slot = 0; slot < frame.enters.size(); ++slot) slots_[frame.enters[slot]] = slot;
    for (size_t slot = 0; slot < frame.variables.size(); ++slot) {
      slots_[frame.variables[slot].merge] = slot;
      for (const NodeId id : frame.variables[slot].switches) slots_[id] = slot;
      nexts_.push_back(frame.variables[slot].next);
    }
  }

  /// Nothing where the loop holds another, or reads what lies outside it.
  std::optional<Change> lift() {
    const std::optional<std::set<NodeId>> condition = membersBehind({frame_.condition});
    const std::optional<std::set<NodeId>> body = membersBehind(nexts_);
    if (!condition || !body) return std::nullopt;
    const Node anchor = graph_.node(frame_.condition);
    Node loop{.name = names_.fresh(anchor.name + "/While"), .op = "While", .function = anchor.function};
    loop.set(Attribute::ofFunction("cond", addFunction(loop.name + "/cond", *condition, {frame_.condition}, false)));
    loop.set(Attribute::ofFunction("body", addFunction(loop.name + "/body", *body, nexts_, true)));
    Attribute types{.name = "T", .kind = Attribute::Kind::Type, .isList = true};
    for (const NodeId enter : frame_.enters) {
      types.ints.push_back(static_cast<int64_t>(typeOf(enter)));
      loop.inputs.push_back({enter});
      becomeIdentity(graph_.nodes[enter], graph_.node(enter).inputs[0]);
    }
    loop.set(std::move(types));
    Change change{"Loop of Enter and Exit written as a While", anchor.name, anchor.op, {loop.name}};
    const NodeId id = graph_.add(std::move(loop));
    for (const auto& [exit, slot] : frame_.variableOfExit) {
      becomeIdentity(graph_.nodes[exit], {id, static_cast<int32_t>(slot)});
      std::erase_if(graph_.nodes[exit].controlInputs, [&](NodeId awaited) { return isPivot(awaited); });
    }
    return change;
  }

 private:
  DType typeOf(NodeId id) const { return graph_.node(id).typeOr("T", DType::Float32); }

  /// Waiting for it only says that a node lies in this loop.
  bool isPivot(NodeId id) const {
    const Node& node = graph_.node(id);
    return slots_.contains(id) ||
           (node.op == "Identity" && !node.inputs.empty() && slots_.contains(node.inputs[0].node));
  }

  std::optional<std::set<NodeId>> membersBehind(std::vector<NodeId> open) const {
    std::set<NodeId> members;
    while (!open.empty()) {
      const NodeId id = open.back();
      open.pop_back();
      if (id == kNoNode) return std::nullopt;
      if (slots_.contains(id) || !members.insert(id).second) continue;
      const Node& node = graph_.node(id);
      if (node.op == "Enter" || node.op == "Exit" || node.isPlaceholder()) return std::nullopt;
      for (const TensorRef input : node.inputs) open.push_back(input.node);
      std::ranges::copy_if(node.controlInputs, std::back_inserter(open), [&](NodeId other) { return !isPivot(other); });
    }
    return members;
  }

  /// `ends` give the results. A body also hands back the tensors that the loop only reads.
  std::string addFunction(std::string name, const std::set<NodeId>& members, const std::vector<NodeId>& ends,
                          bool isBody) {
    std::ranges::replace(name, '/', '_');
    while (graph_.function(name) != nullptr) name += '_';
    Function function{.name = name};
    const auto add = [&](Node node) {
      node.function = static_cast<int32_t>(graph_.functions.size());
      return graph_.add(std::move(node));
    };
    for (const NodeId enter : frame_.enters)
      function.arguments.push_back(add(makePlaceholder(names_.fresh("variable"), typeOf(enter), std::nullopt)));
    std::map<NodeId, NodeId> copies;
    for (const NodeId member : members) copies[member] = add(graph_.node(member));
    for (const auto& entry : copies) rewire(graph_.nodes[entry.second], function, copies);
    for (const NodeId end : ends) {
      Node& result = graph_.nodes[copies.at(end)];
      becomeIdentity(result, result.inputs[0]);
      function.results.push_back({copies.at(end)});
    }
    for (size_t slot = ends.size(); isBody && slot < frame_.enters.size(); ++slot)
      function.results.push_back({function.arguments[slot]});
    for (size_t port = 0; port < function.results.size(); ++port)
      function.resultNames.push_back(fmt::format("result_{}", port));
    graph_.functions.push_back(std::move(function));
    return name;
  }

  void rewire(Node& copy, const Function& function, const std::map<NodeId, NodeId>& copies) const {
    for (TensorRef& input : copy.inputs) {
      const auto slot = slots_.find(input.node);
      input = slot != slots_.end() ? TensorRef{function.arguments[slot->second]}
                                   : TensorRef{copies.at(input.node), input.port};
    }
    std::erase_if(copy.controlInputs, [&](NodeId awaited) { return isPivot(awaited); });
    for (NodeId& awaited : copy.controlInputs) awaited = copies.at(awaited);
  }

  Graph& graph_;
  NodeNames& names_;
  const LoopFrame& frame_;
  std::map<NodeId, size_t> slots_;  ///< the nodes that stand for a variable: its Enter, Merge and Switches
  std::vector<NodeId> nexts_;
};

/// Lifts the loops that hold no other. Gives whether there were any.
bool liftInnermost(Rewritten& result) {
  const lowering::Frames frames(result.graph);
  NodeNames names(result.graph);
  const size_t earlier = result.changes.size();
  std::set<const LoopFrame*> seen{nullptr};
  // Lifting adds nodes, among which the frames are not known.
  const auto count = static_cast<NodeId>(result.graph.nodes.size());
  for (NodeId id = 0; id < count; ++id) {
    const LoopFrame* frame = frames.endingAt(id);
    if (!seen.insert(frame).second) continue;
    if (std::optional<Change> change = FrameLifter(result.graph, names, *frame).lift())
      result.changes.push_back(std::move(*change));
  }
  if (result.changes.size() == earlier) return false;
  result.graph = pruned(result.graph);
  return true;
}

}  // namespace

bool readsOnlyInvariants(const Graph& graph, const Node& node) {
  bool readsAny = false;
  const auto isInvariant = [&](NodeId id) {
    if (id == kNoNode) return true;
    const Node& source = graph.node(id);
    const bool isPassedIn = source.op == "Enter" && source.boolOr("is_constant", false);
    readsAny = readsAny || isPassedIn;
    return isPassedIn || source.isConstant();
  };
  return !node.isConstant() && std::ranges::all_of(node.inputs, isInvariant, &TensorRef::node) &&
         std::ranges::all_of(node.controlInputs, isInvariant) && readsAny;
}

Rewritten withFramesAsFunctions(const Graph& graph) {
  Rewritten result{graph};
  int64_t depth = 0;
  while (depth < limits().nesting && liftInnermost(result)) ++depth;
  return result;
}

}  // namespace opscope::rewrite
