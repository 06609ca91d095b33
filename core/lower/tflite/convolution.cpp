// Convolutions, pooling, matrix products and resizing.
#include "core/program/ops/convolution.hpp"

#include "core/lower/tflite/families.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/resize.hpp"

namespace opscope::lowering::tflite {
namespace {

ops::Window windowOf(const Node& node) {
  const std::string padding = node.stringOr("padding", "SAME");
  if (padding != "SAME" && padding != "VALID") fail("its padding {} is neither SAME nor VALID", padding);
  return {.padding = padding == "SAME" ? ops::Padding::Same : ops::Padding::Valid,
          .y = {.stride = node.intOr("stride_h", 1), .dilation = node.intOr("dilation_h_factor", 1)},
          .x = {.stride = node.intOr("stride_w", 1), .dilation = node.intOr("dilation_w_factor", 1)}};
}

Shape shapeOfRank(NodeContext& context, size_t index, size_t rank) {
  Shape shape = context.inputShape(index);
  if (shape.size() != rank) fail("its input {} has the shape {}, but needs {} axes", index, shapeText(shape), rank);
  return shape;
}

template <typename Convolution>
ValueId convolve(NodeContext& context, ValueId weights) {
  std::vector<ValueId> operands{realInput(context, 0), weights};
  if (context.hasInput(2)) operands.push_back(realInput(context, 2));
  return finished(context, context.add(Convolution(windowOf(context.node)), std::move(operands)));
}

ValueId withBias(NodeContext& context, ValueId value, size_t index) {
  if (!context.hasInput(index)) return value;
  return context.add(ops::Binary(ops::BinaryKind::Add), {value, realInput(context, index)});
}

/// Weights are [out, H, W, in].
Values conv2d(NodeContext& context) {
  return convolve<ops::Conv2D>(context, context.transpose(realInput(context, 1), {1, 2, 3, 0}));
}

/// Weights are [1, H, W, in * multiplier].
Values depthwiseConv2d(NodeContext& context) {
  const Shape weights = shapeOfRank(context, 1, 4);
  // TFLite ignores depth_multiplier, and some converters leave it wrong, so it is the last resort.
  const std::optional<Shape> input = context.builder.fact(context.input(0)).shape;
  const Shape split =
      input && input->size() == 4
          ? Shape{weights[1], weights[2], input->back(), -1}
          : Shape{weights[1], weights[2], -1, std::max<int64_t>(context.node.intOr("depth_multiplier", 1), 1)};
  return convolve<ops::DepthwiseConv2D>(context, context.reshape(realInput(context, 1), split));
}

/// (output shape, weights [out, H, W, in], x, optional bias)
Values transposeConv(NodeContext& context) {
  const ValueId weights = context.transpose(realInput(context, 1), {1, 2, 0, 3});
  const ops::TransposedConv2D operation(windowOf(context.node));
  return finished(context,
                  withBias(context, context.add(operation, {realInput(context, 2), weights, context.input(0)}), 3));
}

/// Weights are [out, in]. Unless it keeps its axes, the input is cut into rows of `in` elements.
Values fullyConnected(NodeContext& context) {
  if (context.node.stringOr("weights_format", "DEFAULT") != "DEFAULT") fail("shuffled weights are not supported");
  const int64_t depth = shapeOfRank(context, 1, 2)[1];
  const std::optional<Shape> shape = context.builder.fact(context.input(0)).shape;
  const bool isMatrix = shape && shape->size() == 2 && shape->back() == depth;
  const bool keepsAxes = context.node.boolOr("keep_num_dims", false);
  const bool isVector = shape && shape->size() == 1;
  ValueId rows = realInput(context, 0);
  if (isVector || (!isMatrix && !keepsAxes)) rows = context.reshape(rows, {-1, depth});
  ValueId product = context.add(ops::MatMul(), {rows, context.transpose(realInput(context, 1), {1, 0})});
  if (isVector && keepsAxes) product = context.reshape(product, {-1});
  return finished(context, withBias(context, product, 2));
}

Values batchMatMul(NodeContext& context) {
  const ops::MatMul operation(context.node.boolOr("adj_x", false), context.node.boolOr("adj_y", false));
  return finished(context, context.add(operation, {realInput(context, 0), realInput(context, 1)}));
}

Rule pool(ops::PoolKind kind) {
  return [kind](NodeContext& context) -> Values {
    const Node& node = context.node;
    const ops::Pool2D operation(kind, node.intOr("filter_height", 1), node.intOr("filter_width", 1), windowOf(node));
    return finished(context, context.add(operation, {realInput(context, 0)}));
  };
}

Rule resize(ops::ResizeMode mode) {
  return [mode](NodeContext& context) -> Values {
    const Node& node = context.node;
    const ops::Resize operation(mode, node.boolOr("align_corners", false), node.boolOr("half_pixel_centers", false));
    return finished(context, context.add(operation, {realInput(context, 0), context.input(1)}));
  };
}

}  // namespace

void addConvolution(RuleTable& rules) {
  rules["CONV_2D"] = conv2d;
  rules["DEPTHWISE_CONV_2D"] = depthwiseConv2d;
  rules["TRANSPOSE_CONV"] = transposeConv;
  rules["FULLY_CONNECTED"] = fullyConnected;
  rules["BATCH_MATMUL"] = batchMatMul;
  rules["MAX_POOL_2D"] = pool(ops::PoolKind::Max);
  rules["AVERAGE_POOL_2D"] = pool(ops::PoolKind::Average);
  rules["RESIZE_BILINEAR"] = resize(ops::ResizeMode::Bilinear);
  rules["RESIZE_NEAREST_NEIGHBOR"] = resize(ops::ResizeMode::Nearest);
}

}  // namespace opscope::lowering::tflite
