#include "core/frameworks/tensorflow/repair/rule.hpp"

#include <algorithm>

#include "core/rewrite/folding.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

Results asConstants(Sketch& sketch) {
  const int64_t constantElements = constantElementsIn(sketch.knowledge.certain, sketch.node);
  Results results;
  for (const Fact& result : sketch.results()) {
    if (!isWorthStoring(result, constantElements)) return {};
    results.push_back(sketch.constant(result.constant.tensor()));
  }
  return results;
}

/// Whether the graph reads an output of the node that the results lack.
bool leavesOutOutputs(const Sketch& sketch, const Results& results) {
  if (results.size() >= sketch.results().size()) return false;
  const auto isLeftOut = [&](TensorRef tensor) {
    return tensor.node == sketch.id() && tensor.port >= std::ssize(results);
  };
  const Graph& graph = sketch.knowledge.graph();
  return std::ranges::any_of(graph.outputs, isLeftOut, &Endpoint::tensor) ||
         std::ranges::any_of(graph.nodes,
                             [&](const Node& node) { return std::ranges::any_of(node.inputs, isLeftOut); }) ||
         std::ranges::any_of(graph.functions,
                             [&](const Function& body) { return std::ranges::any_of(body.results, isLeftOut); });
}

}  // namespace

Results portsOf(Expr first) {
  Results results;
  for (const Fact& fact : first.sketch->results()) {
    const TensorRef tensor{first.tensor.node, static_cast<int32_t>(results.size())};
    results.push_back({first.sketch, tensor, fact.dtype});
  }
  if (results.empty()) fail("nothing is known of its outputs");
  return results;
}

Results redone(Sketch& sketch, const std::vector<Expr>& operands, const std::vector<Attribute>& changes) {
  return portsOf(sketch.like(sketch.node, operands, changes));
}

std::optional<Patch> Rule::propose(const Knowledge& knowledge, NodeId node, const Evaluator& evaluator) const {
  Sketch sketch(knowledge, node);
  if (!ops.empty() && std::ranges::count(ops, sketch.node.op) == 0) return std::nullopt;
  // A node that cannot run has no meaning to keep, and rules trust its attributes and operands.
  if (!knowledge.likely.problems[node].empty() || !knowledge.certain.problems[node].empty()) return std::nullopt;
  try {
    const Results results = build(sketch);
    if (results.empty() || leavesOutOutputs(sketch, results)) return std::nullopt;
    Patch patch = sketch.finish(label, results);
    return foldFragment(patch, evaluator) ? std::optional(std::move(patch)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Rule foldingRule() { return {{}, "folded into a constant", asConstants}; }

const Rules& repairRules() {
  static const Rules kRules = [] {
    Rules rules{foldingRule(), emptinessRule(), batchNormFoldingRule()};
    for (const auto family :
         {spellingRules, rankRules, mathRules, integerRules, axisRules, slicingRules, indexingRules, samplingRules,
          convolutionRules, normalizationRules, slidingRules, windowRules, matrixRules, logicRules, typeRules}) {
      std::ranges::move(family(), std::back_inserter(rules));
    }
    return rules;
  }();
  return kRules;
}

}  // namespace opscope::rewrite
