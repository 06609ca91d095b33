#include "core/program/ops/windows.hpp"

#include <algorithm>
#include <utility>

#include "core/convert/simpler/simpler.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/resize.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using ops::Padding;

/// The margins that a window's padding comes to, as `pad` takes them.
std::vector<int64_t> marginsOf(Padding padding, std::span<const ops::WindowAxis> axes, const Expr& x,
                               const Shape& kernel) {
  std::vector<int64_t> margins(2 * axes.size() + 4);
  for (size_t i = 0; i < axes.size() && padding != Padding::Valid; ++i) {
    ops::WindowAxis axis = axes[i];
    if (padding == Padding::Same) {
      const int64_t overhang = axis.stride == 1 ? 0 : (x.dim(static_cast<int64_t>(i) + 1) - 1) % axis.stride;
      const int64_t total = std::max<int64_t>((kernel.at(i) - 1) * axis.dilation - overhang, 0);
      axis.padBefore = total / 2;
      axis.padAfter = total - total / 2;
    }
    margins[2 * i + 2] = axis.padBefore;
    margins[2 * i + 3] = axis.padAfter;
  }
  return margins;
}

std::vector<int64_t> marginsOf(const ops::Window& window, const Expr& x, const Shape& kernel) {
  return marginsOf(window.padding, std::array{window.y, window.x}, x, kernel);
}

std::vector<int64_t> marginsOf(const ops::Window3D& window, const Expr& x, const Shape& kernel) {
  return marginsOf(window.padding, window.axes, x, kernel);
}

template <typename Layer>
Layer unpadded(Layer layer) {
  layer.window.padding = Padding::Valid;
  const auto clear = [](ops::WindowAxis& axis) { axis.padBefore = axis.padAfter = 0; };
  if constexpr (std::is_same_v<decltype(layer.window), ops::Window>) {
    clear(layer.window.y);
    clear(layer.window.x);
  } else {
    std::ranges::for_each(layer.window.axes, clear);
  }
  return layer;
}

bool isDilated(const ops::Window& window) { return window.y.dilation > 1 || window.x.dilation > 1; }

/// Weights with zeros between their taps, for a window without dilation.
Expr spreadOut(Expr weights, ops::Window& window) {
  for (const int64_t axis : {0, 1}) {
    const int64_t dilation = std::exchange((axis == 0 ? window.y : window.x).dilation, 1);
    const int64_t taps = weights.dim(axis);
    std::vector<int64_t> places((taps - 1) * dilation + 1, taps);
    for (int64_t tap = 0; tap < taps; ++tap) places[tap * dilation] = tap;
    std::vector<int64_t> margins(8);
    margins[2 * axis + 1] = 1;
    weights = gather(pad(weights, margins), weights.ints(places), axis);
  }
  return weights;
}

template <typename Conv>
Expr convolutionFormula(const Conv& conv, Exprs operands) {
  if (conv.window.padding == Padding::Explicit) {
    operands[0] = pad(operands[0], marginsOf(conv.window, operands[0], {}));
    return compute(unpadded(conv), operands);
  }
  if constexpr (std::is_same_v<decltype(conv.window), ops::Window>) {
    if (isDilated(conv.window)) {
      ops::Window window = conv.window;
      operands[1] = spreadOut(operands[1], window);
      return compute(Conv(window), operands);
    }
  }
  return {};
}

/// A convolution for each group of channels, or a depthwise one where each group has one.
Expr groupedConvolution(const ops::Conv2D& conv, Exprs operands) {
  const int64_t channels = operands[0].dim(3);
  const int64_t groups = channels / std::max<int64_t>(operands[1].dim(2), 1);
  if (groups <= 1) return {};
  if (groups == channels) {
    operands[1] = reshape(operands[1], {operands[1].dim(0), operands[1].dim(1), channels, -1});
    return compute(ops::DepthwiseConv2D(conv.window), operands);
  }
  std::vector<Exprs> parts;
  for (const Expr& operand : operands) parts.push_back(split(operand, operand.rank() - 1, groups));
  Exprs results;
  for (int64_t group = 0; group < groups; ++group) {
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = parts[i][group];
    results.push_back(compute(conv, operands));
  }
  return concat(results, 3);
}

