#include "core/lower/expression.hpp"

#include <algorithm>
#include <numeric>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering {

using ops::BinaryKind;

ProgramBuilder& Expr::builder() const {
  if (builder_ == nullptr) fail("one of the inputs that it needs is missing. Export the model again");
  return *builder_;
}

ValueId Expr::id() const {
  builder();
  return id_;
}

int64_t Expr::rank() const {
  const PartialShape& shape = fact().knownShape();
  if (!shape) throw NotKnownYet();
  return std::ssize(*shape);
}

int64_t Expr::axis(int64_t named) const { return static_cast<int64_t>(normalizeAxis(named, rank())); }

int64_t Expr::dim(int64_t axis) const {
  const int64_t index = this->axis(axis);
  const int64_t size = fact().knownShape().value()[index];
  if (size < 0) throw NotKnownYet();
  return size;
}

Shape Expr::shape() const {
  const PartialShape& shape = fact().knownShape();
  if (!shape || !isFullyKnown(*shape)) throw NotKnownYet();
  return *shape;
}

Tensor Expr::tensor() const {
  if (!isConstant()) throw NotKnownYet();
  return fact().constant.tensor();
}

Expr Expr::like(double number) const {
  return constant(Tensor::scalar(number).converted(dtype() == DType::Unknown ? DType::Float32 : dtype()));
}

Exprs applyShared(std::shared_ptr<const Operation> operation, const Exprs& operands) {
  if (operands.empty()) fail("it has no inputs. Export the model again");
  std::vector<ValueId> ids(operands.size());
  std::ranges::transform(operands, ids.begin(), &Expr::id);
  ProgramBuilder& builder = operands[0].builder();
  Exprs results;
  for (const ValueId id : builder.addShared(std::move(operation), std::move(ids))) results.emplace_back(builder, id);
  return results;
}

