#include "core/frameworks/tfjs/targets/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/frameworks/tfjs/targets/op_kernels.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

/// Bounds on what is read, so that a check stays quick.
constexpr int64_t kMostElements = 4096;
constexpr int kMaskBudget = 64;

Holds holdsIf(bool isSo) { return isSo ? Holds::Yes : Holds::No; }

/// Where analysis lost the type, the node's own attribute may still have it.
DType operandType(const NodeView& view) {
  const DType known = heldType(view.input(0));
  return known != DType::Unknown ? known : heldType({view.node().typeOr("T", view.node().typeOr("SrcT", known))});
}

template <DType kType>
Holds operandIs(const NodeView& view) {
  const DType type = operandType(view);
  return type == DType::Unknown ? Holds::Unknown : holdsIf(type == kType);
}

Holds operandIsNotFloat(const NodeView& view) {
  const DType type = operandType(view);
  return type == DType::Unknown ? Holds::Unknown : holdsIf(type != DType::Float32);
}

/// Whether an operand is repeated along an axis that comes after one along which it is not.
bool repeatsInside(const Shape& operand, const Shape& result) {
  const size_t offset = result.size() - operand.size();
  size_t repeated = 0;
  for (size_t axis = 0; axis < operand.size(); ++axis) {
    if (operand[axis] == 1 && result[offset + axis] > 1 && axis != repeated++) return true;
  }
  return false;
}

bool isScalar(const Fact& fact) { return fact.shape && fact.shape->empty(); }

Holds broadcastsInside(const NodeView& view) {
  const Fact& a = view.input(0);
  const Fact& b = view.input(1);
  if (isScalar(a) || isScalar(b)) return Holds::No;
  const std::optional<Shape>& result = view.output().shape;
  if (!a.shape || !b.shape || !result) return Holds::Unknown;
  if (elementCount(*result) == 0 || std::max(a.shape->size(), b.shape->size()) > result->size()) return Holds::No;
  return holdsIf(repeatsInside(*a.shape, *result) || repeatsInside(*b.shape, *result));
}

/// DivNoNan compares its divisor with zeros of the result's shape.
Holds divisorBroadcastsInside(const NodeView& view) {
  const std::optional<Shape>& divisor = view.input(1).shape;
  const std::optional<Shape>& result = view.output().shape;
  if (view.node().op != "DivNoNan" || isScalar(view.input(1))) return Holds::No;
  if (!divisor || !result || divisor->size() > result->size()) return Holds::Unknown;
  return holdsIf(repeatsInside(*divisor, *result));
}

/// Whether the first operand is repeated along the last axis on which the result has several elements.
Holds dividendRepeatsLast(const NodeView& view) {
  const std::optional<Shape>& dividend = view.input(0).shape;
  const std::optional<Shape>& divisor = view.input(1).shape;
  if (divisor && elementCount(*divisor) == 1) return Holds::No;
  if (!dividend || !divisor) return Holds::Unknown;
  for (size_t back = 1; back <= divisor->size(); ++back) {
    if (back <= dividend->size() && (*dividend)[dividend->size() - back] != 1) return Holds::No;
    if ((*divisor)[divisor->size() - back] > 1) return Holds::Yes;
  }
  return Holds::No;
}

/// Old releases take a condition of the result's shape, or a vector as long as its first axis.
Holds conditionBroadcasts(const NodeView& view) {
  if (!view.node().op.starts_with("Select")) return Holds::No;
  const std::optional<Shape>& condition = view.input(0).shape;
  const std::optional<Shape>& a = view.input(1).shape;
  const std::optional<Shape>& b = view.input(2).shape;
  if (!condition || !a || !b || !view.output().shape) return view.node().op == "Select" ? Holds::No : Holds::Unknown;
  if (condition->size() == 1) return holdsIf(a->empty() || condition->front() != a->front());
  return holdsIf(*condition != broadcastShapes(*a, *b));
}

