#pragma once

#include "core/program/program.hpp"
#include "core/tensor/quantization.hpp"

namespace opscope::ops {

enum class UnaryKind : uint8_t {
  Abs,
  Acos,
  Acosh,
  Asin,
  Asinh,
  Atan,
  Atanh,
  Ceil,
  Cos,
  Cosh,
  Elu,
  Erf,
  Exp,
  Expm1,
  Floor,
  Gelu,
  GeluTanh,
  HardSwish,
  IsFinite,
  IsInf,
  IsNan,
  LeakyRelu,
  Log,
  Log1p,
  LogicalNot,
  Neg,
  Reciprocal,
  Round,  ///< halves go to the even neighbour
  Rsqrt,
  Selu,
  Sigmoid,
  Sign,
  Sin,
  Sinh,
  Softplus,
  Softsign,
  Sqrt,
  Square,
  Tan,
  Tanh,
};

/// (x)
struct Unary final : Operation {
  explicit Unary(UnaryKind function, float negativeSlope = 0) : kind(function), alpha(negativeSlope) {}
  std::string_view name() const override;
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  UnaryKind kind;
  float alpha;  ///< LeakyRelu's
};

/// (x). Relu and Relu6 are clamps.
struct Clamp final : Operation {
  Clamp(float lowest, float highest) : low(lowest), high(highest) {}
  static Clamp relu();
  static Clamp relu6() { return {0, 6}; }
  std::string_view name() const override { return "Clamp"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  float low;
  float high;
};

enum class BinaryKind : uint8_t {
  Add,
  Sub,
  Mul,
  Div,  ///< integers round toward zero
  DivNoNan,
  FloorDiv,
  FloorMod,
  TruncateMod,
  Maximum,
  Minimum,
  Pow,
  SquaredDifference,
  Atan2,
  Prelu,  ///< a >= 0 ? a : a * b
  BitwiseAnd,
  BitwiseOr,
  BitwiseXor,
  LeftShift,
  RightShift,
  // These give bool.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  LogicalAnd,
  LogicalOr,
};

/// (a, b) of one type, with NumPy broadcasting.
struct Binary final : Operation {
  explicit Binary(BinaryKind function) : kind(function) {}
  std::string_view name() const override;
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  BinaryKind kind;
};

/// (condition, a, b), with NumPy broadcasting.
struct Select final : Operation {
  explicit Select(bool vectorPicksRows = false) : picksRows(vectorPicksRows) {}
  std::string_view name() const override { return "Select"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  /// The shape under which the condition broadcasts.
  Shape conditionShape(const Shape& condition, size_t operandRank) const;

  bool picksRows;  ///< a condition of rank 1 runs along the first axis, not the last
};

/// (x)
struct Cast final : Operation {
  explicit Cast(DType target) : to(target) {}
  std::string_view name() const override { return "Cast"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  DType to;
};

/// (integers) to float32.
struct Dequantize final : Operation {
  explicit Dequantize(Quantization parameters) : quantization(std::move(parameters)) {}
  std::string_view name() const override { return "Dequantize"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  Quantization quantization;
};

}  // namespace opscope::ops
