#include "core/program/ops/convolution.hpp"

#include <algorithm>
#include <cctype>

#include "core/lower/tensorflow/families.hpp"
#include "core/program/ops/movement.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::BinaryKind;

std::string upperCased(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

bool isChannelsFirst(const Node& node) { return upperCased(node.stringOr("data_format", "NHWC")) == "NCHW"; }

/// The height and width entries of an attribute that has one for each axis.
std::pair<int64_t, int64_t> spatialPair(const Node& node, std::string_view key) {
  const std::vector<int64_t> values = node.intsOr(key, {1, 1, 1, 1});
  if (values.size() != 4) fail("its {} must have 4 entries, but has {}", key, values.size());
  const size_t height = isChannelsFirst(node) ? 2 : 1;
  return {values[height], values[height + 1]};
}

ops::Window windowOf(const Node& node) {
  ops::Window window;
  std::tie(window.y.stride, window.x.stride) = spatialPair(node, "strides");
  std::tie(window.y.dilation, window.x.dilation) = spatialPair(node, "dilations");
  const std::string padding = upperCased(node.stringOr("padding", "VALID"));
  if (padding == "SAME") {
    window.padding = ops::Padding::Same;
  } else if (padding == "EXPLICIT") {
    const std::vector<int64_t> pads = node.intsOr("explicit_paddings");
    if (pads.size() != 8) fail("its explicit_paddings must have 8 entries, but has {}", pads.size());
    const size_t top = isChannelsFirst(node) ? 4 : 2;
    window.padding = ops::Padding::Explicit;
    std::tie(window.y.padBefore, window.y.padAfter) = std::pair(pads[top], pads[top + 1]);
    std::tie(window.x.padBefore, window.x.padAfter) = std::pair(pads[top + 2], pads[top + 3]);
  } else if (padding != "VALID") {
    fail("its padding '{}' is not SAME, VALID or EXPLICIT", padding);
  }
  return window;
}

ValueId toChannelsLast(NodeContext& context, ValueId x) {
  return isChannelsFirst(context.node) ? context.transpose(x, {0, 2, 3, 1}) : x;
}

ValueId fromChannelsLast(NodeContext& context, ValueId x) {
  return isChannelsFirst(context.node) ? context.transpose(x, {0, 3, 1, 2}) : x;
}

/// Applies the node's `fused_ops` from `first` on, which take their operands from input `operand` on.
ValueId applyFusedOps(NodeContext& context, ValueId x, size_t first, size_t operand) {
  const std::vector<std::string> fused = context.node.strings("fused_ops");
  for (size_t i = first; i < fused.size(); ++i) {
    const std::string op = upperCased(fused[i]);
    if (op == "BIASADD" || op == "ADD" || op == "PRELU") {
      x = binary(context, op == "PRELU" ? BinaryKind::Prelu : BinaryKind::Add, x, context.input(operand++));
    } else if (op == "RELU" || op == "RELU6") {
      x = context.add(op == "RELU" ? ops::Clamp::relu() : ops::Clamp::relu6(), {x});
    } else if (op == "LEAKYRELU") {
      const auto alpha = static_cast<float>(context.node.floatOr("leakyrelu_alpha", 0.2));
      x = context.add(ops::Unary(ops::UnaryKind::LeakyRelu, alpha), {x});
    } else if (op == "ELU" || op == "SIGMOID" || op == "TANH") {
      using enum ops::UnaryKind;
      x = context.add(ops::Unary(op == "ELU" ? Elu : (op == "SIGMOID" ? Sigmoid : Tanh)), {x});
    } else if (op != "NOOP" && op != "LINEAR" && !op.empty()) {
      fail("its fused op '{}' is not supported. Convert the model again without fusing it", fused[i]);
    }
  }
  return x;
}

template <typename Convolution>
Values convolve(NodeContext& context) {
  const std::vector<std::string> fused = context.node.strings("fused_ops");
  const bool hasBias = !fused.empty() && upperCased(fused[0]) == "BIASADD";
  std::vector<ValueId> operands = promoted(context, context.inputs(0, hasBias ? 3 : 2));
  operands[0] = toChannelsLast(context, operands[0]);
  const ValueId result = context.add(Convolution(windowOf(context.node)), operands);
  return fromChannelsLast(context, applyFusedOps(context, result, hasBias ? 1 : 0, operands.size()));
}

Values convolveTransposed(NodeContext& context) {
  ValueId shape = context.input(0);
  if (isChannelsFirst(context.node)) {
    const auto part = [&](int64_t begin, int64_t size) {
      return context.add(ops::Slice(), {shape, context.ints({begin}), context.ints({size})});
    };
    shape = context.add(ops::Concat(0), {part(0, 1), part(2, 2), part(1, 1)});
  }
  const ValueId x = toChannelsLast(context, context.input(2));
  return fromChannelsLast(context,
                          context.add(ops::TransposedConv2D(windowOf(context.node)), {x, context.input(1), shape}));
}

Values pool(NodeContext& context) {
  const ops::PoolKind kind = context.node.op == "MaxPool" ? ops::PoolKind::Max : ops::PoolKind::Average;
  const auto [height, width] = spatialPair(context.node, "ksize");
  const ops::Pool2D operation(kind, height, width, windowOf(context.node));
  return fromChannelsLast(context, context.add(operation, {toChannelsLast(context, context.input(0))}));
}

Values multiplyMatrices(NodeContext& context) {
  const Node& node = context.node;
  const ops::MatMul product(node.boolOr("transpose_a", node.boolOr("adj_x", false)),
                            node.boolOr("transpose_b", node.boolOr("adj_y", false)));
  return applyFusedOps(context, context.add(product, promoted(context, context.inputs(0, 2))), 0, 2);
}

/// A vector with one entry a channel, shaped so that it broadcasts over the node's first input.
ValueId perChannel(NodeContext& context, ValueId vector) {
  if (!context.node.stringOr("data_format", "NHWC").starts_with("NC")) return vector;
  const Fact x = context.builder.fact(context.input(0));
  Shape shape(std::max<size_t>(x.shape ? x.shape->size() : 4, 2) - 1, 1);
  shape[0] = -1;
  return context.reshape(vector, shape);
}

Values addBias(NodeContext& context) {
  // TF.js ignores the layout here, so models that run there cannot rely on it.
  const bool honoursLayout = context.graph.dialect == Dialect::TensorFlow;
  return binary(context, BinaryKind::Add, context.input(0),
                honoursLayout ? perChannel(context, context.input(1)) : context.input(1));
}

/// (x - mean) / sqrt(variance + epsilon) * scale + offset, as one product and one sum, whose constants fold.
ValueId normalize(NodeContext& context, ValueId scale, ValueId offset, ValueId mean, ValueId variance, double epsilon) {
  const DType dtype = context.dtype(variance);
  const ValueId guarded = binary(context, BinaryKind::Add, variance, context.scalar(epsilon, dtype));
  const ValueId factor =
      binary(context, BinaryKind::Mul, context.add(ops::Unary(ops::UnaryKind::Rsqrt), {guarded}), scale);
  const ValueId shift = binary(context, BinaryKind::Sub, offset, binary(context, BinaryKind::Mul, mean, factor));
  const ValueId scaled = binary(context, BinaryKind::Mul, context.input(0), perChannel(context, factor));
  return binary(context, BinaryKind::Add, scaled, perChannel(context, shift));
}

Values fusedBatchNorm(NodeContext& context) {
  return normalize(context, context.input(1), context.input(2), context.input(3), context.input(4),
                   context.node.floatOr("epsilon", 0.0001));
}

}  // namespace

void addConvolution(RuleTable& rules) {
  rules["Conv2D"] = rules["_FusedConv2D"] = convolve<ops::Conv2D>;
  rules["DepthwiseConv2dNative"] = rules["DepthwiseConv2d"] = convolve<ops::DepthwiseConv2D>;
  rules["FusedDepthwiseConv2dNative"] = rules["_FusedDepthwiseConv2dNative"] = convolve<ops::DepthwiseConv2D>;
  rules["Conv2DBackpropInput"] = convolveTransposed;
  rules["MaxPool"] = rules["AvgPool"] = pool;
  rules["MatMul"] = rules["_FusedMatMul"] = multiplyMatrices;
  rules["BatchMatMul"] = rules["BatchMatMulV2"] = rules["BatchMatMulV3"] = multiplyMatrices;
  rules["BiasAdd"] = rules["BiasAddV1"] = addBias;
  rules["FusedBatchNorm"] = rules["FusedBatchNormV2"] = rules["FusedBatchNormV3"] = fusedBatchNorm;
}

}  // namespace opscope::lowering::tensorflow
