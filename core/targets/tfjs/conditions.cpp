#include "core/targets/tfjs/conditions.hpp"

#include <algorithm>
#include <map>

#include "core/targets/tfjs/op_kernels.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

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

bool isZeroOrOne(const Tensor& tensor) {
  for (int64_t index = 0; index < tensor.size(); ++index) {
    if (tensor.numberAt(index) != 0 && tensor.numberAt(index) != 1) return false;
  }
  return true;
}

/// Follows a tensor back through the ops that keep a mask a mask. `budget` bounds the nodes that it visits.
bool isMask(const Subject& subject, TensorRef tensor, int& budget) {
  static const std::vector<std::string_view> kOfFirst{"Cast",       "Identity", "Reshape",      "Squeeze",
                                                      "ExpandDims", "Slice",    "StridedSlice", "Transpose",
                                                      "Tile",       "GatherV2", "Max",          "Min"};
  static const std::vector<std::string_view> kOfAll{"Mul", "Maximum", "Minimum", "Pack"};
  constexpr int64_t kMostElements = 4096;
  if (!tensor || --budget < 0) return false;
  const Fact& fact = subject.factOf(tensor);
  if (fact.dtype == DType::Bool) return true;
  if (fact.constant && fact.shape && elementCount(*fact.shape) <= kMostElements && elementSize(fact.dtype) > 0)
    return fact.dtype != DType::Complex64 && isZeroOrOne(fact.constant.tensor());
  const Node& node = subject.graph->node(tensor.node);
  const auto isInputMask = [&](TensorRef input) { return isMask(subject, input, budget); };
  if (std::ranges::count(kOfAll, node.op) > 0) return std::ranges::all_of(node.inputs, isInputMask);
  return std::ranges::count(kOfFirst, node.op) > 0 && !node.inputs.empty() && isInputMask(node.inputs.front());
}

Holds castsNumbersToBool(const NodeView& view) {
  const Node& node = view.node();
  if (node.op != "Where" && node.typeOr("DstT", DType::Unknown) != DType::Bool) return Holds::No;
  int budget = 64;
  return holdsIf(!node.inputs.empty() && operandType(view) != DType::Bool &&
                 !isMask(view.subject, node.inputs.front(), budget));
}

Holds fuses(const NodeView& view, std::string_view op) {
  return holdsIf(std::ranges::count(view.node().strings("fused_ops"), op) > 0);
}

Holds isAllOnes(const NodeView& view, std::string_view attribute) {
  return holdsIf(std::ranges::all_of(view.node().intsOr(attribute), [](int64_t size) { return size == 1; }));
}

}  // namespace

Condition conditionNamed(std::string_view name) {
  using View = const NodeView&;
  static const std::map<std::string_view, Condition> kConditions{
      {"int32", operandIs<DType::Int32>},
      {"bool", operandIs<DType::Bool>},
      {"not-float32", operandIsNotFloat},
      {"broadcasts-inside", broadcastsInside},
      {"condition-broadcasts", conditionBroadcasts},
      {"numbers-to-bool", castsNumbersToBool},
      {"channels-first", [](View view) { return holdsIf(view.node().stringOr("data_format", "") == "NCHW"); }},
      {"window-1x1", [](View view) { return isAllOnes(view, "ksize"); }},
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
