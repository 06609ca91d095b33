#include "core/backends/simd/passes/passes.hpp"

#include <cmath>

#include "core/backends/simd/fused_ops.hpp"
#include "core/backends/simd/layer.hpp"
#include "core/backends/simd/patches.hpp"
#include "core/program/ops/movement.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;

/// The per-channel constant that `op` multiplies `value` by, adds to it or subtracts from it.
std::optional<std::vector<float>> affineOperand(Editor& editor, const Op& op, ValueId value) {
  const bool isFirst = op.inputs[0] == value;
  if (!isBinary(op, BinaryKind::Mul) && !isBinary(op, BinaryKind::Add) && !(isBinary(op, BinaryKind::Sub) && isFirst)) {
    return std::nullopt;
  }
  const ValueId other = op.inputs[isFirst ? 1 : 0];
  if (!isPerChannel(editor.fact(other), editor.shape(value))) return std::nullopt;
  std::vector<float> operand = perChannel(editor.tensor(other), {0, editor.shape(value).back()});
  if (!std::ranges::all_of(operand, [](float x) { return std::isfinite(x); })) return std::nullopt;
  return operand;
}

/// Replaces a constant input whose elements run through the channels again and again.
template <typename Combine>
void combineInto(Editor& editor, ValueId& input, const std::vector<float>& operand, Combine combine) {
  Tensor result = editor.tensor(input).clone();
  const std::span<float> values = result.values<float>();
  for (size_t i = 0; i < values.size(); i += operand.size()) {
    std::ranges::transform(values.subspan(i, operand.size()), operand, &values[i], combine);
  }
  input = editor.constant(result);
}

/// The margins of a Pad with zeros, two for each axis; otherwise none.
std::vector<int64_t> zeroMargins(Editor& editor, const Op* op) {
  const auto* pad = op != nullptr ? op->as<ops::Pad>() : nullptr;
  if (pad == nullptr || pad->mode != ops::PadMode::Constant || !editor.fact(op->inputs[1]).constant) return {};
  if (elementCount(editor.shape(op->inputs[0])) == 0) return {};
  if (op->inputs.size() > 2 &&
      !(editor.fact(op->inputs[2]).constant && editor.tensor(op->inputs[2]).numberAt(0) == 0)) {
    return {};
  }
  return editor.tensor(op->inputs[1]).integers();
}

ops::WindowAxis widened(const ops::AxisGeometry& axis, int64_t before, int64_t after) {
  return {axis.stride, axis.dilation, axis.padBefore + before,
          paddedLength(axis) - axis.padBefore - axis.input + after};
}

template <typename Conv>
void foldSpatialPadInto(Editor& editor, Op& op) {
  const Conv* conv = op.as<Conv>();
  if (conv == nullptr) return;
  Op* pad = editor.privateProducer(op.inputs[0]);
  const std::vector<int64_t> margins = zeroMargins(editor, pad);
  if (margins.empty() || margins[0] + margins[1] + margins[6] + margins[7] != 0) return;
  const ops::WindowGeometry geometry = conv->geometry(editor.shape(op.inputs[0]), editor.shape(op.inputs[1]));
  op.operation = std::make_shared<Conv>(ops::Window{ops::Padding::Explicit, widened(geometry.y, margins[2], margins[3]),
                                                    widened(geometry.x, margins[4], margins[5])});
  op.inputs[0] = pad->inputs[0];
  Editor::absorb(op, *pad);
}

}  // namespace

void foldScaleAndShift(Editor& editor, Op& op) {
  if ((!op.as<ops::Conv2D>() && !op.as<ops::DepthwiseConv2D>()) || !editor.hasConstantWeights(op)) return;
  while (Op* next = editor.onlyReader(op.outputs[0])) {
    const std::optional<std::vector<float>> operand = affineOperand(editor, *next, op.outputs[0]);
    if (!operand) return;
    if (op.inputs.size() < 3) op.inputs.push_back(editor.constant(alignedFloats(std::ssize(*operand))));
    if (isBinary(*next, BinaryKind::Mul)) {
      combineInto(editor, op.inputs[1], *operand, std::multiplies());
      combineInto(editor, op.inputs[2], *operand, std::multiplies());
    } else if (isBinary(*next, BinaryKind::Add)) {
      combineInto(editor, op.inputs[2], *operand, std::plus());
    } else {
      combineInto(editor, op.inputs[2], *operand, std::minus());
    }
    op.outputs = next->outputs;
    Editor::absorb(op, *next);
  }
}

void foldSpatialPad(Editor& editor, Op& op) {
  foldSpatialPadInto<ops::Conv2D>(editor, op);
  foldSpatialPadInto<ops::DepthwiseConv2D>(editor, op);
}

void dropChannelPad(Editor& editor, Op& op) {
  if (!isBinary(op, BinaryKind::Add) || editor.shape(op.inputs[0]) != editor.shape(op.inputs[1])) return;
  for (size_t padded = 0; padded < 2; ++padded) {
    Op* pad = editor.privateProducer(op.inputs[padded]);
    const std::vector<int64_t> margins = zeroMargins(editor, pad);
    if (margins.empty() || std::any_of(margins.begin(), margins.end() - 1, [](int64_t m) { return m != 0; })) continue;
    op.operation = std::make_shared<AddToFirstChannels>();
    op.inputs = {op.inputs[1 - padded], pad->inputs[0]};
    return Editor::absorb(op, *pad);
  }
}

void spotDepthwise(Editor& editor, Op& op) {
  const auto* conv = op.as<ops::Conv2D>();
  if (conv == nullptr || !editor.hasConstantWeights(op)) return;
  const Shape weights = editor.shape(op.inputs[1]);
  const int64_t channels = editor.shape(op.inputs[0]).back();
  if (weights[2] != 1 || channels == 1) return;
  op.inputs[1] =
      editor.constant(editor.tensor(op.inputs[1]).reshaped({weights[0], weights[1], channels, weights[3] / channels}));
  op.operation = std::make_shared<ops::DepthwiseConv2D>(conv->window);
}

void optimizeProgram(Program& program, const Evaluator& evaluator) {
  if (evaluator) tabulateBytes(program, evaluator);
  for (const auto pass : {joinIntegerElementwise, joinIntegerLayers, joinCurves, joinLayerNorms}) pass(program);
  for (const auto pass : {spotDepthwise, foldScaleAndShift, foldSpatialPad, dropChannelPad, removeDeadChannels}) {
    Editor editor(program);
    for (Op& op : program.ops) {
      if (editor.isEditable(op)) pass(editor, op);
    }
    editor.finish();
  }
  program.removeDeadOps();
}

}  // namespace opscope::simd
