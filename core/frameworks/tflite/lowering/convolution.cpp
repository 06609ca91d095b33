// Convolutions, pooling, matrix products and resizing.
#include "core/program/ops/convolution.hpp"

#include "core/frameworks/tflite/lowering/families.hpp"
#include "core/frameworks/tflite/lowering/quantization.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/resize.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::lowering::tflite {
namespace {

ops::Window3D window3dOf(const Node& node) {
  const ops::Window flat = windowOf(node);
  const ops::WindowAxis depth{.stride = node.intOr("stride_d", 1), .dilation = node.intOr("dilation_d_factor", 1)};
  return {flat.padding, {depth, flat.y, flat.x}};
}

ValueId withBias(NodeContext& context, ValueId value, size_t index) {
  if (!context.hasInput(index)) return value;
  return context.add(ops::Binary(ops::BinaryKind::Add), {value, realInput(context, index)});
}

/// The operands and the end of a sum of products, whose weights are input 1. Quantised ones are summed as whole
/// numbers, which float32 holds exactly up to 2^24, so that the fast float kernels serve them too.
class Product {
 public:
  Product(NodeContext& context, size_t input, size_t bias)
      : context_(context), input_(input), bias_(bias), isInteger_(isQuantized(context, {input, 1})) {}

  ValueId weights() const { return isInteger_ ? centredInput(context_, 1) : realWeights(context_, 1); }
  ValueId input() const { return isInteger_ ? centredInput(context_, input_) : realInput(context_, input_); }
  ValueId roundedRows(ValueId rows) const {
    return roundedToRange(context_, rows, dynamicRangeOf(context_, input_, 1));
  }
  ValueId images(bool isAsymmetric) const {
    ops::DynamicRange range = dynamicRangeOf(context_, input_, 1);
    if (range != ops::DynamicRange::None && isAsymmetric) range = ops::DynamicRange::Asymmetric;
    return roundedToRange(context_, input(), range, true);
  }

  /// `narrow` is how TFLite's kernel rounds for 8 bits.
  ValueId finish(ValueId sums, ops::Rounding narrow = ops::Rounding::TwiceUp) const {
    if (!isInteger_) return finished(context_, withBias(context_, sums, bias_));
    const bool hasBias = context_.hasInput(bias_);
    const bool isWide = context_.declaredInput(input_).dtype == DType::Int16 &&
                        (!hasBias || context_.declaredInput(bias_).dtype == DType::Int64);
    std::vector<ValueId> operands{sums};
    if (hasBias) operands.push_back(context_.input(bias_));
    return context_.add(ops::Rescale(factors(), outputLevels(context_), isWide ? ops::Rounding::Wide : narrow),
                        std::move(operands));
  }

  template <typename Convolution>
  ValueId convolve(ValueId x, ValueId kernel, ops::Rounding narrow) const {
    const Convolution operation(windowOf(context_.node));
    if (isInteger_ || !context_.hasInput(bias_)) return finish(context_.add(operation, {x, kernel}), narrow);
    return finished(context_, context_.add(operation, {x, kernel, realInput(context_, bias_)}));
  }

 private:
  std::vector<ops::FixedPoint> factors() const {
    const double from = scaleOf(context_.declaredInput(input_));
    const double to = scaleOf(context_.declaredOutput());
    const std::vector<float>& scales = context_.declaredInput(1).quantization.scales;
    std::vector<ops::FixedPoint> result(scales.size());
    std::ranges::transform(scales, result.begin(), [&](float scale) { return ops::FixedPoint::of(from * scale / to); });
    return result;
  }

