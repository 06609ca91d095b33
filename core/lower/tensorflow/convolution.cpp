#include "core/program/ops/convolution.hpp"

#include <algorithm>

#include "core/lower/tensorflow/families.hpp"
#include "core/lower/tensorflow/layout.hpp"
#include "core/program/ops/matrix.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::BinaryKind;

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

/// A depthwise filter [H, W, C, M] as the full one [H, W, C, C * M] that does the same.
ValueId fullFilter(NodeContext& context) {
  const Shape shape = context.inputShape(1);
  if (shape.size() != 4) fail("its filter must have rank 4, but its shape is {}", shapeText(shape));
  const ValueId diagonals = context.add(ops::SetDiagonal(), {context.transpose(context.input(1), {0, 1, 3, 2})});
  return context.reshape(context.transpose(diagonals, {0, 1, 3, 4, 2}), {shape[0], shape[1], shape[2], -1});
}

Values convolveTransposed(NodeContext& context) {
  const ValueId filter = context.node.op == "Conv2DBackpropInput" ? context.input(1) : fullFilter(context);
  ValueId shape = context.input(0);
  if (isChannelsFirst(context.node)) {
    const auto part = [&](int64_t begin, int64_t size) {
      return context.add(ops::Slice(), {shape, context.ints({begin}), context.ints({size})});
    };
    shape = context.add(ops::Concat(0), {part(0, 1), part(2, 2), part(1, 1)});
  }
  const ValueId x = toChannelsLast(context, context.input(2));
  return fromChannelsLast(context, context.add(ops::TransposedConv2D(windowOf(context.node)), {x, filter, shape}));
}

Values pool(NodeContext& context) {
  Node node = context.node;
  if (node.op == "MaxPoolV2") {
    node.set(Attribute::ofInts("ksize", context.constantInput(1).integers()));
    node.set(Attribute::ofInts("strides", context.constantInput(2).integers()));
  }
  const auto [height, width] = spatialPair(node, "ksize");
  const ops::Pool2D operation(node.op == "AvgPool" ? ops::PoolKind::Average : ops::PoolKind::Max, height, width,
                              windowOf(node));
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

/// The mean and the variance of each channel of the node's first input.
std::pair<ValueId, ValueId> momentsOf(NodeContext& context) {
  const Fact x = context.builder.fact(context.input(0));
  std::vector<int64_t> axes{0};
  const int64_t rank = x.shape ? std::ssize(*x.shape) : 4;
  for (int64_t axis = 1; axis < rank - 1; ++axis) axes.push_back(isChannelsFirst(context.node) ? axis + 1 : axis);
  const auto meanOf = [&](ValueId value) {
    return context.add(ops::Reduce(ops::ReduceKind::Mean, false), {value, context.ints(axes)});
  };
  const ValueId mean = meanOf(context.input(0));
  return {mean, meanOf(binary(context, BinaryKind::SquaredDifference, context.input(0), perChannel(context, mean)))};
}

Values fusedBatchNorm(NodeContext& context) {
  // TF.js always uses the stored moments.
  const bool isTraining = !isTfjs(context) && context.node.boolOr("is_training", true);
  const auto [mean, variance] = isTraining ? momentsOf(context) : std::pair(context.input(3), context.input(4));
  return normalize(context, context.input(1), context.input(2), mean, variance,
                   context.node.floatOr("epsilon", 0.0001));
}

Values globalBatchNorm(NodeContext& context) {
  const bool scales = context.node.boolOr("scale_after_normalization", false);
  const ValueId scale = scales ? context.input(4) : context.scalar(1, context.dtype(context.input(2)));
  return normalize(context, scale, context.input(3), context.input(1), context.input(2),
                   context.node.floatOr("variance_epsilon", 0.001));
}

}  // namespace

void addConvolution(RuleTable& rules) {
  rules["Conv2D"] = rules["_FusedConv2D"] = convolve<ops::Conv2D>;
  rules["DepthwiseConv2dNative"] = rules["DepthwiseConv2d"] = convolve<ops::DepthwiseConv2D>;
  rules["FusedDepthwiseConv2dNative"] = rules["_FusedDepthwiseConv2dNative"] = convolve<ops::DepthwiseConv2D>;
  rules["Conv2DBackpropInput"] = rules["DepthwiseConv2dNativeBackpropInput"] = convolveTransposed;
  rules["MaxPool"] = rules["MaxPoolV2"] = rules["AvgPool"] = pool;
  rules["MatMul"] = rules["_FusedMatMul"] = multiplyMatrices;
  rules["BatchMatMul"] = rules["BatchMatMulV2"] = rules["BatchMatMulV3"] = multiplyMatrices;
  rules["BiasAdd"] = rules["BiasAddV1"] = addBias;
  rules["FusedBatchNorm"] = rules["FusedBatchNormV2"] = rules["FusedBatchNormV3"] = fusedBatchNorm;
  rules["BatchNormWithGlobalNormalization"] = globalBatchNorm;
}

}  // namespace opscope::lowering::tensorflow
