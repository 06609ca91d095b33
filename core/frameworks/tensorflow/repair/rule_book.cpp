#include "core/frameworks/tensorflow/repair/rule_book.hpp"

#include <algorithm>
#include <array>

#include "core/frameworks/tensorflow/repair/branches.hpp"
#include "core/frameworks/tensorflow/repair/frame_loops.hpp"
#include "core/frameworks/tensorflow/repair/list_items.hpp"
#include "core/frameworks/tensorflow/repair/list_uses.hpp"
#include "core/frameworks/tensorflow/repair/quantized_weights.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"

namespace opscope::rewrite {
namespace {

/// A function's nodes may be called with other constants elsewhere, and these ops carry more than a value.
bool mayFold(const Graph& graph, const Node& node) {
  constexpr std::array<std::string_view, 9> kKept{
      "Const", "Enter", "Exit", "Switch", "Merge", "NoOp", "Assert", "NextIteration", "PlaceholderWithDefault"};
  // Folding the read of a quantised weight would store it a second time, in full.
  const bool readsWeight = node.op == "Identity" && graph.node(node.inputs.at(0).node).isConstant();
  return node.function == kMainGraph && !readsWeight && std::ranges::count(kKept, node.op) == 0;
}

class TensorFlowRuleBook final : public RuleBook {
 public:
  TensorFlowRuleBook() {
    for (const Rule& rule : repairRules()) replacements_.emplace_back(std::bind_front(&Rule::propose, &rule));
    for (const Rule& rule : listRules()) replacements_.emplace_back(std::bind_front(&Rule::propose, rule));
  }

  const std::vector<Proposer>& replacements() const override { return replacements_; }

  Rewritten restructure(const Graph& graph, const std::vector<NodeId>& faulty) const override {
    const auto isStuck = [&](NodeId id) { return readsOnlyInvariants(graph, graph.node(id)); };
    const auto losesItem = [&](NodeId id) { return leavesItemBehind(graph, id); };
    Rewritten lifted = std::ranges::any_of(faulty, isStuck) ? withFramesAsFunctions(graph) : Rewritten{graph};
    if (lifted.changes.empty() && std::ranges::none_of(faulty, losesItem)) return lifted;
    Rewritten result = withItemsHandedOut(lifted.graph);
    result.changes.insert(result.changes.begin(), lifted.changes.begin(), lifted.changes.end());
    return result;
  }

  Rewritten foldBranches(const Graph& graph, const Evaluator& evaluator) const override {
    return withoutDecidedBranches(graph, evaluator);
  }

  Rewritten foldConstants(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) const override {
    // Around TensorFlow 1's loops and conditions, a constant would also lose its place inside them.
    const bool hasFrames = std::ranges::count(graph->nodes, "Switch", &Node::op) > 0;
    return rewriteEach(graph, settings,
                       [&](const Knowledge& known, NodeId id, const Evaluator& evaluator) -> std::optional<Patch> {
                         if (hasFrames || !known.certain.problems[id].empty() || !mayFold(*graph, graph->node(id)))
                           return std::nullopt;
                         return foldingRule().propose(known, id, evaluator);
                       });
  }

  Rewritten foldWeights(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) const override {
    const bool hasAny = std::ranges::count(graph->nodes, "Dequantize", &Node::op) > 0;
    return hasAny ? rewriteEach(graph, settings, asQuantizedWeight) : Rewritten{*graph};
  }

  Rewritten foldBatchNorms(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) const override {
    return rewriteEach(graph, settings, [&](const Knowledge& known, NodeId id, const Evaluator& evaluator) {
      return batchNormFoldingRule().propose(known, id, evaluator);
    });
  }

  Rewritten dropDebugOps(const Graph& graph, const std::vector<NodeId>& onlyNodes) const override {
    return withoutDebugOps(graph, onlyNodes);
  }

 private:
  std::vector<Proposer> replacements_;
};

}  // namespace

const RuleBook& tensorFlowRuleBook() {
  static const TensorFlowRuleBook kBook;
  return kBook;
}

}  // namespace opscope::rewrite