/// The whole result without padding, cut down to the one that is wanted.
template <typename Conv>
Expr croppedTransposed(const Conv& conv, std::span<const ops::WindowAxis> axes, const Exprs& operands) {
  const Expr wanted = cast(operands[2], DType::Int32);
  const int64_t rank = std::ssize(axes) + 2;
  std::vector<int64_t> begins(rank);
  std::vector<int64_t> growth(rank);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    begins[i + 1] = axes[i].padBefore;
    growth[i + 1] = axes[i].padBefore + axes[i].padAfter;
  }
  Expr whole = compute(unpadded(conv), {operands[0], operands[1], wanted + wanted.ints(growth)});
  for (int64_t axis = 1; axis < rank - 1; ++axis) {
    const int64_t after = growth[axis] - begins[axis];
    if (growth[axis] > 0) whole = slice(whole, axis, begins[axis], after > 0 ? -after : kToTheEnd);
  }
  return whole;
}

Expr transposedFormula(ops::TransposedConv2D conv, Exprs operands) {
  if (conv.window.padding == Padding::Explicit)
    return croppedTransposed(conv, std::array{conv.window.y, conv.window.x}, operands);
  if (!isDilated(conv.window)) return {};
  operands[1] = spreadOut(operands[1], conv.window);
  return compute(conv, operands);
}

/// What each tap of a window reads, row by row.
Exprs tapsOf(const Expr& padded, const ops::Window& window, int64_t height, int64_t width) {
  const auto tapAlong = [](const Expr& x, int64_t axis, const ops::WindowAxis& step, int64_t tap, int64_t taps) {
    const int64_t rest = (taps - 1 - tap) * step.dilation;
    return slice(x, axis, tap * step.dilation, rest > 0 ? -rest : kToTheEnd, step.stride);
  };
  constexpr int64_t kMostTaps = 1024;
  if (height * width > kMostTaps) fail("its window is too large");
  Exprs taps;
  for (int64_t y = 0; y < height; ++y) {
    const Expr row = tapAlong(padded, 1, window.y, y, height);
    for (int64_t x = 0; x < width; ++x) taps.push_back(tapAlong(row, 2, window.x, x, width));
  }
  return taps;
}

Expr combined(ops::BinaryKind kind, const Exprs& parts) {
  Expr result = parts.at(0);
  for (size_t i = 1; i < parts.size(); ++i) result = binary(kind, result, parts[i]);
  return result;
}

Expr lowestLike(const Expr& x) { return x.like(std::numeric_limits<float>::lowest()); }

/// Padding must not count, so a mean is divided by the share of its window that lies inside.
template <typename Pool>
Expr paddedPool(const Pool& pool, const Expr& x, const Shape& kernel) {
  const std::vector<int64_t> margins = marginsOf(pool.window, x, kernel);
  if (pool.kind == ops::PoolKind::Max) return compute(unpadded(pool), {pad(x, margins, lowestLike(x))});
  const Expr sizes = concat({x.ints({1}), slice(shapeOf(x), 0, 1, std::ssize(kernel) + 1), x.ints({1})}, 0);
  const Expr shares = compute(unpadded(pool), {pad(broadcastTo(x.like(1), sizes), margins)});
  return compute(unpadded(pool), {pad(x, margins)}) / shares;
}

Expr poolFormula(const ops::Pool2D& pool, const Expr& x) {
  const bool isPadded = pool.window.padding != Padding::Valid;
  if (pool.window.padding == Padding::Explicit || (isPadded && isDilated(pool.window)))
    return paddedPool(pool, x, {pool.kernelHeight, pool.kernelWidth});
  if (!isDilated(pool.window)) return {};
  const Exprs taps = tapsOf(x, pool.window, pool.kernelHeight, pool.kernelWidth);
  if (pool.kind == ops::PoolKind::Max) return combined(ops::BinaryKind::Maximum, taps);
  return combined(ops::BinaryKind::Add, taps) / static_cast<double>(taps.size());
}

Expr imagePatches(const ops::ImagePatches& op, const Expr& x) {
  const Expr padded = pad(x, marginsOf(op.window, x, {op.kernelHeight, op.kernelWidth}));
  return concat(tapsOf(padded, op.window, op.kernelHeight, op.kernelWidth), 3);
}

