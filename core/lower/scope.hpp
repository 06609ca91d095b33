#pragma once

#include <map>
#include <unordered_map>

#include "core/lower/lower.hpp"
#include "core/lower/node_context.hpp"

namespace opscope::lowering {

/// Lowers the nodes of one graph or function body into a builder, as they are needed.
class Scope {
 public:
  /// Facts and problems go to `report`.
  Scope(const Graph& graph, ProgramBuilder& builder, Lowered& report)
      : graph_(graph), builder_(builder), report_(report) {}

  const Graph& graph() const { return graph_; }
  ProgramBuilder& builder() { return builder_; }

  /// Gives a tensor its value, so that whatever feeds it is not lowered.
  void bind(TensorRef tensor, ValueId value);
  ValueId valueOf(TensorRef tensor);

 private:
  struct NodeState {
    bool isDone = false;
    bool isSpoiled = false;  ///< it, or something that feeds it, could not be lowered
    Values outputs;
  };

  void lowerWithInputs(NodeId root);
  void lowerNode(NodeId id);
  Values applyRule(NodeId id, std::vector<ValueId> inputs);
  ValueId loweredValue(TensorRef tensor);
  void reportCycle(const std::vector<std::pair<NodeId, size_t>>& path, NodeId repeated);
  void record(TensorRef tensor, ValueId value);

  const Graph& graph_;
  ProgramBuilder& builder_;
  Lowered& report_;
  std::map<TensorRef, ValueId> bound_;
  std::unordered_map<NodeId, NodeState> states_;
};

const RuleTable& rulesOf(Dialect dialect);

}  // namespace opscope::lowering
