#pragma once

#include <stop_token>

#include "core/rewrite/patch.hpp"
#include "core/targets/target.hpp"

namespace opscope::rewrite {

/// A new graph, with the same node ids and names as the old and some more. It may hold dead nodes.
struct Rewritten {
  Graph graph;
  std::vector<Change> changes;
};

struct RewriteSettings {
  Evaluator evaluator;
  /// Shapes for inputs that the graph leaves open. They decide what is a fault, but are never built into the result.
  std::vector<LowerInput> likelyInputs;
  std::vector<NodeId> onlyNodes;  ///< none means all
  std::stop_token stop;
};

/// Replaces each node that the graph's outputs need and the target would refuse or get wrong, by nodes against which
/// the target has nothing. A node for which no chain of rules gives that is left as it is.
Rewritten repair(const std::shared_ptr<const Graph>& graph, const Target& target, const RewriteSettings& settings);

/// Replaces the nodes whose results never change by constants.
Rewritten foldConstants(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings);
/// Moves batch norms, old and new, into the weights of the convolutions before them.
Rewritten foldBatchNorms(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings);

}  // namespace opscope::rewrite
