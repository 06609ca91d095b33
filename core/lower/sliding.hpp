#pragma once

#include "core/lower/expression.hpp"
#include "core/program/ops/convolution.hpp"

// Convolutions and pools over one, two or three axes, with the channels last.
namespace opscope::lowering {

struct Sliding {
  ops::Padding padding = ops::Padding::Valid;
  std::vector<ops::WindowAxis> axes;
};

/// The weights are [window..., in / groups, out]. The bias may be omitted.
Expr convolve(const Expr& x, const Expr& weights, const Expr& bias, const Sliding& sliding, int64_t groups = 1);
/// The weights are [window..., out, in]. `sizes` is a vector with the result's size along each axis.
Expr convolveTransposed(const Expr& x, const Expr& weights, const Expr& sizes, const Sliding& sliding);
/// Padding never counts toward a maximum or an average.
Expr pool(ops::PoolKind kind, const Expr& x, const Shape& window, const Sliding& sliding);

}  // namespace opscope::lowering
