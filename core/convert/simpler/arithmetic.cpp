#include <cmath>
#include <numbers>

#include "core/convert/simpler/simpler.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using ops::BinaryKind;
using ops::ReduceKind;
using ops::UnaryKind;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Expr exp(const Expr& x) { return unary(UnaryKind::Exp, x); }
Expr log(const Expr& x) { return unary(UnaryKind::Log, x); }
Expr abs(const Expr& x) { return unary(UnaryKind::Abs, x); }
Expr sqrt(const Expr& x) { return unary(UnaryKind::Sqrt, x); }
Expr floor(const Expr& x) { return unary(UnaryKind::Floor, x); }
Expr sign(const Expr& x) { return unary(UnaryKind::Sign, x); }
Expr no(const Expr& x) { return unary(UnaryKind::LogicalNot, x); }
Expr above(const Expr& x) { return binary(BinaryKind::Maximum, x, x.like(0)); }
Expr below(const Expr& x) { return binary(BinaryKind::Minimum, x, x.like(0)); }
Expr atan2(const Expr& y, const Expr& x) { return binary(BinaryKind::Atan2, y, x); }

/// Formula 7.1.26 of Abramowitz and Stegun, which is off by at most 1.5e-7.
Expr errorFunction(const Expr& x) {
  const Expr t = x.like(1) / (abs(x) * 0.3275911 + 1);
  const Expr series = ((((t * 1.061405429 - 1.453152027) * t + 1.421413741) * t - 0.284496736) * t + 0.254829592) * t;
  return sign(x) * (x.like(1) - series * exp(x * x * -1));
}

Expr roundedToEven(const Expr& x) {
  const Expr up = floor(x + 0.5);
  return select(equal(up - x, x.like(0.5)), floor(up * 0.5) * 2, up);
}

Expr activationFormula(const ops::Unary& op, const Expr& x) {
  using enum UnaryKind;
  constexpr double kSeluScale = 1.0507009873554805;
  constexpr double kSeluAlpha = 1.6732632423543772;
  switch (op.kind) {
    case Elu: return above(x) + (exp(below(x)) - 1);
    case Selu: return (above(x) + (exp(below(x)) - 1) * kSeluAlpha) * kSeluScale;
    case Gelu: return x * 0.5 * (unary(Erf, x / std::numbers::sqrt2) + 1);
    case GeluTanh: return x * 0.5 * (unary(Tanh, (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi)) + 1);
    case HardSwish: return x * clamp(x + 3, 0, 6) * (1.0 / 6);
    case LeakyRelu: return binary(BinaryKind::Prelu, x, x.like(op.alpha));
    case Sigmoid: return x.like(1) / (exp(x * -1) + 1);
    case Softplus: return above(x) + unary(Log1p, exp(abs(x) * -1));
    case Softsign: return x / (abs(x) + 1);
    case Tanh: return unary(Sigmoid, x * 2) * 2 - 1;
    default: return {};
  }
}

Expr unaryFormula(const ops::Unary& op, const Expr& x) {
  using enum UnaryKind;
  switch (op.kind) {
    case Abs: return binary(BinaryKind::Maximum, x, x * -1);
    case Acos: return atan2(sqrt(x.like(1) - x * x), x);
    case Acosh: return log(x + sqrt(x * x - 1));
    case Asin: return atan2(x, sqrt(x.like(1) - x * x));
    case Asinh: return sign(x) * log(abs(x) + sqrt(x * x + 1));
    case Atan: return atan2(x, x.like(1));
    case Atanh: return log((x + 1) / (x.like(1) - x)) * 0.5;
    case Ceil: return floor(x * -1) * -1;
    case Cosh: return (exp(x) + exp(x * -1)) * 0.5;
    case Erf: return errorFunction(x);
    case Expm1: return exp(x) - 1;
    case IsFinite: return abs(x) < x.like(kInfinity);
    case IsInf: return equal(abs(x), x.like(kInfinity));
    case IsNan: return no(equal(x, x));
    case Log1p: return log(x + 1);
    case Neg: return x * -1;
    case Reciprocal: return x.like(1) / x;
    case Round: return isFloating(x.dtype()) ? roundedToEven(x) : x;
    case Rsqrt: return x.like(1) / sqrt(x);
    case Sign: return cast(x.like(0) < x, x.dtype()) - cast(x < x.like(0), x.dtype());
    case Sinh: return (exp(x) - exp(x * -1)) * 0.5;
    case Square: return x * x;
    case Tan: return unary(Sin, x) / unary(Cos, x);
    default: return activationFormula(op, x);
  }
}

