#pragma once

#include <functional>

#include "core/frameworks/tensorflow/repair/sketch.hpp"

namespace opscope::rewrite {

/// What a rule makes of a node's outputs, by port. Empty where it does not fit the node.
struct Results : std::vector<Expr> {
  Results() = default;
  Results(Expr only) : vector{only} {}
  Results(std::initializer_list<Expr> all) : vector(all) {}
};

/// The outputs of a node that stands for the sketch's own, with their types.
Results portsOf(Expr first);
/// A copy of the sketch's node, on other operands.
Results redone(Sketch& sketch, const std::vector<Expr>& operands, const std::vector<Attribute>& changes = {});

/// One way to do a node's work with other ops.
struct Rule {
  std::vector<std::string> ops;  ///< none means any
  std::string label;             ///< for people, after the op's name: "as gathers of rows and columns"
  std::function<Results(Sketch&)> build;

  /// A labelled patch, or nothing.
  std::optional<Patch> propose(const Knowledge& knowledge, NodeId node, const Evaluator& evaluator) const;
};

using Rules = std::vector<Rule>;

/// In the order in which they are tried.
const Rules& repairRules();

// A file for each family.
Rule foldingRule();
Rule emptinessRule();
Rule batchNormFoldingRule();
Rules spellingRules();
Rules rankRules();
Rules mathRules();
Rules integerRules();
Rules logicRules();
Rules axisRules();
Rules slicingRules();
Rules indexingRules();
Rules samplingRules();
Rules convolutionRules();
Rules normalizationRules();
Rules slidingRules();
Rules windowRules();
Rules matrixRules();
Rules typeRules();

}  // namespace opscope::rewrite