  NodeContext& context_;
  size_t input_;
  size_t bias_;
  bool isInteger_;
};

/// Weights are [out, H, W, in].
Values conv2d(NodeContext& context) {
  const Product product(context, 0, 2);
  const std::vector<float>& scales = context.declaredInput(1).quantization.scales;
  const bool isPerChannel = std::ranges::adjacent_find(scales, std::not_equal_to()) != scales.end();
  const std::optional<Shape> input = context.builder.fact(context.input(0)).shape;
  const bool isGrouped = input && !input->empty() && input->back() != shapeOfRank(context, 1, 4)[3];
  return product.convolve<ops::Conv2D>(product.images(isPerChannel || isGrouped),
                                       context.transpose(product.weights(), {1, 2, 3, 0}),
                                       isGrouped ? ops::Rounding::Twice : ops::Rounding::TwiceUp);
}

/// Weights are [1, H, W, in * multiplier].
Values depthwiseConv2d(NodeContext& context) {
  const Product product(context, 0, 2);
  const Shape weights = shapeOfRank(context, 1, 4);
  // TFLite ignores depth_multiplier, and some converters leave it wrong, so it is the last resort.
  const std::optional<Shape> input = context.builder.fact(context.input(0)).shape;
  const Shape split =
      input && input->size() == 4
          ? Shape{weights[1], weights[2], input->back(), -1}
          : Shape{weights[1], weights[2], -1, std::max<int64_t>(context.node.intOr("depth_multiplier", 1), 1)};
  const ops::Rounding rounding =
      context.dtype(context.input(0)) == DType::UInt8 ? ops::Rounding::Twice : ops::Rounding::TwiceUp;
  return product.convolve<ops::DepthwiseConv2D>(product.images(true), context.reshape(product.weights(), split),
                                                rounding);
}

/// (output shape, weights [out, H, W, in], x, optional bias)
Values transposeConv(NodeContext& context) {
  const Product product(context, 2, 3);
  const ValueId weights = context.transpose(product.weights(), {1, 2, 0, 3});
  const ops::TransposedConv2D operation(windowOf(context.node));
  return product.finish(context.add(operation, {product.images(true), weights, context.input(0)}));
}

Values conv3d(NodeContext& context) {
  const ValueId sums =
      context.add(ops::Conv3D(window3dOf(context.node)), {realInput(context, 0), realInput(context, 1)});
  return finished(context, withBias(context, sums, 2));
}

/// (output shape, weights, x, optional bias)
Values transposeConv3d(NodeContext& context) {
  const ops::TransposedConv3D operation(window3dOf(context.node));
  const ValueId sums = context.add(operation, {realInput(context, 2), realInput(context, 1), context.input(0)});
  return finished(context, withBias(context, sums, 3));
}

/// Weights are [out, in]. Unless it keeps its axes, the input is cut into rows of `in` elements.
Values fullyConnected(NodeContext& context) {
  if (context.node.stringOr("weights_format", "DEFAULT") != "DEFAULT") fail("shuffled weights are not supported");
  const Product product(context, 0, 2);
  const int64_t depth = shapeOfRank(context, 1, 2)[1];
  const std::optional<Shape> shape = context.builder.fact(context.input(0)).shape;
  const bool isMatrix = shape && shape->size() == 2 && shape->back() == depth;
  const bool keepsAxes = context.node.boolOr("keep_num_dims", false);
  const bool isVector = shape && shape->size() == 1;
  ValueId rows = product.input();
  if (isVector || (!isMatrix && !keepsAxes)) rows = context.reshape(rows, {-1, depth});
  ValueId sums = context.add(ops::MatMul(false, true), {product.roundedRows(rows), product.weights()});
  if (isVector && keepsAxes) sums = context.reshape(sums, {-1});
  return product.finish(sums);
}

Values batchMatMul(NodeContext& context) {
  const Product product(context, 0, 2);
  const bool isTransposed = context.node.boolOr("adj_x", false);
  const ops::MatMul operation(isTransposed, context.node.boolOr("adj_y", false));
  const ValueId left = isTransposed ? product.input() : product.roundedRows(product.input());
  return product.finish(context.add(operation, {left, product.weights()}));
}

ValueId pooled(NodeContext& context, ops::PoolKind kind, ValueId value) {
  const Node& node = context.node;
  return context.add(ops::Pool2D(kind, node.intOr("filter_height", 1), node.intOr("filter_width", 1), windowOf(node)),
                     {value});
}

/// Rounds a mean of quantised integers to the output's integer type. Pools and resizing average the integers as they
/// are stored, even where input and output have different scales, so no scale or zero point is applied here.
ValueId roundedMean(NodeContext& context, ValueId mean) {
  ops::Levels levels = outputLevels(context);
  levels.zeroPoint = 0;
  // A float kernel may multiply by a reciprocal, and so leave an exact half just short.
  return context.add(ops::Quantize(context.dtype(mean) == DType::Float32 ? 1 - 0x1p-22F : 1, levels), {mean});
}

Rule pool(ops::PoolKind kind) {
  return [kind](NodeContext& context) -> Values {
    if (!isQuantized(context)) return finished(context, pooled(context, kind, realInput(context, 0)));
    const DType exact = elementSize(context.declaredOutput().dtype) == 1 ? DType::Float32 : DType::Float64;
    return roundedMean(context, pooled(context, kind, context.cast(context.input(0), exact)));
  };
}

Values l2Pool(NodeContext& context) {
  const ValueId squares = context.add(ops::Unary(ops::UnaryKind::Square), {realInput(context, 0)});
  return finished(context,
                  context.add(ops::Unary(ops::UnaryKind::Sqrt), {pooled(context, ops::PoolKind::Average, squares)}));
}

Rule resize(ops::ResizeMode mode) {
  return [mode](NodeContext& context) -> Values {
    const Node& node = context.node;
    const ops::Resize operation(mode, node.boolOr("align_corners", false), node.boolOr("half_pixel_centers", false));
    const DType dtype = context.dtype(context.input(0));
    if (mode == ops::ResizeMode::Bilinear && (dtype == DType::Int8 || dtype == DType::Int16)) {
      return context.add(ops::FixedPointResize(operation), context.inputs(0, 2));
    }
    if (!isQuantized(context)) return context.cast(context.add(operation, context.inputs(0, 2)), dtype);
    return roundedMean(context,
                       context.add(operation, {context.cast(context.input(0), DType::Float32), context.input(1)}));
  };
}

}  // namespace

void addConvolution(RuleTable& rules) {
  rules["CONV_2D"] = conv2d;
  rules["DEPTHWISE_CONV_2D"] = depthwiseConv2d;
  rules["TRANSPOSE_CONV"] = transposeConv;
  rules["FULLY_CONNECTED"] = fullyConnected;
  rules["BATCH_MATMUL"] = batchMatMul;
  rules["CONV_3D"] = conv3d;
  rules["CONV_3D_TRANSPOSE"] = transposeConv3d;
  rules["L2_POOL_2D"] = l2Pool;
  rules["MAX_POOL_2D"] = pool(ops::PoolKind::Max);
  rules["AVERAGE_POOL_2D"] = pool(ops::PoolKind::Average);
  rules["RESIZE_BILINEAR"] = resize(ops::ResizeMode::Bilinear);
  rules["RESIZE_NEAREST_NEIGHBOR"] = resize(ops::ResizeMode::Nearest);
}

}  // namespace opscope::lowering::tflite
