#include <algorithm>
#include <cmath>

#include "core/frameworks/onnx/lowering/windows.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::onnx {
namespace {

using ops::PoolKind;
using ops::ReduceKind;

/// With `ceil_mode` one more window may hang over the end, unless it would start in the padding.
Sliding withOverhang(Sliding sliding, const Node& node, const Expr& x, const Shape& window) {
  if (!node.boolOr("ceil_mode", false) || sliding.padding == ops::Padding::Same) return sliding;
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    ops::WindowAxis& axis = sliding.axes[i];
    if (axis.stride == 1) continue;
    const int64_t filled = x.dim(i + 1) + axis.padBefore;
    const int64_t room = filled + axis.padAfter - (window[i] - 1) * axis.dilation - 1;
    const int64_t overhang = (axis.stride - room % axis.stride) % axis.stride;
    if (room + overhang < filled) axis.padAfter += overhang;
  }
  return sliding;
}

/// Where `auto_pad` finds that the strides leave pixels over, ONNX Runtime's pools skip half of those at the start.
Expr withoutSpareStart(const Node& node, Expr x, const Shape& window) {
  const std::string rule = node.stringOr("auto_pad", "");
  const Sliding sliding = statedSliding(node, window.size());
  for (int64_t i = 0; rule.starts_with("SAME") && i < std::ssize(window); ++i) {
    const int64_t stride = sliding.axes[i].stride;
    if (stride - 1 <= window[i] || window[i] < 1) continue;
    const int64_t spare = (x.dim(i + 2) - 1) % stride + 1 - window[i] - (rule == "SAME_LOWER" ? 1 : 0);
    if (spare > 1) x = slice(x, i + 2, spare / 2, kToTheEnd);
  }
  return x;
}

Expr paddedAs(const Expr& x, const Sliding& sliding) {
  std::vector<int64_t> margins{0, 0};
  for (const ops::WindowAxis& axis : sliding.axes) margins.insert(margins.end(), {axis.padBefore, axis.padAfter});
  margins.insert(margins.end(), {0, 0});
  return pad(x, margins);
}

/// The flat place of each maximum in the whole input.
Expr placesOfMaxima(const Call& call, const Shape& window, const Sliding& sliding) {
  const Expr x = call[0];
  const Shape shape = x.shape();
  const Shape sizes(shape.begin() + 2, shape.end());
  Tensor table = tapTable(sizes, window, sliding);
  const int64_t taps = table.shape().back();
  for (int64_t first = 0; first < table.size(); first += taps) {
    const std::span<int64_t> row = table.values<int64_t>().subspan(first, taps);
    std::ranges::replace(row, -1, std::max<int64_t>(0, std::ranges::max(row)));
  }
  const Expr sources = x.constant(table);
  const Expr values = gather(regroup(x, {0, 0, -1}), sources, 2);
  const Expr tap = expandDims(compute(ops::ArgExtreme(true), {values, x.ints({-1})}), -1);
  Expr places = squeeze(gatherElements(broadcastTo(sources, shapeOf(values)), tap, -1), {-1});
  if (call.node.boolOr("storage_order", false)) {
    std::vector<int64_t> reversed = axesBetween(0, std::ssize(sizes));
    std::ranges::reverse(reversed);
    const Expr byColumn =
        reshape(countTo(places.like(static_cast<double>(elementCount(sizes)))), Shape(sizes.rbegin(), sizes.rend()));
    places = gather(reshape(transpose(byColumn, reversed), {-1}), places, 0);
  }
  Shape planes(shape.size(), 1);
  std::copy_n(shape.begin(), 2, planes.begin());
  const Expr plane = reshape(countTo(places.like(static_cast<double>(elementCount(planes)))), planes);
  return places + plane * static_cast<double>(elementCount(sizes));
}

Results maxPool(const Call& call) {
  const Shape window = call.node.intsOr("kernel_shape");
  const Expr whole = call.wants(1) ? call[0] : withoutSpareStart(call.node, call[0], window);
  const Expr x = channelsLast(whole, std::ssize(window));
  const Sliding sliding = withOverhang(slidingOf(call.node, x, window), call.node, x, window);
  const Expr y = channelsFirst(pool(PoolKind::Max, x, window, sliding), std::ssize(window));
  if (!call.wants(1)) return y;
  return {y, placesOfMaxima(call, window, sliding)};
}

