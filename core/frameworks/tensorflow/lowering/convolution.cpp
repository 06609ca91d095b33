#include "core/program/ops/convolution.hpp"

#include <algorithm>

#include "core/frameworks/tensorflow/lowering/families.hpp"
#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/program/ops/matrix.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::BinaryKind;

/// A batch normalisation as one product and one sum for each channel, whose constants fold.
struct ChannelLine {
  ValueId factor;
  ValueId shift;
};

/// (x - mean) / sqrt(variance + epsilon) * scale + offset
ChannelLine lineOf(NodeContext& context, ValueId scale, ValueId offset, ValueId mean, ValueId variance,
                   double epsilon) {
  const DType dtype = context.dtype(variance);
  const ValueId guarded = binary(context, BinaryKind::Add, variance, context.scalar(epsilon, dtype));
  const ValueId factor =
      binary(context, BinaryKind::Mul, context.add(ops::Unary(ops::UnaryKind::Rsqrt), {guarded}), scale);
  return {factor, binary(context, BinaryKind::Sub, offset, binary(context, BinaryKind::Mul, mean, factor))};
}

/// An operand of a fused op, for a result whose channels come last. A vector has one entry a channel in either layout.
ValueId fusedOperand(NodeContext& context, size_t index) {
  const ValueId operand = context.input(index);
  const size_t rank = context.builder.fact(operand).knownShape().value_or(Shape{}).size();
  if (rank == 3 && isChannelsFirst(context.node)) return context.transpose(operand, {1, 2, 0});
  return rank == 4 ? toChannelsLast(context, operand) : operand;
}

