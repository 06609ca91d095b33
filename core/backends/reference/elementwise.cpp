#include "core/program/ops/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/backends/reference/kernels.hpp"

namespace opscope::reference {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

double applyUnary(const ops::Unary& op, double x) {
  constexpr double kSeluScale = 1.0507009873554805;
  constexpr double kSeluAlpha = 1.6732632423543772;
  using enum UnaryKind;
  switch (op.kind) {
    case Abs: return std::abs(x);
    case Acos: return std::acos(x);
    case Acosh: return std::acosh(x);
    case Asin: return std::asin(x);
    case Asinh: return std::asinh(x);
    case Atan: return std::atan(x);
    case Atanh: return std::atanh(x);
    case Ceil: return std::ceil(x);
    case Cos: return std::cos(x);
    case Cosh: return std::cosh(x);
    case Elu: return x >= 0 ? x : std::expm1(x);
    case Erf: return std::erf(x);
    case Exp: return std::exp(x);
    case Expm1: return std::expm1(x);
    case Floor: return std::floor(x);
    case Gelu: return x / 2 * std::erfc(-x / std::numbers::sqrt2);
    case GeluTanh: return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case HardSwish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case IsFinite: return std::isfinite(x) ? 1 : 0;
    case IsInf: return std::isinf(x) ? 1 : 0;
    case IsNan: return std::isnan(x) ? 1 : 0;
    case LeakyRelu: return x >= 0 ? x : x * op.alpha;
    case Log: return std::log(x);
    case Log1p: return std::log1p(x);
    case LogicalNot: return x == 0 ? 1 : 0;
    case Neg: return -x;
    case Reciprocal: return 1 / x;
    case Round: return std::nearbyint(x);
    case Rsqrt: return 1 / std::sqrt(x);
    case Selu: return kSeluScale * (x >= 0 ? x : kSeluAlpha * std::expm1(x));
    case Sigmoid: return 1 / (1 + std::exp(-x));
    case Sign: return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
    case Sin: return std::sin(x);
    case Sinh: return std::sinh(x);
    case Softplus: return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Softsign: return x / (1 + std::abs(x));
    case Sqrt: return std::sqrt(x);
    case Square: return x * x;
    case Tan: return std::tan(x);
    case Tanh: return std::tanh(x);
  }
  return x;
}

template <typename Function>
void mapElements(const Tensor& input, Tensor& output, const Function& function) {
  Tensor wide = input.dtype() == DType::Float64 ? input.clone() : input.converted(DType::Float64);
  for (double& value : wide.values<double>()) value = function(value);
  store(wide, output);
}

void unary(const ops::Unary& op, Inputs inputs, Outputs outputs) {
  mapElements(inputs[0], outputs[0], [&](double x) { return applyUnary(op, x); });
}

void clamp(const ops::Clamp& op, Inputs inputs, Outputs outputs) {
  mapElements(inputs[0], outputs[0], [&](double x) { return std::max<double>(std::min<double>(x, op.high), op.low); });
}

template <typename T>
bool holds(BinaryKind kind, const T& a, const T& b) {
  using enum BinaryKind;
  switch (kind) {
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Greater: return a > b;
    case GreaterEqual: return a >= b;
    case LogicalAnd: return a != T{} && b != T{};
    default: return a != T{} || b != T{};
  }
}

template <std::floating_point T>
T arithmetic(BinaryKind kind, T a, T b) {
  using enum BinaryKind;
  switch (kind) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case DivNoNan: return b == 0 ? 0 : a / b;
    case FloorDiv: return std::floor(a / b);
    case FloorMod: return std::fmod(a, b) != 0 && (a < 0) != (b < 0) ? std::fmod(a, b) + b : std::fmod(a, b);
    case TruncateMod: return std::fmod(a, b);
    case Maximum: return std::isnan(b) ? b : std::max(a, b);
    case Minimum: return std::isnan(b) ? b : std::min(a, b);
    case Pow: return std::pow(a, b);
    case SquaredDifference: return (a - b) * (a - b);
    case Atan2: return std::atan2(a, b);
    case Prelu: return a >= 0 ? a : a * b;
    default: fail("it needs integers");
  }
}

int64_t divide(BinaryKind kind, int64_t a, int64_t b) {
  using enum BinaryKind;
  if (b == 0 && kind == DivNoNan) return 0;
  if (b == 0) fail("it divides an integer by zero. Check the input's values");
  const int64_t remainder = b == -1 ? 0 : a % b;
  const int64_t quotient = b == -1 ? static_cast<int64_t>(-static_cast<uint64_t>(a)) : a / b;
  const bool roundedUp = remainder != 0 && (a < 0) != (b < 0);
  if (kind == FloorDiv) return quotient - (roundedUp ? 1 : 0);
  if (kind == FloorMod) return remainder + (roundedUp ? b : 0);
  return kind == TruncateMod ? remainder : quotient;
}

