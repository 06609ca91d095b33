#pragma once

#include "core/program/builder.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/tensor/error.hpp"

// Formulas over the values of a program that is being built. What is known before the run folds away.
namespace opscope::lowering {

/// A formula asked for a rank, a size or elements that only the run will show. See late.hpp.
class NotKnownYet : public Error {
 public:
  NotKnownYet() : Error("it needs a shape or a value that is known only when the model runs") {}
};

/// One value of a program. A default-constructed one is an omitted operand, and throws when it is used.
class Expr {
 public:
  Expr() = default;
  Expr(ProgramBuilder& builder, ValueId id) : builder_(&builder), id_(id) {}

  explicit operator bool() const { return builder_ != nullptr; }
  ProgramBuilder& builder() const;
  ValueId id() const;
  DType dtype() const { return fact().dtype; }
  bool isConstant() const { return static_cast<bool>(fact().constant); }
  /// With -1 for each size that is not known, or nothing where even the rank is not.
  PartialShape knownShape() const { return fact().knownShape(); }

  // These throw NotKnownYet.
  int64_t rank() const;
  /// An axis that may count from the end, as an index.
  int64_t axis(int64_t named) const;
  int64_t dim(int64_t axis) const;
  Shape shape() const;
  Tensor tensor() const;
  std::vector<int64_t> integers() const { return tensor().integers(); }
  double number() const { return tensor().numberAt(0); }

  // Constants in the same program.
  Expr constant(const Tensor& tensor) const { return {builder(), builder().constant(tensor)}; }
  /// A vector of int32, as shapes and axes are passed.
  Expr ints(const std::vector<int64_t>& values) const { return constant(Tensor::ofInts(values)); }
  /// A scalar of this value's type.
  Expr like(double number) const;

 private:
  const Fact& fact() const { return builder().program().values.at(id_); }

  ProgramBuilder* builder_ = nullptr;
  ValueId id_ = -1;
};

using Exprs = std::vector<Expr>;

Exprs applyShared(std::shared_ptr<const Operation> operation, const Exprs& operands);
template <typename T>
Exprs computeAll(T operation, const Exprs& operands) {
  return applyShared(std::make_shared<const T>(std::move(operation)), operands);
}
/// Adds an op, and gives its first output.
template <typename T>
Expr compute(T operation, const Exprs& operands) {
  return computeAll(std::move(operation), operands).at(0);
}

// Arithmetic, with NumPy's broadcasting.

Expr unary(ops::UnaryKind kind, const Expr& x);
Expr binary(ops::BinaryKind kind, const Expr& a, const Expr& b);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
/// These four add nothing where the number changes nothing.
Expr operator+(const Expr& a, double b);
Expr operator-(const Expr& a, double b);
Expr operator*(const Expr& a, double b);
Expr operator/(const Expr& a, double b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
Expr both(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& a, const Expr& b);
Expr clamp(const Expr& x, double low, double high);
/// Adds nothing where the value has that type.
Expr cast(const Expr& x, DType to);
/// `x`, plus or times an operand that may be omitted.
Expr plusAny(const Expr& x, const Expr& addend);
Expr timesAny(const Expr& x, const Expr& factor);
Expr reduce(ops::ReduceKind kind, const Expr& x, const std::vector<int64_t>& axes, bool keepsAxes = true);
Expr softmax(const Expr& x, int64_t axis = -1, bool givesLogarithm = false);
Expr matMul(const Expr& a, const Expr& b, bool transposesA = false, bool transposesB = false);

// Shapes, as vectors of int32 that fold where they are known.

Expr shapeOf(const Expr& x);
/// A vector of one size. The axis may count from the end.
Expr sizeOf(const Expr& x, int64_t axis);
/// 0, 1, ... below a count of one element, in its type.
Expr countTo(const Expr& count);
/// The axes from `first` up to `last`.
std::vector<int64_t> axesBetween(int64_t first, int64_t last);

// Movement.

Expr reshape(const Expr& x, const Shape& shape);
Expr reshape(const Expr& x, const Expr& shape);
inline Expr reshape(const Expr& x, std::initializer_list<int64_t> shape) { return reshape(x, Shape(shape)); }
/// As `reshape`, where a 0 keeps the size of that axis.
Expr regroup(const Expr& x, const Shape& shape);
Expr transpose(const Expr& x, const std::vector<int64_t>& order);
Expr moveAxis(const Expr& x, int64_t from, int64_t to);
Expr expandDims(const Expr& x, int64_t axis);
Expr squeeze(const Expr& x, std::vector<int64_t> axes);
Expr broadcastTo(const Expr& x, const Expr& shape);
Expr concat(const Exprs& parts, int64_t axis);
/// Into equal parts.
Exprs split(const Expr& x, int64_t axis, int64_t parts);
/// An end that lies beyond any axis.
inline constexpr int64_t kToTheEnd = INT32_MAX;
/// Python's x[begin:end:step] along one axis.
Expr slice(const Expr& x, int64_t axis, int64_t begin, int64_t end, int64_t step = 1);
Expr gather(const Expr& x, const Expr& indices, int64_t axis);
/// `margins` has what comes before and after each axis in turn. The fill may be omitted for 0.
Expr pad(const Expr& x, const std::vector<int64_t>& margins, const Expr& fill = {});

}  // namespace opscope::lowering
