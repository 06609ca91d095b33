// Convolutions and pools.
#include "core/frameworks/keras/lowering/layer.hpp"
#include "core/lower/sliding.hpp"

namespace opscope::keras {
namespace {

using ops::PoolKind;

Expr pixelsOf(const Layer& layer) { return layer.isChannelsFirst() ? moveAxis(layer.x(), 1, -1) : layer.x(); }
Expr inOwnLayout(const Layer& layer, const Expr& pixels) {
  return layer.isChannelsFirst() ? moveAxis(pixels, -1, 1) : pixels;
}

Sliding slidingOf(const Layer& layer, const Shape& window, const Shape& strides) {
  const std::string padding = layer.node.stringOr("padding", "valid");
  if (padding != "valid" && padding != "same" && padding != "causal") fail("it has the unknown padding '{}'", padding);
  const Shape dilations = layer.sizes("dilation_rate", window.size(), 1);
  Sliding sliding{padding == "same" ? ops::Padding::Same : ops::Padding::Explicit};
  for (size_t i = 0; i < window.size(); ++i)
    sliding.axes.push_back({strides[i], dilations[i], padding == "causal" ? dilations[i] * (window[i] - 1) : 0});
  return sliding;
}

Sliding slidingOf(const Layer& layer, size_t axes) {
  return slidingOf(layer, layer.sizes("kernel_size", axes, 1), layer.sizes("strides", axes, 1));
}

Results convolution(const Layer& layer, size_t axes) {
  const Expr sums = convolve(pixelsOf(layer), layer.weight("kernel"), layer.weightIf("use_bias", "bias"),
                             slidingOf(layer, axes), layer.node.intOr("groups", 1));
  return activated(layer, inOwnLayout(layer, sums));
}

/// The weights are [window..., channels, multiplier].
Expr channelByChannel(const Layer& layer, size_t axes, const Expr& bias) {
  const Expr weights = layer.weight(layer.optional("kernel") ? "kernel" : "depthwise_kernel");
  Shape shape(axes, 0);
  shape.insert(shape.end(), {1, -1});
  Sliding sliding = slidingOf(layer, axes);
  if (layer.library() == Library::TensorFlowJs && layer.node.op == "DepthwiseConv2D") {
    for (ops::WindowAxis& axis : sliding.axes) axis.dilation = 1;  // its layer takes the option, and does not use it
  }
  return convolve(pixelsOf(layer), regroup(weights, shape), bias, sliding, weights.dim(-2));
}

Results depthwise(const Layer& layer, size_t axes) {
  return activated(layer, inOwnLayout(layer, channelByChannel(layer, axes, layer.weightIf("use_bias", "bias"))));
}

Results separable(const Layer& layer, size_t axes) {
  const Expr sums = convolve(channelByChannel(layer, axes, {}), layer.weight("pointwise_kernel"),
                             layer.weightIf("use_bias", "bias"), {.axes = std::vector<ops::WindowAxis>(axes)});
  return activated(layer, inOwnLayout(layer, sums));
}

/// How much longer than the input times the stride an axis of the result is.
int64_t growthOf(const Layer& layer, const Sliding& sliding, size_t index) {
  const size_t axes = sliding.axes.size();
  const ops::WindowAxis& axis = sliding.axes[index];
  const int64_t reach = (layer.sizes("kernel_size", axes, 1)[index] - 1) * axis.dilation + 1;
  const bool isSame = sliding.padding == ops::Padding::Same;
  if (layer.node.attribute("output_padding") == nullptr) return isSame ? 0 : std::max<int64_t>(reach - axis.stride, 0);
  return (isSame ? reach % 2 : reach) - axis.stride + layer.sizes("output_padding", axes, 0)[index];
}

Results transposed(const Layer& layer, size_t axes) {
  const Expr x = pixelsOf(layer);
  const Sliding sliding = slidingOf(layer, axes);
  Exprs sizes;
  for (size_t i = 0; i < axes; ++i)
    sizes.push_back(sizeOf(x, static_cast<int64_t>(i) + 1) * x.ints({sliding.axes[i].stride}) +
                    x.ints({growthOf(layer, sliding, i)}));
  const Expr sums = plusAny(convolveTransposed(x, layer.weight("kernel"), concat(sizes, 0), sliding),
                            layer.weightIf("use_bias", "bias"));
  return activated(layer, inOwnLayout(layer, sums));
}

Results pooled(const Layer& layer, size_t axes) {
  const Shape window = layer.sizes("pool_size", axes, 2);
  const Shape strides = layer.node.attribute("strides") != nullptr ? layer.sizes("strides", axes, 1) : window;
  const PoolKind kind = layer.node.op.starts_with("Max") ? PoolKind::Max : PoolKind::Average;
  return inOwnLayout(layer, pool(kind, pixelsOf(layer), window, slidingOf(layer, window, strides)));
}

Results pooledWhole(const Layer& layer, size_t axes) {
  const bool keepsAxes = layer.node.boolOr("keepdims", false);
  const auto over = [&](ops::ReduceKind kind, const Expr& x) {
    return reduce(kind, x, axesBetween(1, static_cast<int64_t>(axes) + 1), keepsAxes);
  };
  Expr y = over(layer.node.op.starts_with("GlobalMax") ? ops::ReduceKind::Max : ops::ReduceKind::Mean, pixelsOf(layer));
  if (const Expr mask = layer.maskOf(0); mask && layer.node.op == "GlobalAveragePooling1D") {
    const Expr counts = expandDims(cast(mask, DType::Float32), -1);
    y = over(ops::ReduceKind::Sum, pixelsOf(layer) * counts) / over(ops::ReduceKind::Sum, counts);
  }
  return keepsAxes ? inOwnLayout(layer, y) : y;
}

}  // namespace

void addWindows(LayerRules& rules) {
  const auto add = [&](const char* before, const char* after, size_t mostAxes, Results (*rule)(const Layer&, size_t)) {
    for (size_t axes = 1; axes <= mostAxes; ++axes)
      rules[fmt::format("{}{}D{}", before, axes, after)] = [=](const Layer& layer) { return rule(layer, axes); };
  };
  add("Conv", "", 3, convolution);
  add("Conv", "Transpose", 3, transposed);
  add("DepthwiseConv", "", 2, depthwise);
  add("SeparableConv", "", 2, separable);
  add("MaxPooling", "", 3, pooled);
  add("AveragePooling", "", 3, pooled);
  add("GlobalMaxPooling", "", 3, pooledWhole);
  add("GlobalAveragePooling", "", 3, pooledWhole);
}

}  // namespace opscope::keras