uint64_t power(uint64_t base, int64_t exponent) {
  if (exponent < 0) fail("it raises an integer to a negative power. Cast the base to a float");
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
  return result;
}

int64_t arithmetic(BinaryKind kind, int64_t a, int64_t b) {
  // Unsigned, so that overflow wraps as it does in the frameworks.
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  using enum BinaryKind;
  switch (kind) {
    case Add: return static_cast<int64_t>(x + y);
    case Sub: return static_cast<int64_t>(x - y);
    case Mul: return static_cast<int64_t>(x * y);
    case Maximum: return std::max(a, b);
    case Minimum: return std::min(a, b);
    case Pow: return static_cast<int64_t>(power(x, b));
    case SquaredDifference: return static_cast<int64_t>((x - y) * (x - y));
    case Prelu: return a >= 0 ? a : static_cast<int64_t>(x * y);
    case BitwiseAnd: return a & b;
    case BitwiseOr: return a | b;
    case BitwiseXor: return a ^ b;
    case LeftShift: return a << std::clamp<int64_t>(b, 0, 63);
    case RightShift: return a >> std::clamp<int64_t>(b, 0, 63);
    case Atan2: fail("it needs floats");
    default: return divide(kind, a, b);
  }
}

template <typename T, typename Result, typename Function>
void zip(Inputs inputs, std::span<const T> a, std::span<const T> b, Tensor& output, const Function& function) {
  Cursor left(output.shape(), broadcastStrides(inputs[0].shape(), output.shape()));
  Cursor right(output.shape(), broadcastStrides(inputs[1].shape(), output.shape()));
  Tensor result(dtypeOf<Result>(), output.shape());
  for (Result& value : result.values<Result>()) {
    value = function(a[left.offset()], b[right.offset()]);
    left.advance();
    right.advance();
  }
  store(result, output);
}

void binary(const ops::Binary& op, Inputs inputs, Outputs outputs) {
  const bool isTest = op.kind >= BinaryKind::Equal;
  if (inputs[0].dtype() == DType::String && isTest) {
    zip<std::string, bool>(inputs, inputs[0].strings(), inputs[1].strings(), outputs[0],
                           [&](const std::string& a, const std::string& b) { return holds(op.kind, a, b); });
    return;
  }
  inWorkingType(inputs[0].dtype(), [&]<typename T>(T) {
    const Tensor a = inputs[0].converted(dtypeOf<T>());
    const Tensor b = inputs[1].converted(dtypeOf<T>());
    if (isTest) {
      zip<T, bool>(inputs, a.values<T>(), b.values<T>(), outputs[0], [&](T x, T y) { return holds(op.kind, x, y); });
    } else {
      zip<T, T>(inputs, a.values<T>(), b.values<T>(), outputs[0], [&](T x, T y) { return arithmetic(op.kind, x, y); });
    }
  });
}

void select(const ops::Select& op, Inputs inputs, Outputs outputs) {
  const Shape& shape = outputs[0].shape();
  const Shape conditionShape = op.conditionShape(inputs[0].shape(), std::max(inputs[1].rank(), inputs[2].rank()));
  Cursor condition(shape, broadcastStrides(conditionShape, shape));
  Cursor a(shape, broadcastStrides(inputs[1].shape(), shape));
  Cursor b(shape, broadcastStrides(inputs[2].shape(), shape));
  for (int64_t i = 0; i < outputs[0].size(); ++i, condition.advance(), a.advance(), b.advance()) {
    const bool takesFirst = inputs[0].numberAt(condition.offset()) != 0;
    copyElements(inputs[takesFirst ? 1 : 2], takesFirst ? a.offset() : b.offset(), outputs[0], i);
  }
}

void cast(const ops::Cast& /*op*/, Inputs inputs, Outputs outputs) { store(inputs[0], outputs[0]); }

void toReal(const ops::Dequantize& op, Inputs inputs, Outputs outputs) {
  store(dequantize(inputs[0], op.quantization), outputs[0]);
}

}  // namespace

void addElementwise(KernelTable& table) {
  table.add(unary);
  table.add(clamp);
  table.add(binary);
  table.add(select);
  table.add(cast);
  table.add(toReal);
}

}  // namespace opscope::reference
