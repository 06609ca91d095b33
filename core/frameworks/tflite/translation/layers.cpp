// Convolutions, pools, matrix products and resizing.
#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/resize.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::tflite {
namespace {

using enum DType;

Attributes windowOptions(const Emitter& out, const ops::Window& window, bool dilates) {
  out.requireType({Float32});
  require(window.padding != ops::Padding::Explicit && (dilates || (window.y.dilation == 1 && window.x.dilation == 1)));
  Attributes options{Attribute::ofString("padding", window.padding == ops::Padding::Same ? "SAME" : "VALID"),
                     Attribute::ofInt("stride_w", window.x.stride), Attribute::ofInt("stride_h", window.y.stride)};
  if (dilates) {
    options.insert(options.end(), {Attribute::ofInt("dilation_w_factor", window.x.dilation),
                                   Attribute::ofInt("dilation_h_factor", window.y.dilation)});
  }
  return options;
}

Attributes windowOptions(const Emitter& out, const ops::Window3D& window) {
  const auto& [depth, y, x] = window.axes;
  Attributes options = windowOptions(out, {window.padding, y, x}, true);
  options.insert(options.end(),
                 {Attribute::ofInt("stride_d", depth.stride), Attribute::ofInt("dilation_d_factor", depth.dilation)});
  return options;
}

/// The kernels for floats insist on a bias.
Refs convolution(Emitter& out, std::string op, TensorRef weights, int64_t channels, Attributes options) {
  require(channels > 0);
  const Refs operands{out.input(0), weights};
  return out.finishLayer(std::move(op), operands, std::move(options), out.takeEnding(true), channels);
}

Refs conv2d(Emitter& out, const ops::Conv2D& op) {
  const Shape& kernel = out.view().knownShape(1);
  const Attributes options = windowOptions(out, op.window, true);
  require(!skipsWithSamePadding(op.window, kernel));
  const PartialShape& images = out.view().input(0).knownShape();
  require(kernel.at(2) != 1 || !images || images->back() <= 1);  // its formula is a depthwise convolution
  return convolution(out, "CONV_2D", out.transposedInput(1, {3, 0, 1, 2}), kernel.at(3), options);
}

Refs depthwiseConv2d(Emitter& out, const ops::DepthwiseConv2D& op) {
  Attributes options = windowOptions(out, op.window, true);
  const Shape& kernel = out.view().knownShape(1);
  require(isFullyKnown(kernel) && !skipsWithSamePadding(op.window, kernel));
  const int64_t channels = kernel.at(2) * kernel.at(3);
  options.push_back(Attribute::ofInt("depth_multiplier", kernel[3]));
  return convolution(out, "DEPTHWISE_CONV_2D", out.reshapedInput(1, {1, kernel[0], kernel[1], channels}), channels,
                     options);
}

Refs transposedConv2d(Emitter& out, const ops::TransposedConv2D& op) {
  Attributes options = windowOptions(out, op.window, false);
  Refs operands{out.indices(2), out.transposedInput(1, {2, 0, 1, 3}), out.input(0)};
  return out.finishLayer("TRANSPOSE_CONV", operands, options, out.takeEnding(out.loads("TRANSPOSE_CONV", 3), false));
}

Refs conv3d(Emitter& out, const ops::Conv3D& op) {
  Attributes options = windowOptions(out, op.window);
  return out.finishLayer("CONV_3D", out.inputs(), options, out.takeEnding(true));
}

Refs transposedConv3d(Emitter& out, const ops::TransposedConv3D& op) {
  const Attributes options = windowOptions(out, op.window);
  return out.finish("CONV_3D_TRANSPOSE", {out.indices(2), out.input(1), out.input(0), {}}, options);
}

Refs pool2d(Emitter& out, const ops::Pool2D& op) {
  Attributes options = windowOptions(out, op.window, false);
  require(!skipsWithSamePadding(op.window, {op.kernelHeight, op.kernelWidth}));
  options.insert(options.end(), {Attribute::ofInt("filter_width", op.kernelWidth),
                                 Attribute::ofInt("filter_height", op.kernelHeight), out.takeEnding(false).activation});
  return out.finish(op.kind == ops::PoolKind::Max ? "MAX_POOL_2D" : "AVERAGE_POOL_2D", out.inputs(), options);
}

Refs fullyConnected(Emitter& out, const ops::MatMul& op) {
  const PartialShape& rows = out.view().input(0).knownShape();
  const TensorRef weights = op.transposeB ? out.input(1) : out.transposedInput(1, {1, 0});
  const Attribute keepsAxes = Attribute::ofBool("keep_num_dims", !rows || rows->size() != 2);
  return out.finishLayer("FULLY_CONNECTED", {out.input(0), weights}, {keepsAxes}, out.takeEnding(true));
}

Refs matMul(Emitter& out, const ops::MatMul& op) {
  const OpView view = out.view();
  out.requireType({Float32});
  const bool isPlain = !op.transposeA && view.input(1).knownShape() && view.rank(1) == 2;
  if (isPlain && (view.isConstant(1) || !out.loads("BATCH_MATMUL", 1))) return fullyConnected(out, op);
  for (const size_t index : {0, 1}) out.requireRank(2, 5, index);
  return out.finish("BATCH_MATMUL", out.inputs(),
                    {Attribute::ofBool("adj_x", op.transposeA), Attribute::ofBool("adj_y", op.transposeB)});
}

Refs resize(Emitter& out, const ops::Resize& op) {
  out.requireType({Float32});
  require(!op.alignCorners || !op.halfPixelCenters);
  return out.finish(op.mode == ops::ResizeMode::Bilinear ? "RESIZE_BILINEAR" : "RESIZE_NEAREST_NEIGHBOR",
                    {out.input(0), out.indices(1)},
                    {Attribute::ofBool("align_corners", op.alignCorners),
                     Attribute::ofBool("half_pixel_centers", op.halfPixelCenters)});
}

Refs responseNorm(Emitter& out, const ops::LocalResponseNorm& op) {
  out.requireType({Float32});
  out.requireRank(4, 4);
  return out.finish("LOCAL_RESPONSE_NORMALIZATION", out.inputs(),
                    {Attribute::ofInt("radius", op.radius), Attribute::ofFloat("bias", op.bias),
                     Attribute::ofFloat("alpha", op.alpha), Attribute::ofFloat("beta", op.beta)});
}

}  // namespace

bool skipsWithSamePadding(const ops::Window& window, const Shape& kernel) {
  const auto skips = [](const ops::WindowAxis& axis, int64_t taps) {
    return axis.stride > (taps - 1) * axis.dilation + 1;
  };
  return window.padding == ops::Padding::Same && (skips(window.y, kernel.at(0)) || skips(window.x, kernel.at(1)));
}

void addLayers(OpTable& table) {
  table.add(conv2d);
  table.add(depthwiseConv2d);
  table.add(transposedConv2d);
  table.add(conv3d);
  table.add(transposedConv3d);
  table.add(pool2d);
  table.add(matMul);
  table.add(resize);
  table.add(responseNorm);
}

}  // namespace opscope::tflite
