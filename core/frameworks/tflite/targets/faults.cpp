#include "core/frameworks/tflite/targets/faults.hpp"

#include <algorithm>

namespace opscope::tflite {
namespace {

using Ints = std::vector<int64_t>;

constexpr const char* kPaddingReason =
    "With SAME padding and a stride that is longer than the window, XNNPACK gives wrong values where the last window "
    "ends before the input does.";
constexpr const char* kPadApart = "Pad with an op of its own and use VALID, or turn XNNPACK off.";
constexpr const char* kBiasReason = "XNNPACK mishandles a bias unless it is float16 just where the weights are.";
constexpr const char* kStoreAlike = "Store the weights and the bias in one type, or turn XNNPACK off.";

constexpr Fault kPadding{"negative-padding", kPaddingReason, kPadApart};
constexpr Fault kDepthwisePadding{"negative-depthwise-padding", kPaddingReason, kPadApart};
constexpr Fault kWideBias{"float32-bias", kBiasReason, kStoreAlike};
constexpr Fault kWideDepthwiseBias{"float32-depthwise-bias", kBiasReason, kStoreAlike};
constexpr Fault kNarrowBias{"float16-bias", kBiasReason, kStoreAlike};
constexpr Fault kTransposedBroadcast{
    "transposed-broadcast",
    "With adj_x, TFLite's own kernel gives wrong values where the second operand is broadcast over the last batch "
    "axis. XNNPACK hides that only for the shapes that it takes.",
    "Transpose the first operand with an op of its own."};
constexpr Fault kReversalWithGap{"reversal-with-gap", "The kernel reverses several axes only if they are neighbours.",
                                 "Reverse one axis at a time."};
constexpr Fault kSliceBeforeStart{"slice-before-start", "XNNPACK refuses a slice that begins before the first element.",
                                  "Begin the slice at 0, or turn XNNPACK off."};

/// Null for an operand that is left out.
const Node* sourceOf(const NodeView& view, size_t slot) {
  const std::vector<TensorRef>& inputs = view.node().inputs;
  return slot < inputs.size() && inputs[slot] ? &view.graph().node(inputs[slot].node) : nullptr;
}

Shape operandShape(const NodeView& view, size_t slot) {
  return sourceOf(view, slot) != nullptr ? shapeOf(view.subject, view.node().inputs[slot]) : Shape{};
}

Ints operandInts(const NodeView& view, size_t slot) {
  const Node* source = sourceOf(view, slot);
  return source != nullptr && source->value && source->value.dtype() == DType::Int32 ? source->value.integers()
                                                                                     : Ints{};
}

std::optional<FaultOnNode> faultOfPadding(const NodeView& view) {
  const Node& node = view.node();
  const Shape images = operandShape(view, 0);
  const Shape kernel = operandShape(view, 1);
  const bool isPointwise = kernel.size() != 4 || (kernel[1] == 1 && kernel[2] == 1);
  if (isPointwise || node.stringOr("padding", "") != "SAME") return std::nullopt;
  const Fault& fault = node.op == "CONV_2D" ? kPadding : kDepthwisePadding;
  std::optional<FaultOnNode> found;
  for (const size_t axis : {1, 2}) {
    const int64_t stride = node.intOr(axis == 1 ? "stride_h" : "stride_w", 1);
    const int64_t reach = (kernel[axis] - 1) * node.intOr(axis == 1 ? "dilation_h_factor" : "dilation_w_factor", 1);
    if (stride < 1 || stride <= reach + 1) continue;
    if (images.size() != 4 || images[axis] < 0) {
      found = {fault, false};
    } else if ((images[axis] - 1) % stride > reach) {
      return FaultOnNode{fault};
    }
  }
  return found;
}

/// The type that the file stores, for an operand that is a constant or is unpacked from one.
DType storedType(const NodeView& view, size_t slot) {
  const Node* source = sourceOf(view, slot);
  if (source != nullptr && source->op == "DEQUANTIZE" && !source->inputs.empty() && source->inputs[0])
    source = &view.graph().node(source->inputs[0].node);
  return source != nullptr && source->isConstant() ? source->outputs.at(0).dtype : DType::Unknown;
}

std::optional<FaultOnNode> faultOfBias(const NodeView& view) {
  const std::string& op = view.node().op;
  const DType weights = storedType(view, 1);
  const DType bias = storedType(view, 2);
  if (weights == DType::Float32 && bias == DType::Float16) return FaultOnNode{kNarrowBias};
  if (weights != DType::Float16 || bias != DType::Float32 || op == "FULLY_CONNECTED") return std::nullopt;
  return FaultOnNode{op == "CONV_2D" ? kWideBias : kWideDepthwiseBias};
}

std::optional<FaultOnNode> faultOfProduct(const NodeView& view) {
  const auto lastBatchSize = [](const Shape& shape) { return shape.size() < 3 ? 1 : shape[shape.size() - 3]; };
  const Shape first = operandShape(view, 0);
  const Shape second = operandShape(view, 1);
  if (!view.node().boolOr("adj_x", false) || second.size() < 3) return std::nullopt;
  if (lastBatchSize(first) == 1 || lastBatchSize(second) != 1) return std::nullopt;
  return FaultOnNode{kTransposedBroadcast, lastBatchSize(first) > 1};
}

std::optional<FaultOnNode> faultOfReversal(const NodeView& view) {
  const int64_t rank = std::ssize(operandShape(view, 0));
  Ints axes = operandInts(view, 1);
  for (int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  if (axes.empty() || std::ranges::max(axes) - std::ranges::min(axes) < std::ssize(axes)) return std::nullopt;
  return FaultOnNode{kReversalWithGap};
}

std::optional<FaultOnNode> faultOfSlice(const NodeView& view) {
  const Node& node = view.node();
  const Shape shape = operandShape(view, 0);
  const Ints begin = operandInts(view, 1);
  const bool isPlain =
      operandInts(view, 3) == Ints(shape.size(), 1) && begin.size() == shape.size() &&
      (node.intOr("ellipsis_mask", 0) | node.intOr("new_axis_mask", 0) | node.intOr("shrink_axis_mask", 0)) == 0;
  for (size_t axis = 0; isPlain && axis < std::min<size_t>(shape.size(), 32); ++axis) {
    const bool isMasked = (node.intOr("begin_mask", 0) >> axis & 1) != 0;
    if (!isMasked && shape[axis] >= 0 && begin[axis] < -shape[axis])
      return FaultOnNode{kSliceBeforeStart, !node.outputs.empty() && node.outputs[0].dtype == DType::Float32};
  }
  return std::nullopt;
}

}  // namespace

Finding FaultOnNode::finding(const Node& node, Outcome outcome) const {
  Finding found{.kind = outcome == Outcome::Threw ? FindingKind::UnsupportedArguments : FindingKind::WrongResult,
                .op = node.op,
                .kernel = node.op,
                .cause = fault.name,
                .reason = fault.reason,
                .remedies = {fault.remedy}};
  if (isCertain && outcome != Outcome::Mixed) return found;
  found.kind = FindingKind::Unverified;
  found.reason += isCertain ? " That was seen on some releases of TFLite, and is not settled for this runtime."
                            : " Whether that befalls this op is not known before it runs.";
  return found;
}

std::optional<FaultOnNode> faultOn(const NodeView& view) {
  const std::string& op = view.node().op;
  if (view.node().isCustom) return std::nullopt;
  if (op == "CONV_2D" || op == "DEPTHWISE_CONV_2D") {
    const std::optional<FaultOnNode> fault = faultOfBias(view);
    return fault ? fault : faultOfPadding(view);
  }
  if (op == "FULLY_CONNECTED") return faultOfBias(view);
  if (op == "BATCH_MATMUL") return faultOfProduct(view);
  if (op == "REVERSE_V2") return faultOfReversal(view);
  return op == "STRIDED_SLICE" ? faultOfSlice(view) : std::nullopt;
}

}  // namespace opscope::tflite
