#include "core/lower/sliding.hpp"

#include "core/program/ops/windows.hpp"

namespace opscope::lowering {
namespace {

/// One axis is worked on as a picture of one row.
Sliding asRow(const Sliding& line) { return {line.padding, {{}, line.axes[0]}}; }

ops::Window flat(const Sliding& sliding) { return {sliding.padding, sliding.axes[0], sliding.axes[1]}; }

ops::Window3D solid(const Sliding& sliding) {
  if (sliding.axes.size() != 3) fail("it slides along {} axes, and opscope does along 1 to 3", sliding.axes.size());
  return {sliding.padding, {sliding.axes[0], sliding.axes[1], sliding.axes[2]}};
}

Exprs withBias(Exprs operands, const Expr& bias) {
  if (bias) operands.push_back(bias);
  return operands;
}

}  // namespace

Expr convolve(const Expr& x, const Expr& weights, const Expr& bias, const Sliding& sliding, int64_t groups) {
  if (sliding.axes.size() == 1)
    return squeeze(convolve(expandDims(x, 1), expandDims(weights, 0), bias, asRow(sliding), groups), {1});
  if (sliding.axes.size() == 2 && groups > 1 && weights.dim(2) == 1)
    return compute(ops::DepthwiseConv2D(flat(sliding)), withBias({x, regroup(weights, {0, 0, groups, -1})}, bias));
  if (sliding.axes.size() == 2) return compute(ops::Conv2D(flat(sliding)), withBias({x, weights}, bias));
  Exprs parts = split(x, -1, groups);
  const Exprs filters = split(weights, -1, groups);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = compute(ops::Conv3D(solid(sliding)), {parts[i], filters[i]});
  return plusAny(concat(parts, -1), bias);
}

Expr convolveTransposed(const Expr& x, const Expr& weights, const Expr& sizes, const Sliding& sliding) {
  if (sliding.axes.size() == 1) {
    const Expr row = concat({x.ints({1}), sizes}, 0);
    return squeeze(convolveTransposed(expandDims(x, 1), expandDims(weights, 0), row, asRow(sliding)), {1});
  }
  const Exprs operands{x, weights, concat({sizeOf(x, 0), sizes, sizeOf(weights, -2)}, 0)};
  if (sliding.axes.size() == 2) return compute(ops::TransposedConv2D(flat(sliding)), operands);
  return compute(ops::TransposedConv3D(solid(sliding)), operands);
}

Expr pool(ops::PoolKind kind, const Expr& x, const Shape& window, const Sliding& sliding) {
  if (window.size() != sliding.axes.size()) fail("its window and its strides differ in their number of axes");
  if (window.size() == 1) return squeeze(pool(kind, expandDims(x, 1), {1, window[0]}, asRow(sliding)), {1});
  if (window.size() == 2) return compute(ops::Pool2D(kind, window[0], window[1], flat(sliding)), {x});
  return compute(ops::Pool3D(kind, window, solid(sliding)), {x});
}

}  // namespace opscope::lowering
