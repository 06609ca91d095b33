#include "core/lower/tflite/families.hpp"

#include "core/program/ops/elementwise.hpp"

namespace opscope::lowering {
namespace tflite {
namespace {

ValueId activated(NodeContext& context, ValueId value) {
  const std::string activation = context.node.stringOr("fused_activation_function", "NONE");
  if (activation == "NONE") return value;
  if (activation == "RELU") return context.add(ops::Clamp::relu(), {value});
  if (activation == "RELU6") return context.add(ops::Clamp::relu6(), {value});
  if (activation == "RELU_N1_TO_1") return context.add(ops::Clamp(-1, 1), {value});
  if (activation == "TANH") return context.add(ops::Unary(ops::UnaryKind::Tanh), {value});
  fail("its fused activation {} is not supported", activation);
}

ValueId quantized(NodeContext& context, ValueId real, const DeclaredTensor& output) {
  const Quantization& parameters = output.quantization;
  if (parameters.scales.size() != 1) fail("its output has a scale for each channel, which is not supported");
  ValueId value = context.add(ops::Binary(ops::BinaryKind::Div), {real, context.scalar(parameters.scales[0])});
  value = context.add(ops::Unary(ops::UnaryKind::Round), {value});
  if (!parameters.zeroPoints.empty()) {
    value = context.add(ops::Binary(ops::BinaryKind::Add), {value, context.scalar(parameters.zeroPoints[0])});
  }
  return context.cast(value, output.dtype);  // saturates
}

}  // namespace

ValueId realInput(NodeContext& context, size_t index) {
  const ValueId stored = context.input(index);
  const Quantization& quantization = context.declaredInput(index).quantization;
  return quantization ? context.add(ops::Dequantize(quantization), {stored}) : stored;
}

ValueId finished(NodeContext& context, ValueId value) {
  value = activated(context, value);
  const DeclaredTensor& output = context.declaredOutput();
  return output.quantization && context.dtype(value) == DType::Float32 ? quantized(context, value, output) : value;
}

}  // namespace tflite

const RuleTable& tfLiteRules() {
  static const RuleTable table = [] {
    RuleTable rules;
    for (const auto addFamily :
         {tflite::addControlFlow, tflite::addElementwise, tflite::addConvolution, tflite::addMovement})
      addFamily(rules);
    return rules;
  }();
  return table;
}

}  // namespace opscope::lowering