/// Whole numbers divide toward zero, which is one too many where the remainder's sign is not the divisor's.
Expr flooredQuotient(const Expr& a, const Expr& b) {
  if (isFloating(a.dtype())) return floor(a / b);
  const Expr quotient = a / b;
  return quotient - cast((a - quotient * b) * sign(b) < a.like(0), a.dtype());
}

Expr binaryFormula(BinaryKind kind, const Expr& a, const Expr& b) {
  using enum BinaryKind;
  switch (kind) {
    case DivNoNan: return select(equal(b, b.like(0)), a.like(0), a / b);
    case FloorDiv: return flooredQuotient(a, b);
    case FloorMod: return a - binary(FloorDiv, a, b) * b;
    case TruncateMod: return binary(FloorMod, abs(a), abs(b)) * sign(a);
    case Maximum: return select(a < b, b, a);
    case Minimum: return select(b < a, b, a);
    case SquaredDifference: return unary(UnaryKind::Square, a - b);
    case Prelu: return above(a) + below(a) * b;
    case NotEqual: return no(equal(a, b));
    case Greater: return b < a;
    case GreaterEqual: return b <= a;
    case LessEqual: return binary(LogicalOr, a < b, equal(a, b));
    default: return {};
  }
}

Expr clampFormula(const ops::Clamp& op, const Expr& x) {
  const Expr raised = std::isinf(op.low) && op.low < 0 ? x : binary(BinaryKind::Maximum, x, x.like(op.low));
  return std::isinf(op.high) && op.high > 0 ? raised : binary(BinaryKind::Minimum, raised, x.like(op.high));
}

Expr softmaxFormula(const ops::Softmax& op, const Expr& x) {
  const Expr shifted = x - reduce(ReduceKind::Max, x, {-1});
  const Expr powers = exp(shifted);
  const Expr total = reduce(ReduceKind::Sum, powers, {-1});
  return op.logarithm ? shifted - log(total) : powers / total;
}

Expr reductionFormula(const ops::Reduce& op, const Expr& x, const Expr& axes) {
  if (axes.isConstant() && axes.tensor().size() == 0) return x;
  if (op.kind != ReduceKind::All && op.kind != ReduceKind::Any) return {};
  const ReduceKind kind = op.kind == ReduceKind::All ? ReduceKind::Min : ReduceKind::Max;
  const Expr extreme = compute(ops::Reduce(kind, op.keepDims), {cast(x, DType::Int32), axes});
  return extreme.like(0) < extreme;
}

Expr selectionOfRows(const Exprs& operands) {
  const int64_t rank = std::max(operands[1].rank(), operands[2].rank());
  Expr condition = operands[0];
  for (int64_t axis = 1; operands[0].rank() == 1 && axis < rank; ++axis) condition = expandDims(condition, axis);
  return select(condition, operands[1], operands[2]);
}

}  // namespace

Exprs simplerArithmetic(const OpView& view, const Exprs& operands) {
  if (const auto* op = view.as<ops::Unary>()) return resultIfAny(unaryFormula(*op, operands[0]));
  if (const auto* op = view.as<ops::Binary>()) return resultIfAny(binaryFormula(op->kind, operands[0], operands[1]));
  if (const auto* op = view.as<ops::Clamp>()) return {clampFormula(*op, operands[0])};
  if (const auto* op = view.as<ops::Softmax>()) return {softmaxFormula(*op, operands[0])};
  if (const auto* op = view.as<ops::Reduce>()) return resultIfAny(reductionFormula(*op, operands[0], operands[1]));
  if (const auto* op = view.as<ops::Select>(); op != nullptr && op->picksRows) return {selectionOfRows(operands)};
  return {};
}

}  // namespace opscope::convert
