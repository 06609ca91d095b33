// Convolutions and what is fused into them, in simpler forms.
#include <algorithm>
#include <numeric>

#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

using lowering::tensorflow::isChannelsFirst;

/// The order of axes that takes the channels from the second place to the last, or back.
std::vector<int64_t> movingChannels(size_t rank, bool toEnd) {
  std::vector<int64_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, toEnd ? order.begin() + 2 : order.end() - 1, order.end());
  return order;
}

Results channelsLast(Sketch& sketch) {
  const Node& node = sketch.node;
  const size_t picture = node.op.ends_with("BackpropInput") ? 2 : 0;
  const size_t rank = node.stringOr("data_format", "").size();
  if (!isChannelsFirst(node) || (rank != 4 && rank != 5) || sketch.rank(picture).value_or(rank) != rank) return {};
  std::vector<Attribute> changes{Attribute::ofString("data_format", rank == 4 ? "NHWC" : "NDHWC")};
  for (const char* key : {"strides", "dilations", "ksize", "explicit_paddings"}) {
    std::vector<int64_t> values = node.intsOr(key);
    const auto perAxis = static_cast<ptrdiff_t>(values.size() / rank);
    if (perAxis == 0) continue;
    std::rotate(values.begin() + perAxis, values.begin() + 2 * perAxis, values.end());
    changes.push_back(Attribute::ofInts(key, values));
  }
  std::vector<Expr> operands = sketch.inputs();
  operands.at(picture) = transpose(operands.at(picture), movingChannels(rank, true));
  if (picture != 0) operands[0] = gather(operands[0], sketch.ints(movingChannels(rank, true)), 0);
  for (size_t i = 2; i < operands.size() && node.attribute("fused_ops") != nullptr; ++i) {
    if (sketch.rank(i) == 3) operands[i] = transpose(operands[i], {1, 2, 0});
    if (sketch.rank(i) == 4) operands[i] = transpose(operands[i], {0, 2, 3, 1});
  }
  return transpose(redone(sketch, operands, changes).at(0), movingChannels(rank, false));
}

Results biasAsSum(Sketch& sketch) {
  if (!isChannelsFirst(sketch.node)) return sketch.input(0) + sketch.input(1);
  Shape shape(std::max<size_t>(inputSizes(sketch, 0).size(), 2) - 1, 1);
  shape[0] = -1;
  return sketch.input(0) + reshape(sketch.input(1), shape);
}

/// `next` hands out the node's operands in turn.
Expr applyFused(Expr x, const std::string& op, const std::function<Expr()>& next) {
  Sketch& sketch = *x.sketch;
  const Node& node = sketch.node;
  if (op == "BiasAdd" || op == "Add") return x + next();
  if (op == "Prelu") return sketch.op(op, {x, next()});
  if (op == "LeakyRelu") return sketch.op(op, {x}, {Attribute::ofFloat("alpha", node.floatOr("leakyrelu_alpha", 0.2))});
  if (op != "FusedBatchNorm") return op == "NoOp" ? x : unary(op, x);
  const Expr scale = next();
  const Expr offset = next();
  const Expr mean = next();
  const Expr factor = unary("Rsqrt", next() + node.floatOr("epsilon", 0.0001)) * scale;
  return x * factor + (offset - mean * factor);
}

Results unfuse(Sketch& sketch) {
  const Node& node = sketch.node;
  if (isChannelsFirst(node)) return {};
  const Node plain = renamed(
      node, node.op == "_FusedMatMul" ? "MatMul" : (node.op == "_FusedConv2D" ? "Conv2D" : "DepthwiseConv2dNative"),
      {"fused_ops", "epsilon", "leakyrelu_alpha", "TArgs", "num_args", "num_host_args", "filter_format"});
  Expr x = sketch.like(plain, {sketch.input(0), sketch.input(1)});
  size_t operand = 2;
  for (const std::string& op : node.strings("fused_ops"))
    x = applyFused(x, op, [&] { return sketch.input(operand++); });
  return x;
}

/// One ordinary convolution gives each place within a stride its own channels, which are then spread out. That costs
/// no more multiplications than the original, where inserting zeros would cost the square of the stride.
Results transposedConvolution(Sketch& sketch) {
  const Node& node = sketch.node;
  const std::vector<int64_t> strides = node.intsOr("strides");
  if (isChannelsFirst(node) || !sketch.certainShape(1) || elementCount(node.intsOr("dilations", {1})) != 1) return {};
  const Shape& kernel = *sketch.certainShape(1);
  const int64_t down = strides.at(1);
  const int64_t across = strides.at(2);
  const int64_t high = (kernel.at(0) + down - 1) / down;
  const int64_t wide = (kernel.at(1) + across - 1) / across;

  Expr weights = pad(sketch.input(1), {0, high * down - kernel[0], 0, wide * across - kernel[1], 0, 0, 0, 0});
  weights = reshape(weights, {high, down, wide, across, kernel.at(2), kernel.at(3)});
  weights = sketch.op("ReverseV2", {weights, sketch.ints({0, 2})});
  weights = reshape(transpose(weights, {0, 2, 5, 1, 3, 4}), {high, wide, kernel[3], -1});

  const Expr x = sketch.input(2);
  const Expr phases = sketch.op("Conv2D", {pad(x, {0, 0, high - 1, high, wide - 1, wide, 0, 0}), weights},
                                {Attribute::ofInts("strides", {1, 1, 1, 1}), Attribute::ofString("padding", "VALID"),
                                 Attribute::ofString("data_format", "NHWC")});
  const Expr columns = sizeOf(phases, 2);
  const Expr rows =
      transpose(reshapeTo(phases, {sketch.ints({-1}), columns, sketch.ints({down, across * kernel[2]})}), {0, 2, 1, 3});
  const Expr spread = reshapeTo(
      rows, {sizeOf(x, 0), sketch.ints({-1}), columns * static_cast<double>(across), sketch.ints({kernel[2]})});

  const std::vector<int64_t> pads = node.intsOr("explicit_paddings", std::vector<int64_t>(8));
  Expr corner = sketch.ints({pads.at(2), pads.at(4)});
  if (node.stringOr("padding", "VALID") == "SAME") {
    const Expr reach = (real(part(shapeOf(x), 1, 2)) - 1) * real(sketch.ints({down, across})) +
                       real(sketch.ints({kernel[0], kernel[1]}));
    corner = whole(binary("Maximum", reach - real(part(sketch.input(0), 1, 2)), 0) * 0.5);
  }
  return slice(spread, concat({sketch.ints({0}), corner, sketch.ints({0})}), sketch.input(0));
}

}  // namespace

Rules convolutionRules() {
  return {
      {{"Conv2D", "_FusedConv2D", "DepthwiseConv2dNative", "FusedDepthwiseConv2dNative", "Conv2DBackpropInput",
        "MaxPool", "AvgPool", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", "DepthToSpace", "SpaceToDepth",
        "Conv3D", "MaxPool3D", "AvgPool3D", "DepthwiseConv2dNativeBackpropInput"},
       "in NHWC, between transposes",
       channelsLast},
      {{"_FusedConv2D", "FusedDepthwiseConv2dNative", "_FusedMatMul"},
       "with its bias and activation as nodes of their own",
       unfuse},
      {{"Conv2DBackpropInput"}, "as an ordinary convolution whose channels are spread out", transposedConvolution},
      {{"BiasAdd"}, "as a sum", biasAsSum},
  };
}

}  // namespace opscope::rewrite
