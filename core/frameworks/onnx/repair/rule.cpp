#include "core/frameworks/onnx/repair/rule.hpp"

#include <algorithm>

#include "core/framework/dialect.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/rewrite/folding.hpp"

namespace opscope::onnx::repair {
namespace {

Exprs asConstants(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool decodes = node.op == "Cast" || node.op == "DequantizeLinear";
  if (sketch.knowledge.graph().dialect->isRandom(node) || (sketch.hasStandIn() && !decodes)) return {};
  const int64_t constantElements = rewrite::constantElementsIn(sketch.knowledge.certain, node);
  Exprs results;
  for (int32_t port = 0; port < std::ssize(node.outputs); ++port) {
    const Fact& result = sketch.result(port);
    const bool isStored = rewrite::isWorthStoring(result, constantElements) && node.outputs[port].exactType.empty();
    results.push_back(isStored ? sketch.constant(result.constant.tensor()) : Expr());
  }
  return results;
}

bool canBePatched(const Knowledge& known, NodeId id) {
  const Node& node = known.graph().node(id);
  const bool hasSubgraph = std::ranges::count(node.attributes, Attribute::Kind::Function, &Attribute::kind) > 0;
  // A node that cannot run has no meaning to keep, and rules trust its attributes and operands.
  return !node.isConstant() && !node.isPlaceholder() && !hasSubgraph && known.likely.problems[id].empty() &&
         known.certain.problems[id].empty();
}

}  // namespace

std::optional<Patch> Rule::propose(const Knowledge& known, NodeId id, const Evaluator& evaluator) const {
  const std::string& op = known.graph().node(id).op;
  if ((!ops.empty() && std::ranges::count(ops, op) == 0) || !canBePatched(known, id)) return std::nullopt;
  try {
    Sketch sketch(known, id);
    if (!readsPackedWeights && sketch.hasStandIn()) return std::nullopt;
    const Exprs results = build(sketch);
    if (results.empty()) return std::nullopt;
    Patch patch = sketch.finish(op + " " + label, results);
    Patch folded = patch;
    if (!rewrite::foldFragment(folded, evaluator)) return std::nullopt;
    return readsPackedWeights ? patch : folded;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Rule foldingRule() { return {{}, "folded into a constant", asConstants, true}; }

const Rules& repairRules() {
  static const Rules kRules = [] {
    // Weights are kept small where they can be, so their rules come before folding.
    Rules rules = quantizedRules();
    rules.push_back(foldingRule());
    for (const auto family :
         {activationRules, normalizationRules, attentionRules, layerRules, indexingRules, samplingRules, typeRules})
      std::ranges::move(family(), std::back_inserter(rules));
    return rules;
  }();
  return kRules;
}

}  // namespace opscope::onnx::repair