Expr unary(ops::UnaryKind kind, const Expr& x) { return compute(ops::Unary(kind), {x}); }
Expr binary(BinaryKind kind, const Expr& a, const Expr& b) { return compute(ops::Binary(kind), {a, b}); }
Expr operator+(const Expr& a, const Expr& b) { return binary(BinaryKind::Add, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return binary(BinaryKind::Sub, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return binary(BinaryKind::Mul, a, b); }
Expr operator/(const Expr& a, const Expr& b) { return binary(BinaryKind::Div, a, b); }
Expr operator+(const Expr& a, double b) { return b == 0 ? a : a + a.like(b); }
Expr operator-(const Expr& a, double b) { return b == 0 ? a : a - a.like(b); }
Expr operator*(const Expr& a, double b) { return b == 1 ? a : a * a.like(b); }
Expr operator/(const Expr& a, double b) { return b == 1 ? a : a / a.like(b); }
Expr operator<(const Expr& a, const Expr& b) { return binary(BinaryKind::Less, a, b); }
Expr operator<=(const Expr& a, const Expr& b) { return binary(BinaryKind::LessEqual, a, b); }
Expr equal(const Expr& a, const Expr& b) { return binary(BinaryKind::Equal, a, b); }
Expr both(const Expr& a, const Expr& b) { return binary(BinaryKind::LogicalAnd, a, b); }
Expr select(const Expr& condition, const Expr& a, const Expr& b) { return compute(ops::Select(), {condition, a, b}); }

Expr clamp(const Expr& x, double low, double high) {
  return compute(ops::Clamp(static_cast<float>(low), static_cast<float>(high)), {x});
}

Expr cast(const Expr& x, DType to) { return x.dtype() == to || to == DType::Unknown ? x : compute(ops::Cast(to), {x}); }
Expr plusAny(const Expr& x, const Expr& addend) { return addend ? x + cast(addend, x.dtype()) : x; }
Expr timesAny(const Expr& x, const Expr& factor) { return factor ? x * cast(factor, x.dtype()) : x; }

Expr reduce(ops::ReduceKind kind, const Expr& x, const std::vector<int64_t>& axes, bool keepsAxes) {
  return compute(ops::Reduce(kind, keepsAxes), {x, x.ints(axes)});
}

Expr softmax(const Expr& x, int64_t axis, bool givesLogarithm) {
  return moveAxis(compute(ops::Softmax(givesLogarithm), {moveAxis(x, axis, -1)}), -1, axis);
}

Expr matMul(const Expr& a, const Expr& b, bool transposesA, bool transposesB) {
  return compute(ops::MatMul(transposesA, transposesB), {a, b});
}

Expr shapeOf(const Expr& x) { return compute(ops::ShapeOf(), {x}); }
Expr sizeOf(const Expr& x, int64_t axis) { return slice(shapeOf(x), 0, axis, axis == -1 ? kToTheEnd : axis + 1); }

Expr countTo(const Expr& count) {
  return compute(ops::Range(), {count.like(0), reshape(count, Shape()), count.like(1)});
}

std::vector<int64_t> axesBetween(int64_t first, int64_t last) {
  std::vector<int64_t> axes(std::max<int64_t>(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Expr reshape(const Expr& x, const Shape& shape) {
  return x.knownShape() == shape && isFullyKnown(shape) ? x : reshape(x, x.ints(shape));
}

Expr reshape(const Expr& x, const Expr& shape) { return compute(ops::Reshape(), {x, shape}); }
Expr regroup(const Expr& x, const Shape& shape) { return compute(ops::Reshape(true), {x, x.ints(shape)}); }

Expr transpose(const Expr& x, const std::vector<int64_t>& order) {
  return order == axesBetween(0, std::ssize(order)) ? x : compute(ops::Transpose(), {x, x.ints(order)});
}

Expr moveAxis(const Expr& x, int64_t from, int64_t to) {
  if (from == to) return x;
  std::vector<int64_t> order = axesBetween(0, x.rank());
  order.erase(order.begin() + x.axis(from));
  order.insert(order.begin() + x.axis(to), x.axis(from));
  return transpose(x, order);
}

Expr expandDims(const Expr& x, int64_t axis) { return compute(ops::ExpandDims(), {x, x.ints({axis})}); }
Expr squeeze(const Expr& x, std::vector<int64_t> axes) { return compute(ops::Squeeze(std::move(axes)), {x}); }
Expr broadcastTo(const Expr& x, const Expr& shape) { return compute(ops::BroadcastTo(), {x, shape}); }
Expr concat(const Exprs& parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : compute(ops::Concat(axis), parts);
}

Exprs split(const Expr& x, int64_t axis, int64_t parts) {
  return parts == 1 ? Exprs{x} : computeAll(ops::Split(parts), {x, x.ints({axis})});
}

Expr slice(const Expr& x, int64_t axis, int64_t begin, int64_t end, int64_t step) {
  constexpr int64_t kMostAxes = 64;
  if (axis < -kMostAxes || axis > kMostAxes) fail("it has no axis {}", axis);
  // An axis that counts from the end comes after an ellipsis, so the rank need not be known.
  const size_t count = std::abs(axis) + 1;
  const size_t at = axis < 0 ? 1 : axis;
  std::vector<int64_t> begins(count, 0);
  std::vector<int64_t> ends(count, kToTheEnd);
  std::vector<int64_t> steps(count, 1);
  begins[at] = std::clamp(begin, -kToTheEnd, kToTheEnd);
  ends[at] = std::clamp(end, -kToTheEnd, kToTheEnd);
  steps[at] = std::clamp(step, -kToTheEnd, kToTheEnd);
  return compute(ops::StridedSlice({.ellipsis = axis < 0 ? 1 : 0}), {x, x.ints(begins), x.ints(ends), x.ints(steps)});
}

Expr gather(const Expr& x, const Expr& indices, int64_t axis) {
  return compute(ops::Gather(), {x, indices, x.ints({axis})});
}

Expr pad(const Expr& x, const std::vector<int64_t>& margins, const Expr& fill) {
  if (std::ranges::all_of(margins, [](int64_t margin) { return margin == 0; })) return x;
  const Expr pairs = x.constant(Tensor::of({std::ssize(margins) / 2, 2}, margins));
  return compute(ops::Pad(), fill ? Exprs{x, pairs, fill} : Exprs{x, pairs});
}

}  // namespace opscope::lowering
