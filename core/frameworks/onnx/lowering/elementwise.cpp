#include <cmath>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/signal.hpp"

namespace opscope::onnx {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

/// Before opset 7, the second operand may say at which axis of the first it starts.
Expr secondOperand(const Call& call) {
  Expr b = call[1];
  if (call.node.version >= 7 || call.node.attribute("axis") == nullptr) return b;
  const int64_t trailing = call[0].rank() - call[0].axis(call.requiredInt("axis")) - b.rank();
  for (int64_t i = 0; i < trailing; ++i) b = expandDims(b, -1);
  return b;
}

Expr folded(BinaryKind kind, const Call& call) {
  Expr result = call[0];
  for (size_t i = 1; i < call.inputs.size(); ++i) result = binary(kind, result, call[i]);
  return result;
}

Results power(const Call& call) {
  const Expr base = call[0];
  const Expr exponent = secondOperand(call);
  if (exponent.isConstant() && exponent.knownShape() == Shape() && exponent.number() == 2) return base * base;
  if (isFloating(base.dtype())) return binary(BinaryKind::Pow, base, cast(exponent, base.dtype()));
  return cast(binary(BinaryKind::Pow, cast(base, DType::Float64), cast(exponent, DType::Float64)), base.dtype());
}

Results isInfinite(const Call& call) {
  const bool findsNegative = call.node.boolOr("detect_negative", true);
  const bool findsPositive = call.node.boolOr("detect_positive", true);
  if (findsNegative && findsPositive) return unary(UnaryKind::IsInf, call[0]);
  const double sought = findsNegative ? -INFINITY : INFINITY;
  return equal(call[0], call[0].like(findsNegative || findsPositive ? sought : NAN));
}

Expr converted(const Expr& x, DType to) {
  if (x.dtype() != to && (x.dtype() == DType::String || to == DType::String))
    fail("opscope does not cast to or from strings. Cut the model at this node");
  return cast(x, to);
}

void addPlain(OpRules& rules) {
  using enum UnaryKind;
  const std::map<std::string, UnaryKind> unaries{
      {"Abs", Abs},   {"Acos", Acos},   {"Acosh", Acosh},         {"Asin", Asin},   {"Asinh", Asinh},
      {"Atan", Atan}, {"Atanh", Atanh}, {"Ceil", Ceil},           {"Cos", Cos},     {"Cosh", Cosh},
      {"Erf", Erf},   {"Exp", Exp},     {"HardSwish", HardSwish}, {"Floor", Floor}, {"IsNaN", IsNan},
      {"Log", Log},   {"Neg", Neg},     {"Not", LogicalNot},      {"Round", Round}, {"Reciprocal", Reciprocal},
      {"Sign", Sign}, {"Sin", Sin},     {"Sinh", Sinh},           {"Sqrt", Sqrt},   {"Tan", Tan}};
  for (const auto& entry : unaries)
    rules[entry.first] = {[kind = entry.second](const Call& call) { return unary(kind, call[0]); }};

  using enum BinaryKind;
  const std::map<std::string, BinaryKind> binaries{{"Add", Add},
                                                   {"Sub", Sub},
                                                   {"Mul", Mul},
                                                   {"Div", Div},
                                                   {"And", LogicalAnd},
                                                   {"Or", LogicalOr},
                                                   {"Xor", NotEqual},
                                                   {"Equal", Equal},
                                                   {"Less", Less},
                                                   {"Greater", Greater},
                                                   {"LessOrEqual", LessEqual},
                                                   {"GreaterOrEqual", GreaterEqual},
                                                   {"BitwiseAnd", BitwiseAnd},
                                                   {"BitwiseOr", BitwiseOr},
                                                   {"BitwiseXor", BitwiseXor}};
  for (const auto& entry : binaries) {
    const BinaryKind kind = entry.second;
    rules[entry.first] = {[kind](const Call& call) { return binary(kind, call[0], secondOperand(call)); },
                          {kind >= Equal ? DType::Bool : DType::Unknown}};
  }
}

}  // namespace

void addElementwise(OpRules& rules) {
  using enum BinaryKind;
  addPlain(rules);
  rules["Sum"] = {[](const Call& call) { return folded(Add, call); }};
  rules["Max"] = {[](const Call& call) { return folded(Maximum, call); }};
  rules["Min"] = {[](const Call& call) { return folded(Minimum, call); }};
  rules["Mean"] = {[](const Call& call) { return folded(Add, call) / static_cast<double>(call.inputs.size()); }};
  rules["Mod"] = {
      [](const Call& call) { return folded(call.node.boolOr("fmod", false) ? TruncateMod : FloorMod, call); }};
  rules["BitShift"] = {[](const Call& call) {
    return folded(call.node.stringOr("direction", "") == "LEFT" ? LeftShift : RightShift, call);
  }};
  rules["BitwiseNot"] = {[](const Call& call) {
    return binary(BitwiseXor, call[0], cast(call[0].constant(Tensor::scalar(-1)), call[0].dtype()));
  }};
  rules["Pow"] = {power};
  rules["IsInf"] = {isInfinite};
  rules["Where"] = {[](const Call& call) { return select(call[0], call[1], call[2]); }};
  rules["Cast"] = {.lower = [](const Call& call) { return converted(call[0], call.typeOr("to", DType::Unknown)); },
                   .takesHalves = true};
  rules["CastLike"] = {.lower = [](const Call& call) { return converted(call[0], call[1].dtype()); },
                       .takesHalves = true};
  rules["BitCast"] = {
      .lower = [](const Call& call) { return compute(ops::Bitcast(call.typeOr("to", DType::Unknown)), {call[0]}); },
      .takesHalves = true};
}

}  // namespace opscope::onnx