/// Asks about a constant operand's elements.
template <typename Test>
Holds anyElement(const Fact& fact, const Test& test) {
  if (!fact.constant || !(isInteger(fact.dtype) || isFloating(fact.dtype) || fact.dtype == DType::Bool))
    return Holds::Unknown;
  const Tensor& tensor = fact.constant.tensor();
  for (int64_t index = 0; index < tensor.size(); ++index) {
    if (test(tensor.numberAt(index))) return Holds::Yes;
  }
  return Holds::No;
}

/// Follows a tensor back through the ops that keep a mask a mask. `budget` bounds the nodes that it visits.
bool isMask(const Subject& subject, TensorRef tensor, int& budget) {
  static const std::vector<std::string_view> kOfFirst{"Cast",       "Identity", "Reshape",      "Squeeze",
                                                      "ExpandDims", "Slice",    "StridedSlice", "Transpose",
                                                      "Tile",       "GatherV2", "Max",          "Min"};
  static const std::vector<std::string_view> kOfAll{"Mul", "Maximum", "Minimum", "Pack"};
  if (!tensor || --budget < 0) return false;
  const Fact& fact = subject.factOf(tensor);
  if (fact.dtype == DType::Bool) return true;
  if (fact.constant && fact.shape && elementCount(*fact.shape) <= kMostElements)
    return anyElement(fact, [](double value) { return value != 0 && value != 1; }) == Holds::No;
  const Node& node = subject.graph->node(tensor.node);
  const auto isInputMask = [&](TensorRef input) { return isMask(subject, input, budget); };
  if (std::ranges::count(kOfAll, node.op) > 0) return std::ranges::all_of(node.inputs, isInputMask);
  return std::ranges::count(kOfFirst, node.op) > 0 && !node.inputs.empty() && isInputMask(node.inputs.front());
}

Holds castsNumbersToBool(const NodeView& view) {
  const Node& node = view.node();
  if (node.op != "Where" && node.typeOr("DstT", DType::Unknown) != DType::Bool) return Holds::No;
  int budget = kMaskBudget;
  return holdsIf(!node.inputs.empty() && operandType(view) != DType::Bool &&
                 !isMask(view.subject, node.inputs.front(), budget));
}

Holds fuses(const NodeView& view, std::string_view op) {
  return holdsIf(std::ranges::count(view.node().strings("fused_ops"), op) > 0);
}

Holds isAllOnes(const NodeView& view, std::string_view attribute) {
  return holdsIf(std::ranges::all_of(view.node().intsOr(attribute), [](int64_t size) { return size == 1; }));
}

Holds hasSteps(const NodeView& view) {
  return anyElement(view.input(3), [](double stride) { return stride != 1; });
}

Holds hasFractionalValues(const NodeView& view) {
  const auto isFraction = [](double value) { return value != std::trunc(value); };
  return std::max(anyElement(view.input(2), isFraction), anyElement(view.input(3), isFraction));
}

bool hasMask(const NodeView& view, std::string_view mask) { return view.node().intOr(mask, 0) != 0; }

Holds mixesEllipsis(const NodeView& view) {
  return holdsIf(hasMask(view, "ellipsis_mask") &&
                 (hasMask(view, "new_axis_mask") || hasMask(view, "shrink_axis_mask")));
}

Holds slicesWithNewAxis(const NodeView& view) {
  if (!hasMask(view, "new_axis_mask") || hasMask(view, "ellipsis_mask")) return Holds::No;
  if (!view.input(0).shape || !view.output().shape) return Holds::Unknown;
  return holdsIf(elementCount(*view.input(0).shape) != elementCount(*view.output().shape));
}

/// Only a tensor that is known to be empty counts: otherwise every dynamic shape would.
bool isEmpty(const Fact& fact) { return fact.shape && elementCount(*fact.shape) == 0; }

Holds broadcastsToEmpty(const NodeView& view) {
  const std::string& op = view.node().op;
  return holdsIf((op == "BroadcastTo" || op == "DivNoNan" || op.starts_with("Select")) && isEmpty(view.output()));
}