/// Applies the node's `fused_ops` from `first` on, which take their operands from input `operand` on.
ValueId applyFusedOps(NodeContext& context, ValueId x, size_t first, size_t operand) {
  const std::vector<std::string> fused = context.node.strings("fused_ops");
  for (size_t i = first; i < fused.size(); ++i) {
    const std::string op = upperCased(fused[i]);
    if (op == "BIASADD" || op == "ADD" || op == "PRELU") {
      x = binary(context, op == "PRELU" ? BinaryKind::Prelu : BinaryKind::Add, x, fusedOperand(context, operand++));
    } else if (op == "FUSEDBATCHNORM") {
      const ChannelLine line =
          lineOf(context, context.input(operand), context.input(operand + 1), context.input(operand + 2),
                 context.input(operand + 3), context.node.floatOr("epsilon", 0.0001));
      x = binary(context, BinaryKind::Add, binary(context, BinaryKind::Mul, x, line.factor), line.shift);
      operand += 4;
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

ValueId partOf(NodeContext& context, ValueId vector, int64_t begin, int64_t size) {
  return context.add(ops::Slice(), {vector, context.ints({begin}), context.ints({size})});
}

/// The shape that a transposed convolution gives, with its channels last. The node may name only its height and width.
ValueId transposedShape(NodeContext& context) {
  const ValueId given = context.input(0);
  if (context.builder.fact(given).shape == Shape{2}) {
    const auto sizeOf = [&](size_t input, int64_t axis) {
      return partOf(context, context.add(ops::ShapeOf(), {context.input(input)}), axis, 1);
    };
    return context.add(ops::Concat(0), {sizeOf(2, 0), given, sizeOf(1, 2)});
  }
  if (!isChannelsFirst(context.node)) return given;
  return context.add(ops::Concat(0),
                     {partOf(context, given, 0, 1), partOf(context, given, 2, 2), partOf(context, given, 1, 1)});
}

Values convolveTransposed(NodeContext& context) {
  const ValueId filter = context.node.op == "Conv2DBackpropInput" ? context.input(1) : fullFilter(context);
  const ValueId shape = transposedShape(context);
  const ValueId x = toChannelsLast(context, context.input(2));
  return fromChannelsLast(context, context.add(ops::TransposedConv2D(windowOf(context.node)), {x, filter, shape}));
}

/// The largest of each group of neighbouring channels: the only pooling over channels that TensorFlow has.
ValueId poolChannels(NodeContext& context, const Node& node, int64_t group) {
  const std::vector<int64_t> window{1, 1, 1, group};
  if (node.op == "AvgPool" || node.intsOr("ksize") != window || node.intsOr("strides") != window) {
    fail("only MaxPool pools over channels, and its ksize and strides must then both be {}", shapeText(window));
  }
  const ValueId places = partOf(context, context.add(ops::ShapeOf(), {context.input(0)}), 0, 3);
  const ValueId shape = context.add(ops::Concat(0), {places, context.ints({-1, group})});
  const ValueId groups = context.add(ops::Reshape(), {context.input(0), shape});
  return context.add(ops::Reduce(ops::ReduceKind::Max, false), {groups, context.ints({-1})});
}

Values pool(NodeContext& context) {
  Node node = context.node;
  if (node.op == "MaxPoolV2") {
    node.set(Attribute::ofInts("ksize", context.constantInput(1).integers()));
    node.set(Attribute::ofInts("strides", context.constantInput(2).integers()));
  }
  const auto [height, width] = spatialPair(node, "ksize");
  const int64_t channels = node.intsOr("ksize", {1, 1, 1, 1})[isChannelsFirst(node) ? 1 : 3];
  if (channels != 1) return poolChannels(context, node, channels);
  const ops::Pool2D operation(node.op == "AvgPool" ? ops::PoolKind::Average : ops::PoolKind::Max, height, width,
                              windowOf(node));
  return fromChannelsLast(context, context.add(operation, {toChannelsLast(context, context.input(0))}));
}

Values multiplyMatrices(NodeContext& context) {
  const Node& node = context.node;
  const ops::MatMul product(node.boolOr("transpose_a", node.boolOr("adj_x", false)),
                            node.boolOr("transpose_b", node.boolOr("adj_y", false)));
  std::vector<ValueId> operands = promoted(context, context.inputs(0, 2));
  if (node.op == "BatchMatMulV3" && node.attribute("Tout") != nullptr) {
    for (ValueId& operand : operands) operand = context.cast(operand, node.typeOr("Tout", DType::Float32));
  }
  return applyFusedOps(context, context.add(product, operands), 0, 2);
}

/// The rank of the node's first input, or else the one that its layout names.
size_t pictureRank(NodeContext& context) {
  const PartialShape shape = context.builder.fact(context.input(0)).knownShape();
  return shape ? shape->size() : context.node.stringOr("data_format", "NHWC").size();
}

/// A vector with one entry a channel, shaped so that it broadcasts over the node's first input.
ValueId perChannel(NodeContext& context, ValueId vector) {
  if (!context.node.stringOr("data_format", "NHWC").starts_with("NC")) return vector;
  Shape shape(std::max<size_t>(pictureRank(context), 2) - 1, 1);
  shape[0] = -1;
  return context.reshape(vector, shape);
}

Values addBias(NodeContext& context) {
  return binary(context, BinaryKind::Add, context.input(0), perChannel(context, context.input(1)));
}

ValueId normalize(NodeContext& context, ChannelLine line) {
  const ValueId scaled = binary(context, BinaryKind::Mul, context.input(0), perChannel(context, line.factor));
  return binary(context, BinaryKind::Add, scaled, perChannel(context, line.shift));
}

/// The mean and the variance of each channel of the node's first input.
std::pair<ValueId, ValueId> momentsOf(NodeContext& context) {
  std::vector<int64_t> axes{0};
  const auto rank = static_cast<int64_t>(pictureRank(context));
  for (int64_t axis = 1; axis < rank - 1; ++axis) axes.push_back(isChannelsFirst(context.node) ? axis + 1 : axis);
  const auto meanOf = [&](ValueId value) {
    return context.add(ops::Reduce(ops::ReduceKind::Mean, false), {value, context.ints(axes)});
  };
  const ValueId mean = meanOf(context.input(0));
  return {mean, meanOf(binary(context, BinaryKind::SquaredDifference, context.input(0), perChannel(context, mean)))};
}

/// What a batch normalisation in training reports: the batch's moments, blended into the stored ones if it is told to.
std::pair<ValueId, ValueId> runningMoments(NodeContext& context, ValueId mean, ValueId variance) {
  using enum BinaryKind;
  const DType dtype = context.dtype(variance);
  const auto sizeOf = [&](ValueId value) {
    const ValueId shape = context.cast(context.add(ops::ShapeOf(), {value}), dtype);
    return context.add(ops::Reduce(ops::ReduceKind::Prod, false), {shape, context.ints({0})});
  };
  const ValueId one = context.scalar(1, dtype);
  const ValueId samples = binary(context, Div, sizeOf(context.input(0)), sizeOf(mean));
  const ValueId degreesOfFreedom = binary(context, Maximum, binary(context, Sub, samples, one), one);
  const ValueId unbiased = binary(context, Mul, variance, binary(context, Div, samples, degreesOfFreedom));

  const double share = context.node.floatOr("exponential_avg_factor", 1);
  if (share == 1) return {mean, unbiased};
  const auto blended = [&](ValueId stored, ValueId fresh) {
    return binary(context, Add, binary(context, Mul, stored, context.scalar(1 - share, dtype)),
                  binary(context, Mul, fresh, context.scalar(share, dtype)));
  };
  return {blended(context.input(3), mean), blended(context.input(4), unbiased)};
}

Values fusedBatchNorm(NodeContext& context) {
  const bool isTraining = context.node.boolOr("is_training", true);
  const auto [mean, variance] = isTraining ? momentsOf(context) : std::pair(context.input(3), context.input(4));
  const double epsilon = context.node.floatOr("epsilon", 0.0001);
  const ValueId result =
      normalize(context, lineOf(context, context.input(1), context.input(2), mean, variance, epsilon));
  if (!isTraining) return result;
  const auto [runningMean, runningVariance] = runningMoments(context, mean, variance);
  return {result, runningMean, runningVariance};
}

Values globalBatchNorm(NodeContext& context) {
  const bool scales = context.node.boolOr("scale_after_normalization", false);
  const ValueId scale = scales ? context.input(4) : context.scalar(1, context.dtype(context.input(2)));
  return normalize(context, lineOf(context, scale, context.input(3), context.input(1), context.input(2),
                                   context.node.floatOr("variance_epsilon", 0.001)));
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
