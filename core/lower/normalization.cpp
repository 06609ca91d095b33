#include "core/lower/normalization.hpp"

namespace opscope::lowering {

Normalized standardize(const Expr& x, const std::vector<int64_t>& axes, double epsilon) {
  const Expr mean = reduce(ops::ReduceKind::Mean, x, axes);
  Normalized result = normalizeSquares(x - mean, axes, epsilon);
  result.mean = mean;
  return result;
}

Normalized normalizeSquares(const Expr& x, const std::vector<int64_t>& axes, double epsilon) {
  const Expr variance = reduce(ops::ReduceKind::Mean, x * x, axes);
  const Expr inverse = unary(ops::UnaryKind::Rsqrt, variance + epsilon);
  return {.values = x * inverse, .variance = variance, .inverseDeviation = inverse};
}

Line batchNormLine(const Expr& mean, const Expr& variance, double epsilon, const Expr& scale, const Expr& offset) {
  const Expr factor = timesAny(unary(ops::UnaryKind::Rsqrt, variance + epsilon), scale);
  return {factor, plusAny(mean * factor * -1, offset)};
}

}  // namespace opscope::lowering