Expr dilation(const ops::Dilation2D& op, const Expr& x, const Expr& filter) {
  const Expr padded = pad(x, marginsOf(op.window, x, filter.shape()), lowestLike(x));
  Exprs taps = tapsOf(padded, op.window, filter.dim(0), filter.dim(1));
  const Expr rows = reshape(filter, {-1, filter.dim(2)});
  for (int64_t i = 0; i < std::ssize(taps); ++i) taps[i] = taps[i] + slice(rows, 0, i, i + 1);
  return combined(ops::BinaryKind::Maximum, taps);
}

Expr responseNorm(const ops::LocalResponseNorm& op, const Expr& x) {
  const int64_t channels = x.dim(-1);
  const int64_t radius = std::min(op.radius, channels);
  std::vector<int64_t> margins(2 * x.rank(), 0);
  std::fill(margins.end() - 2, margins.end(), radius);
  const Expr squares = pad(x * x, margins);
  Exprs shifts;
  for (int64_t i = 0; i <= 2 * radius; ++i) shifts.push_back(slice(squares, x.rank() - 1, i, i + channels));
  const Expr base = combined(ops::BinaryKind::Add, shifts) * op.alpha + op.bias;
  return x * binary(ops::BinaryKind::Pow, base, x.like(-op.beta));
}

Expr resizeByGathering(const ops::Resize& op, Expr x, const std::vector<int64_t>& sizes) {
  const bool blends = op.mode == ops::ResizeMode::Bilinear;
  if (blends) x = cast(x, DType::Float32);
  for (const int64_t axis : {1, 2}) {
    std::vector<int64_t> lows;
    std::vector<int64_t> highs;
    std::vector<float> fractions;
    for (const ops::ResizeTap& tap : op.taps(x.dim(axis), sizes.at(axis - 1))) {
      lows.push_back(tap.low);
      highs.push_back(tap.high);
      fractions.push_back(tap.fraction);
    }
    Shape spread(4 - axis, 1);
    spread[0] = std::ssize(fractions);
    const Expr low = gather(x, x.ints(lows), axis);
    x = blends ? low + (gather(x, x.ints(highs), axis) - low) * x.constant(Tensor::of(spread, fractions)) : low;
  }
  return x;
}

Expr formulaFor(const OpView& view, const Exprs& operands) {
  if (const auto* op = view.as<ops::Conv2D>()) {
    const Expr grouped = operands[0].knownShape() && operands[0].knownShape().value().back() > 0
                             ? groupedConvolution(*op, operands)
                             : Expr();
    return grouped ? grouped : convolutionFormula(*op, operands);
  }
  if (const auto* op = view.as<ops::DepthwiseConv2D>()) return convolutionFormula(*op, operands);
  if (const auto* op = view.as<ops::Conv3D>()) return convolutionFormula(*op, operands);
  if (const auto* op = view.as<ops::TransposedConv2D>()) return transposedFormula(*op, operands);
  if (const auto* op = view.as<ops::TransposedConv3D>(); op != nullptr && op->window.padding == Padding::Explicit)
    return croppedTransposed(*op, op->window.axes, operands);
  if (const auto* op = view.as<ops::Pool2D>()) return poolFormula(*op, operands[0]);
  if (const auto* op = view.as<ops::Pool3D>(); op != nullptr && op->window.padding == Padding::Explicit)
    return paddedPool(*op, operands[0], op->kernel);
  if (const auto* op = view.as<ops::ImagePatches>()) return imagePatches(*op, operands[0]);
  if (const auto* op = view.as<ops::Dilation2D>()) return dilation(*op, operands[0], operands[1]);
  if (const auto* op = view.as<ops::LocalResponseNorm>()) return responseNorm(*op, operands[0]);
  if (const auto* op = view.as<ops::Resize>()) return resizeByGathering(*op, operands[0], operands[1].integers());
  return {};
}

}  // namespace

Exprs simplerWindow(const OpView& view, const Exprs& operands) { return resultIfAny(formulaFor(view, operands)); }

}  // namespace opscope::convert