Expr powerOf(const Expr& x, double exponent) { return binary(ops::BinaryKind::Pow, x, x.like(exponent)); }

Results lpPool(const Call& call) {
  const Shape window = call.node.intsOr("kernel_shape");
  const double p = call.node.floatOr("p", 2);
  const Expr x = channelsLast(powerOf(unary(ops::UnaryKind::Abs, withoutSpareStart(call.node, call[0], window)), p),
                              std::ssize(window));
  Sliding sliding = explicitSliding(withOverhang(slidingOf(call.node, x, window), call.node, x, window), x, window);
  const Expr padded = paddedAs(x, sliding);
  sliding.padding = ops::Padding::Valid;
  const Expr sums = pool(PoolKind::Average, padded, window, sliding) * static_cast<double>(elementCount(window));
  return channelsFirst(powerOf(sums, 1 / p), std::ssize(window));
}

/// The fast kernels reduce the axes in the middle.
Expr overPixels(ReduceKind kind, const Expr& x) {
  const int64_t axes = x.rank() - 2;
  if (axes < 1) fail("its input has no axes beyond the batch and the channels");
  return channelsFirst(reduce(kind, channelsLast(x, axes), axesBetween(1, axes + 1)), axes);
}

Results globalLpPool(const Call& call) {
  const double p = call.node.floatOr("p", 2);
  return powerOf(overPixels(ReduceKind::Sum, powerOf(unary(ops::UnaryKind::Abs, call[0]), p)), 1 / p);
}

Results maxUnpool(const Call& call) {
  const Shape window = call.node.intsOr("kernel_shape");
  const Sliding sliding = slidingOf(call.node, call[0], window);
  Shape shape = call[0].shape();
  if (shape.size() != window.size() + 2) fail("its window does not fit {}", shapeText(shape));
  for (size_t i = 0; i < window.size(); ++i) {
    const ops::WindowAxis& axis = sliding.axes[i];
    shape[i + 2] = (shape[i + 2] - 1) * axis.stride + window[i] - axis.padBefore - axis.padAfter;
  }
  if (call.optional(2)) shape = call[2].integers();
  const Expr blank = broadcastTo(call[0].like(0), call[0].constant(Tensor::of<int64_t>({1}, {elementCount(shape)})));
  return reshape(compute(ops::ScatterNd(), {blank, reshape(call[1], {-1, 1}), reshape(call[0], {-1})}), shape);
}

}  // namespace

Expr averagePool(const Node& node, const Expr& x) {
  const Shape window = node.intsOr("kernel_shape");
  Expr pixels = channelsLast(withoutSpareStart(node, x, window), std::ssize(window));
  Sliding sliding = slidingOf(node, pixels, window);
  if (!node.boolOr("count_include_pad", false)) {
    sliding = withOverhang(sliding, node, pixels, window);
  } else {
    const Sliding counted = explicitSliding(sliding, pixels, window);
    sliding = explicitSliding(withOverhang(sliding, node, pixels, window), pixels, window);
    for (size_t i = 0; i < window.size(); ++i) {
      sliding.axes[i].padBefore = 0;
      sliding.axes[i].padAfter -= counted.axes[i].padAfter;
    }
    pixels = paddedAs(pixels, counted);
  }
  return channelsFirst(pool(PoolKind::Average, pixels, window, sliding), std::ssize(window));
}

void addPooling(OpRules& rules) {
  rules["MaxPool"] = keepingRank(maxPool, {DType::Unknown, DType::Int64});
  rules["AveragePool"] = keepingRank([](const Call& call) { return averagePool(call.node, call[0]); });
  rules["LpPool"] = keepingRank(lpPool);
  rules["GlobalAveragePool"] = {[](const Call& call) { return overPixels(ReduceKind::Mean, call[0]); }};
  rules["GlobalMaxPool"] = {[](const Call& call) { return overPixels(ReduceKind::Max, call[0]); }};
  rules["GlobalLpPool"] = {globalLpPool};
  rules["MaxUnpool"] = keepingRank(maxUnpool);
}

}  // namespace opscope::onnx
