#include "core/frameworks/onnx/repair/rule_book.hpp"

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/fitting.hpp"
#include "core/frameworks/onnx/repair/inlining.hpp"
#include "core/frameworks/onnx/repair/rule.hpp"
#include "core/frameworks/onnx/repair/versions.hpp"

namespace opscope::onnx {
namespace {

using rewrite::RewriteSettings;
using rewrite::Rewritten;
using SharedGraph = std::shared_ptr<const Graph>;

/// Local functions are inlined first, and stay as they are where the work then finds nothing to do.
Rewritten onInlined(const Graph& graph, const Evaluator& evaluator,
                    const std::function<Rewritten(const Graph&)>& work) {
  Rewritten steps = repair::withCallsInlined(graph);
  // A function may have been of another opset than its model.
  if (const int64_t opSet = opSetOf(graph, ""); opSet > 0 && !steps.changes.empty())
    repair::append(steps, repair::withOpSet(steps.graph, "", opSet, evaluator));
  Rewritten done = work(steps.graph);
  if (done.changes.empty()) return {graph};
  repair::append(steps, std::move(done));
  return steps;
}

/// Decoding a quantised weight would store it in full.
bool isWorthFolding(const Node& node) { return node.op != "DequantizeLinear"; }

Rewritten foldedBy(const repair::Rule& rule, const Graph& graph, const Evaluator& evaluator,
                   const std::stop_token& stop) {
  const auto propose = [&](const rewrite::Knowledge& known, NodeId id, const Evaluator&) {
    checkStop(stop);
    return isWorthFolding(known.graph().node(id)) ? rule.propose(known, id, evaluator) : std::nullopt;
  };
  return onInlined(graph, evaluator, [&](const Graph& flat) {
    return rewrite::rewriteEach(std::make_shared<const Graph>(flat), {evaluator}, propose);
  });
}

class OnnxRuleBook final : public rewrite::RuleBook {
 public:
  OnnxRuleBook() {
    for (const repair::Rule& rule : repair::repairRules())
      replacements_.emplace_back(std::bind_front(&repair::Rule::propose, &rule));
  }

  const std::vector<rewrite::Proposer>& replacements() const override { return replacements_; }

  Rewritten fit(const SharedGraph& graph, const Target& target, const RewriteSettings& settings) const override {
    return repair::fitted(graph, target, settings);
  }

  Rewritten foldBranches(const Graph& graph, const Evaluator& evaluator) const override {
    return onInlined(graph, evaluator,
                     [&](const Graph& flat) { return repair::withoutDecidedBranches(flat, evaluator); });
  }

  Rewritten foldConstants(const SharedGraph& graph, const RewriteSettings& settings) const override {
    return foldedBy(repair::foldingRule(), *graph, settings.evaluator, settings.stop);
  }

  Rewritten foldBatchNorms(const SharedGraph& graph, const RewriteSettings& settings) const override {
    return foldedBy(repair::batchNormFoldingRule(), *graph, settings.evaluator, settings.stop);
  }

  // ONNX has one form of loop and no ops for debugging, and no model is converted to it.
  Rewritten restructure(const Graph& graph, const std::vector<NodeId>& /*faulty*/) const override { return {graph}; }
  Rewritten dropDebugOps(const Graph& graph, const std::vector<NodeId>& /*onlyNodes*/) const override {
    return {graph};
  }
  Rewritten foldWeights(const SharedGraph& graph, const RewriteSettings& /*settings*/) const override {
    return {*graph};
  }

 private:
  std::vector<rewrite::Proposer> replacements_;
};

}  // namespace

const rewrite::RuleBook& ruleBook() {
  static const OnnxRuleBook kBook;
  return kBook;
}

}  // namespace opscope::onnx
