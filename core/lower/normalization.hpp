#pragma once

#include "core/lower/expression.hpp"

namespace opscope::lowering {

/// The statistics keep their axes.
struct Normalized {
  Expr values;
  Expr mean;  ///< omitted where it was not taken out
  Expr variance;
  Expr inverseDeviation;
};

/// To a mean of 0 and a variance of 1 over these axes.
Normalized standardize(const Expr& x, const std::vector<int64_t>& axes, double epsilon);
/// To a mean square of 1 over these axes.
Normalized normalizeSquares(const Expr& x, const std::vector<int64_t>& axes, double epsilon);

/// x * factor + shift, which is what a batch norm comes to, so that it can fold into the layer before it.
struct Line {
  Expr factor;
  Expr shift;
};
/// The scale and the offset may be omitted.
Line batchNormLine(const Expr& mean, const Expr& variance, double epsilon, const Expr& scale, const Expr& offset);

}  // namespace opscope::lowering
