#pragma once

#include <stop_token>

#include "core/rewrite/knowledge.hpp"
#include "core/rewrite/patch.hpp"
#include "core/targets/target.hpp"

namespace opscope::rewrite {

/// A new graph, with the same names as the old and some more. It may hold dead nodes. Node ids are kept, unless loops,
/// branches or calls were restructured, or the format names tensors.
struct Rewritten {
  Graph graph;
  std::vector<Change> changes;
  std::vector<std::string> notes;  ///< for people: why something was left as it is
};

struct RewriteSettings {
  Evaluator evaluator;
  /// Shapes for inputs that the graph leaves open. They decide what is a fault, but are never built into the result.
  std::vector<LowerInput> likelyInputs;
  std::vector<NodeId> onlyNodes;  ///< none means all
  std::stop_token stop;
};

/// Rewrites the graph for the target, as far as its dialect's rules can.
Rewritten repair(const std::shared_ptr<const Graph>& graph, const Target& target, const RewriteSettings& settings);

/// Replaces each node that the graph's outputs need and the target would refuse or get wrong, by nodes against which
/// the target has nothing. A node for which no chain of rules gives that is left as it is. A node that the target's
/// facts do not settle is replaced only by nodes that they do.
Rewritten patchFaults(const std::shared_ptr<const Graph>& graph, const Target& target, const RewriteSettings& settings);

/// The target's verdict on one node, with the likely shapes.
Verdict verdictOn(const Target& target, const Knowledge& known, NodeId id);

/// One way to do a node's work with other ops: a labelled patch, or nothing where it does not fit the node.
using Proposer = std::function<std::optional<Patch>(const Knowledge&, NodeId, const Evaluator&)>;

/// Applies what is proposed for each node that the outputs need.
Rewritten rewriteEach(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings,
                      const Proposer& propose);

/// The rewrites of one dialect.
class RuleBook {
 public:
  virtual ~RuleBook() = default;
  /// In the order in which `repair` tries them. One need not know what a target has: the repair asks the target about
  /// its patch, and patches that in turn.
  virtual const std::vector<Proposer>& replacements() const = 0;
  /// All that `repair` does. The default is `patchFaults`; a dialect whose files have versions also chooses those.
  virtual Rewritten fit(const std::shared_ptr<const Graph>& graph, const Target& target,
                        const RewriteSettings& settings) const;
  /// Mends what no patch of one node can, by changing the loops and branches around these faulty nodes.
  virtual Rewritten restructure(const Graph& graph, const std::vector<NodeId>& faulty) const = 0;
  /// What a model keeps though its outputs do not read it, such as its other signatures.
  virtual std::vector<TensorRef> alsoKept(const Graph& /*graph*/) const { return {}; }
  /// Replaces the branches whose conditions never change by the sides that they take.
  virtual Rewritten foldBranches(const Graph& graph, const Evaluator& evaluator) const = 0;
  /// Replaces the nodes whose results never change by constants.
  virtual Rewritten foldConstants(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) const = 0;
  /// For a graph that was converted from another dialect: joins each quantised weight and the node that decodes it.
  virtual Rewritten foldWeights(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) const = 0;
  /// Moves batch norms into the weights of the convolutions before them.
  virtual Rewritten foldBatchNorms(const std::shared_ptr<const Graph>& graph,
                                   const RewriteSettings& settings) const = 0;
  /// Takes out assertions, prints and checks for NaN, or those of them that are among `onlyNodes`.
  virtual Rewritten dropDebugOps(const Graph& graph, const std::vector<NodeId>& onlyNodes) const = 0;
};

/// Throws where the graph's dialect has none.
const RuleBook& ruleBookOf(const Graph& graph);

}  // namespace opscope::rewrite