Holds batchesDiffer(const NodeView& view) {
  if (view.node().op != "BatchMatMulV2") return Holds::No;
  const std::optional<Shape>& a = view.input(0).shape;
  const std::optional<Shape>& b = view.input(1).shape;
  const auto isOneMatrix = [](const std::optional<Shape>& shape) {
    return shape && (shape->size() <= 2 || productOf(*shape, 0, shape->size() - 2) == 1);
  };
  if (isOneMatrix(a) || isOneMatrix(b)) return Holds::No;
  if (!a || !b) return Holds::Unknown;
  return holdsIf(!std::equal(a->begin(), a->end() - 2, b->begin(), b->end() - 2));
}

/// TensorFlow's first Select picks whole rows with a vector.
Holds selectsRows(const NodeView& view) {
  const std::optional<Shape>& condition = view.input(0).shape;
  const std::optional<Shape>& a = view.input(1).shape;
  return holdsIf(view.node().op == "Select" && condition && a && condition->size() == 1 && a->size() > 1 &&
                 condition->front() > 1);
}

Holds hasInnerHotAxis(const NodeView& view) {
  const int64_t axis = view.node().intOr("axis", -1);
  if (axis == -1) return Holds::No;
  return view.input(0).shape ? holdsIf(axis != std::ssize(*view.input(0).shape)) : Holds::Unknown;
}

Holds fusesOwnSlope(const NodeView& view) {
  constexpr double kDefault = 0.2;
  const bool isDefault = std::abs(view.node().floatOr("leakyrelu_alpha", kDefault) - kDefault) < 1e-6;
  return isDefault ? Holds::No : fuses(view, "LeakyRelu");
}

Holds mayBeNegative(const NodeView& view) {
  int budget = kMaskBudget;
  const std::vector<TensorRef>& inputs = view.node().inputs;
  if (inputs.empty() || isMask(view.subject, inputs.front(), budget)) return Holds::No;
  if (view.graph().node(inputs.front().node).op == "Shape") return Holds::No;
  const Fact& operand = view.input(0);
  const bool isSmall = operand.shape && elementCount(*operand.shape) <= kMostElements;
  return holdsIf(!isSmall || anyElement(operand, [](double value) { return value < 0; }) != Holds::No);
}

}  // namespace

Condition conditionNamed(std::string_view name) {
  using View = const NodeView&;
  static const std::map<std::string_view, Condition> kConditions{
      {"int32", operandIs<DType::Int32>},
      {"not-float32", operandIsNotFloat},
      {"broadcasts-inside", broadcastsInside},
      {"divisor-broadcasts-inside", divisorBroadcastsInside},
      {"dividend-repeats-last", dividendRepeatsLast},
      {"condition-broadcasts", conditionBroadcasts},
      {"numbers-to-bool", castsNumbersToBool},
      {"channels-first", [](View view) { return holdsIf(view.node().stringOr("data_format", "") == "NCHW"); }},
      {"window-1x1", [](View view) { return isAllOnes(view, "ksize"); }},
      {"may-be-negative", mayBeNegative},
      {"has-steps", hasSteps},
      {"mixes-ellipsis", mixesEllipsis},
      {"slices-with-new-axis", slicesWithNewAxis},
      {"empty", [](View view) { return holdsIf(isEmpty(view.input(0))); }},
      {"broadcasts-to-empty", broadcastsToEmpty},
      {"batches-differ", batchesDiffer},
      {"selects-rows", selectsRows},
      {"gives-bool", [](View view) { return holdsIf(view.output().dtype == DType::Bool); }},
      {"hot-not-int32", [](View view) { return holdsIf(!isInteger(view.node().typeOr("T", DType::Int32))); }},
      {"hot-fractions", hasFractionalValues},
      {"hot-inner-axis", hasInnerHotAxis},
      {"fuses-own-slope", fusesOwnSlope},
      {"fuses-elu", [](View view) { return fuses(view, "Elu"); }},
      {"fuses-tanh", [](View view) { return fuses(view, "Tanh"); }},
      {"fuses-sigmoid", [](View view) { return fuses(view, "Sigmoid"); }},
      {"fuses-batch-norm", [](View view) { return fuses(view, "FusedBatchNorm"); }},
  };
  const auto found = kConditions.find(name);
  if (found == kConditions.end()) fail("opscope's own file faults.json names '{}', which is no condition", name);
  return found->second;
}

}  // namespace opscope::tfjs
