#pragma once

#include <map>

#include "core/lower/expression.hpp"
#include "core/lower/node_context.hpp"

namespace opscope::onnx {

using namespace lowering;  // NOLINT(google-build-using-namespace): rules are written in its formulas

/// One node, with its operands.
struct Call {
  /// Throws where the input is omitted.
  Expr operator[](size_t index) const;
  /// Empty where the input is omitted.
  Expr optional(size_t index) const { return index < inputs.size() ? inputs[index] : Expr(); }
  /// Empty also where the input has no elements, which older opsets use for "omitted".
  Expr nonEmpty(size_t index) const;
  /// Integers that were an attribute in older opsets and are an input now. Nothing where neither is there.
  std::optional<std::vector<int64_t>> integers(size_t index, std::string_view attribute) const;
  /// An attribute's value, where the node has it.
  std::optional<double> number(std::string_view attribute) const;
  /// An attribute's value. Throws where it is missing.
  int64_t requiredInt(std::string_view attribute) const;
  /// The type that an attribute gives by its number. Throws for one that opscope does not compute with.
  DType typeOr(std::string_view attribute, DType fallback) const;
  bool wants(size_t port) const { return port < node.outputs.size() && !node.outputs[port].name.empty(); }

  const Node& node;
  ProgramBuilder& builder;
  const Exprs& inputs;
};

struct Results : Exprs {
  Results(const Expr& only) : Exprs{only} {}
  Results(Exprs all) : Exprs(std::move(all)) {}
  Results(std::initializer_list<Expr> all) : Exprs(all) {}
};

/// How one op is lowered. It may ask for any shape or value: where that is not known before the run, the node is
/// lowered late, and the other fields say what its results will be.
struct OpRule {
  std::function<Results(const Call&)> lower;
  /// By output, the last serving all further ones. Unknown, or none at all, stands for the type of the first input.
  std::vector<DType> types;
  /// For a first output whose type depends on more than that.
  std::function<DType(const Call&)> firstType;
  bool keepsRank = false;
  std::optional<size_t> rank;  ///< where it is always the same
  /// Otherwise 16-bit floats are computed as float32, as ONNX Runtime does.
  bool takesHalves = false;
};

/// By op name.
using OpRules = std::map<std::string, OpRule>;

/// For an op whose outputs all have the rank of its first input.
inline OpRule keepingRank(std::function<Results(const Call&)> lower, std::vector<DType> types = {}) {
  return {.lower = std::move(lower), .types = std::move(types), .keepsRank = true};
}

// Formulas that several families use.

/// A matrix whose rows span the axes before this one.
Expr flattened(const Expr& x, int64_t axis);
/// NumPy's matmul, which takes vectors too.
Expr product(const Expr& a, const Expr& b);
/// For each index, the element that lies where it does, but at that index along the axis.
Expr gatherElements(const Expr& x, const Expr& indices, int64_t axis);

// A file for each family.
void addActivations(OpRules& rules);
void addAttention(OpRules& rules);
void addClassicalMl(OpRules& rules);
void addConvolution(OpRules& rules);
void addDetection(OpRules& rules);
void addElementwise(OpRules& rules);
void addIndexing(OpRules& rules);
void addMatrix(OpRules& rules);
void addMovement(OpRules& rules);
void addNormalization(OpRules& rules);
void addPooling(OpRules& rules);
void addQuantization(OpRules& rules);
void addQuantizedLayers(OpRules& rules);
void addRecurrent(OpRules& rules);
void addReduction(OpRules& rules);
void addResize(OpRules& rules);
void addSampling(OpRules& rules);
void addShapes(OpRules& rules);
void addSignal(OpRules& rules);
void addTrees(OpRules& rules);
void addControlFlow(RuleTable& rules);
void addSequences(RuleTable& rules);

Rule asRule(OpRule rule);
/// A node's operands, with an empty one for each that is omitted.
Exprs operandsOf(NodeContext& context);

}  // namespace opscope::onnx
