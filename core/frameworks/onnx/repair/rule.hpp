#pragma once

#include <functional>

#include "core/frameworks/onnx/repair/formulas.hpp"

namespace opscope::onnx::repair {

/// One way to do a node's work with other ops.
struct Rule {
  std::vector<std::string> ops;  ///< none means any
  std::string label;             ///< for people, after the op's name: "as x times a sigmoid"
  /// The node's results by port. Where the rule does not fit, it gives none or throws an Error.
  std::function<Exprs(Sketch&)> build;
  /// It takes types that ours stand in for, and what it makes of small weights is not folded into large ones.
  bool readsPackedWeights = false;

  /// A labelled patch, or nothing.
  std::optional<Patch> propose(const Knowledge& known, NodeId id, const Evaluator& evaluator) const;
};

using Rules = std::vector<Rule>;

/// In the order in which they are tried.
const Rules& repairRules();

// A file for each family.
Rule foldingRule();
Rule batchNormFoldingRule();
Rules activationRules();
Rules normalizationRules();
Rules attentionRules();
Rules layerRules();
Rules indexingRules();
Rules samplingRules();
Rules quantizedRules();
Rules typeRules();

}  // namespace opscope::onnx::repair
