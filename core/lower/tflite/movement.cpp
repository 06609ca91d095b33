// Builtins that move elements. Quantised ones stay as they are stored, unless the scales differ.
#include "core/program/ops/movement.hpp"

#include "core/lower/tflite/families.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering::tflite {
namespace {

template <typename T>
Values direct(NodeContext& context) {
  return context.add(T(), context.inputs());
}

/// The new shape is a second input where that is a vector, and otherwise an option.
Values reshape(NodeContext& context) {
  if (context.hasInput(1)) {
    const std::optional<Shape> sizes = context.builder.fact(context.input(1)).shape;
    if (!sizes || sizes->size() == 1) return direct<ops::Reshape>(context);
  }
  const Shape shape = context.node.intsOr("new_shape");
  return context.reshape(context.input(0), shape == Shape{0} ? Shape{} : shape);  // old files spell a scalar [0]
}

Values concatenation(NodeContext& context) {
  bool sameScales = context.node.stringOr("fused_activation_function", "NONE") == "NONE";
  for (size_t i = 0; i < context.inputCount(); ++i) {
    sameScales = sameScales && context.declaredInput(i).quantization == context.declaredOutput().quantization;
  }
  std::vector<ValueId> parts = context.inputs();
  for (size_t i = 0; i < parts.size() && !sameScales; ++i) parts[i] = realInput(context, i);
  return finished(context, context.add(ops::Concat(context.node.intOr("axis", 0)), std::move(parts)));
}

Values pad(NodeContext& context) {
  std::vector<ValueId> operands = context.inputs(0, 2);
  const std::vector<int64_t>& zeros = context.declaredInput(0).quantization.zeroPoints;
  if (context.hasInput(2)) {
    operands.push_back(context.reshape(context.input(2), {}));
  } else if (!zeros.empty()) {
    operands.push_back(context.scalar(zeros[0], context.dtype(operands[0])));
  }
  return context.add(ops::Pad(), std::move(operands));
}

Values mirrorPad(NodeContext& context) {
  const bool reflects = context.node.stringOr("mode", "REFLECT") == "REFLECT";
  return context.add(ops::Pad(reflects ? ops::PadMode::Reflect : ops::PadMode::Symmetric), context.inputs(0, 2));
}

Values squeeze(NodeContext& context) {
  return context.add(ops::Squeeze(context.node.intsOr("squeeze_dims")), {context.input(0)});
}

/// The reader has already spread the sparse weights out.
Values densify(NodeContext& context) { return context.input(0); }

}  // namespace

void addMovement(RuleTable& rules) {
  rules["RESHAPE"] = reshape;
  rules["SQUEEZE"] = squeeze;
  rules["EXPAND_DIMS"] = direct<ops::ExpandDims>;
  rules["TRANSPOSE"] = direct<ops::Transpose>;
  rules["SLICE"] = direct<ops::Slice>;
  rules["REVERSE_V2"] = direct<ops::Reverse>;
  rules["CONCATENATION"] = concatenation;
  rules["PAD"] = pad;
  rules["PADV2"] = pad;
  rules["MIRROR_PAD"] = mirrorPad;
  rules["DENSIFY"] = densify;
}

}  // namespace opscope::lowering::tflite
