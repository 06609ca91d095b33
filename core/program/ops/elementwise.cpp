#include "core/program/ops/elementwise.hpp"

#include <array>
#include <limits>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::string_view Unary::name() const {
  // In the order of the enumeration.
  static constexpr std::array<std::string_view, 40> kNames{
      "Abs",        "Acos",      "Acosh",      "Asin",     "Asinh", "Atan",      "Atanh",   "Ceil",
      "Cos",        "Cosh",      "Elu",        "Erf",      "Exp",   "Expm1",     "Floor",   "Gelu",
      "GeluTanh",   "HardSwish", "IsFinite",   "IsInf",    "IsNan", "LeakyRelu", "Log",     "Log1p",
      "LogicalNot", "Neg",       "Reciprocal", "Round",    "Rsqrt", "Selu",      "Sigmoid", "Sign",
      "Sin",        "Sinh",      "Softplus",   "Softsign", "Sqrt",  "Square",    "Tan",     "Tanh"};
  static_assert(kNames.size() == static_cast<size_t>(UnaryKind::Tanh) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::vector<DType> Unary::outputTypes(std::span<const Fact> inputs) const {
  const bool isTest = kind == UnaryKind::IsFinite || kind == UnaryKind::IsInf || kind == UnaryKind::IsNan ||
                      kind == UnaryKind::LogicalNot;
  return {isTest ? DType::Bool : operand(inputs, 0).dtype};
}

Shapes Unary::outputShapes(std::span<const Fact> inputs) const { return oneShape(shapeOf(inputs, 0)); }

Clamp Clamp::relu() { return {0, std::numeric_limits<float>::infinity()}; }

Shapes Clamp::outputShapes(std::span<const Fact> inputs) const { return oneShape(shapeOf(inputs, 0)); }

std::string_view Binary::name() const {
  // In the order of the enumeration.
  static constexpr std::array<std::string_view, 27> kNames{
      "Add",         "Sub",       "Mul",        "Div",          "DivNoNan",          "FloorDiv", "FloorMod",
      "TruncateMod", "Maximum",   "Minimum",    "Pow",          "SquaredDifference", "Atan2",    "Prelu",
      "BitwiseAnd",  "BitwiseOr", "BitwiseXor", "LeftShift",    "RightShift",        "Equal",    "NotEqual",
      "Less",        "LessEqual", "Greater",    "GreaterEqual", "LogicalAnd",        "LogicalOr"};
  static_assert(kNames.size() == static_cast<size_t>(BinaryKind::LogicalOr) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::vector<DType> Binary::outputTypes(std::span<const Fact> inputs) const {
  return {kind >= BinaryKind::Equal ? DType::Bool : operand(inputs, 0).dtype};
}

Shapes Binary::outputShapes(std::span<const Fact> inputs) const {
  requireSameType(inputs, 0, 2);
  return oneShape(broadcastShapes(shapeOf(inputs, 0), shapeOf(inputs, 1)));
}

std::vector<DType> Select::outputTypes(std::span<const Fact> inputs) const { return {operand(inputs, 1).dtype}; }

Shape Select::conditionShape(const Shape& condition, size_t operandRank) const {
  Shape shape = condition;
  if (picksRows && condition.size() == 1 && operandRank > 1) shape.resize(operandRank, 1);
  return shape;
}

Shapes Select::outputShapes(std::span<const Fact> inputs) const {
  requireSameType(inputs, 1, 3);
  const Shape operands = broadcastShapes(shapeOf(inputs, 1), shapeOf(inputs, 2));
  return oneShape(broadcastShapes(conditionShape(shapeOf(inputs, 0), operands.size()), operands));
}

std::vector<DType> Cast::outputTypes(std::span<const Fact> /*inputs*/) const { return {to}; }

Shapes Cast::outputShapes(std::span<const Fact> inputs) const { return oneShape(shapeOf(inputs, 0)); }

std::vector<DType> Dequantize::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Float32}; }

Shapes Dequantize::outputShapes(std::span<const Fact> inputs) const {
  if (!quantization) fail("its input has no scale");
  return oneShape(shapeOf(inputs, 0));
}

}  // namespace opscope::ops
