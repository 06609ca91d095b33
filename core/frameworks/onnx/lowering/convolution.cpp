#include <algorithm>
#include <utility>

#include "core/frameworks/onnx/lowering/activations.hpp"
#include "core/frameworks/onnx/lowering/windows.hpp"
#include "core/program/ops/indexing.hpp"

namespace opscope::onnx {
namespace {

Shape windowOf(const Expr& weights) {
  const Shape shape = weights.shape();
  if (shape.size() < 3) fail("weights of shape {} hold no window", shapeText(shape));
  return {shape.begin() + 2, shape.end()};
}

/// From [a, b, window...] to [window..., b, a].
Expr windowFirst(const Expr& weights) {
  std::vector<int64_t> order = axesBetween(2, weights.rank());
  order.insert(order.end(), {1, 0});
  return transpose(weights, order);
}

Results fusedConvolution(const Call& call) {
  const Expr y = plusAny(convolution(call.node, call[0], call[1], call.optional(2)), call.optional(3));
  if (call.node.attribute("activation") == nullptr) return y;
  const Attribute* stated = call.node.attribute("activation_params");
  const auto parameter = [&](size_t i) {
    return stated != nullptr && i < stated->floats.size() ? std::optional(stated->floats[i]) : std::nullopt;
  };
  return activate(requiredActivation(call.node.stringOr("activation", ""), parameter(0), parameter(1)), y);
}

/// How much to cut off each end of an axis of the full transposed convolution. A negative amount adds zeros.
std::pair<int64_t, int64_t> cropOf(const Call& call, const ops::WindowAxis& axis, int64_t index, const Shape& window) {
  const std::string rule = call.node.stringOr("auto_pad", "NOTSET");
  const int64_t extra = call.node.intsOr("output_padding", Shape(window.size())).at(index);
  const Shape wanted = call.node.intsOr("output_shape");
  if (extra < 0 || extra > INT16_MAX) fail("its output padding {} is out of range", extra);
  if (wanted.empty() && !rule.starts_with("SAME")) return {axis.padBefore, axis.padAfter - extra};
  int64_t total = (window[index] - 1) * axis.dilation + 1 + extra - axis.stride;
  if (!wanted.empty()) {
    if (wanted.size() < window.size()) fail("its output shape {} has too few sizes", shapeText(wanted));
    total += call[0].dim(index + 2) * axis.stride -
             std::clamp<int64_t>(wanted[wanted.size() - window.size() + index], 0, kToTheEnd);
  } else {
    total = std::max<int64_t>(total, 0);
  }
  const int64_t half = std::max<int64_t>(total, 0) / 2;
  const int64_t before = rule == "SAME_UPPER" ? half : std::max<int64_t>(total, 0) - half;
  return {before, total - before - extra};
}

Results transposedConvolution(const Call& call) {
  const Shape window = windowOf(call[1]);
  const int64_t axes = std::ssize(window);
  if (call.node.intsOr("output_padding", window).size() != window.size())
    fail("its output padding does not fit its window");
  const Expr x = channelsLast(call[0], axes);
  Sliding sliding = statedSliding(call.node, axes);
  Exprs sizes;
  std::vector<int64_t> zeros(2 * x.rank());
  for (int64_t i = 0; i < axes; ++i) {
    ops::WindowAxis& axis = sliding.axes[i];
    ops::resolveAxis(ops::Padding::Same, axis, 1, window[i]);  // refuses a window out of range
    auto [before, after] = cropOf(call, axis, i, window);
    // Less than a stride of zeros at the end is still a result whose convolution has the input's size.
    if (after <= -axis.stride) zeros[2 * i + 3] = -std::exchange(after, 0);
    axis.padBefore = before;
    axis.padAfter = std::max<int64_t>(after, 0);
    const int64_t offset = (window[i] - 1) * axis.dilation + 1 - axis.stride - before - after;
    sizes.push_back(sizeOf(x, i + 1) * x.ints({axis.stride}) + x.ints({offset}));
  }
  const int64_t groups = call.node.intOr("group", 1);
  Exprs parts = split(x, -1, groups);
  const Exprs filters = split(windowFirst(call[1]), -1, groups);
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = convolveTransposed(parts[i], filters[i], concat(sizes, 0), sliding);
  return channelsFirst(plusAny(pad(concat(parts, -1), zeros), call.optional(2)), axes);
}

/// Adds each column's taps back into the picture that they would be read from.
Results columnsToImage(const Call& call) {
  const Shape sizes = call[1].integers();
  const Shape window = call[2].integers();
  const int64_t pixels = elementCount(sizes);
  Tensor table = tapTable(sizes, window, statedSliding(call.node, window.size()));
  std::ranges::replace(table.values<int64_t>(), -1, pixels);  // a spare pixel takes what falls into the padding
  const int64_t taps = table.shape().back();
  const Expr columns = transpose(regroup(call[0], {0, -1, taps, table.size() / taps}), {3, 2, 0, 1});
  const Expr blank = broadcastTo(columns.like(0), columns.ints({pixels + 1, columns.dim(2), columns.dim(3)}));
  const Expr image = compute(ops::ScatterNd(ops::Combine::Add),
                             {blank, blank.constant(table.reshaped({table.size() / taps, taps, 1})), columns});
  Shape shape{0, 0};
  shape.insert(shape.end(), sizes.begin(), sizes.end());
  return regroup(transpose(slice(image, 0, 0, pixels), {1, 2, 0}), shape);
}

}  // namespace

Expr convolution(const Node& node, const Expr& x, const Expr& weights, const Expr& bias) {
  const Shape window = windowOf(weights);
  const Expr pixels = channelsLast(x, std::ssize(window));
  const Expr y = convolve(pixels, windowFirst(weights), bias, slidingOf(node, pixels, window), node.intOr("group", 1));
  return channelsFirst(y, std::ssize(window));
}

void addConvolution(OpRules& rules) {
  rules["Conv"] =
      keepingRank([](const Call& call) { return convolution(call.node, call[0], call[1], call.optional(2)); });
  rules["com.microsoft.FusedConv"] = keepingRank(fusedConvolution);
  rules["ConvTranspose"] = keepingRank(transposedConvolution);
  rules["Col2Im"] = {columnsToImage};
}

}  // namespace opscope::onnx
