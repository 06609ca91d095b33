// Element-wise ops, reductions and softmax.
#include "core/program/ops/elementwise.hpp"

#include <algorithm>

#include "core/program/ops/reduction.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;
using ops::BinaryKind;
using ops::UnaryKind;

constexpr int kUnaryKinds = static_cast<int>(UnaryKind::Tanh) + 1;
constexpr int kArithmeticKinds = static_cast<int>(BinaryKind::Prelu) + 1;

template <typename T>
bool isAmong(T kind, std::initializer_list<T> kinds) {
  return std::ranges::count(kinds, kind) > 0;
}

std::pair<float, float> domainOf(UnaryKind kind) {
  using enum UnaryKind;
  if (isAmong(kind, {Acos, Asin, Atanh, Log1p, Tan})) return {-0.95F, 0.95F};
  if (isAmong(kind, {Acosh, Log, Reciprocal, Rsqrt, Sqrt})) return {1.01F, 50};
  return {-6, 6};
}

Outputs unary(KernelCase& c) {
  using enum UnaryKind;
  const auto kind = static_cast<UnaryKind>(c.seed % kUnaryKinds);
  if (isAmong(kind, {Gelu, GeluTanh, IsFinite, IsInf, IsNan, LogicalNot})) c.takenBy.clear();
  if (kind == Erf) c.takenBy.erase("eigen");
  if (isAmong(kind, {Expm1, Log1p, Neg, Rsqrt, Square})) c.takenBy.erase("opencv");
  const auto [low, high] = domainOf(kind);
  const Tensor values = randomFloats(c.random, c.shape(0), low, high);
  return {c.builder.add(ops::Unary(kind, 0.3F),
                        {c.input(kind == LogicalNot ? Tensor(DType::Bool, values.shape()) : values)})};
}

/// Far from zero, a careless formula overflows. Halves show how a kernel rounds.
Outputs unaryAtEdges(KernelCase& c) {
  using enum UnaryKind;
  const std::vector kinds{Elu, HardSwish, Round, Selu, Sigmoid, Sign, Softplus, Softsign, Tanh};
  const Tensor values = Tensor::of<float>({11}, {-200, -90, -2.5F, -0.5F, -0.0F, 0, 0.5F, 1.5F, 2.5F, 90, 200});
  return {c.builder.add(ops::Unary(kinds[c.seed % kinds.size()]), {c.input(values)})};
}

Outputs clamp(KernelCase& c) {
  return {c.builder.add(c.oneOf({ops::Clamp::relu(), ops::Clamp::relu6(), ops::Clamp(-1, 1)}),
                        {c.input(c.shape(0), -8, 8)})};
}

Outputs arithmetic(KernelCase& c, const Shape& a, const Shape& b) {
  using enum BinaryKind;
  const auto kind = static_cast<BinaryKind>(c.seed % kArithmeticKinds);
  if (isAmong(kind, {FloorMod, TruncateMod, Atan2})) c.takenBy.clear();
  if (isAmong(kind, {DivNoNan, FloorDiv, Pow, SquaredDifference})) c.takenBy.erase("opencv");
  const bool divides = isAmong(kind, {Div, DivNoNan, FloorDiv, FloorMod, TruncateMod});
  const ValueId first = c.input(a, kind == Pow ? 0.1F : -2, 2);
  const Tensor second = randomFloats(c.random, b, divides ? 0.5F : -2, 2);
  return {c.builder.add(ops::Binary(kind), {first, c.oneIn(2) ? c.input(second) : c.builder.constant(second)})};
}

/// Equal shapes, a scalar, or a bias along the last axes.
Outputs binary(KernelCase& c) {
  const Shape whole = c.shape(0);
  const Shape tail(whole.begin() + c.between(0, std::ssize(whole)), whole.end());
  return c.oneIn(3) ? arithmetic(c, tail, whole) : arithmetic(c, whole, tail);
}

Outputs broadcastBinary(KernelCase& c) {
  Shape a = c.shape(2, 5);
  a[0] = std::min<int64_t>(a[0], 2);
  Shape b = a;
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (c.oneIn(2)) (c.oneIn(2) ? a : b)[axis] = 1;
  }
  return arithmetic(c, a, b);
}

Outputs reduce(KernelCase& c) {
  using enum ops::ReduceKind;
  const ops::Reduce operation{c.oneOf({Sum, Mean, Mean, Max, Min, Prod}), c.oneIn(2)};
  const Shape shape = c.shape();
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (c.oneIn(2) || (axes.empty() && axis + 1 == std::ssize(shape)))
      axes.push_back(c.oneIn(2) ? axis : axis - std::ssize(shape));
  }
  const ValueId x = operation.kind == Prod ? c.input(shape, 0.9F, 1.1F) : c.input(shape, -0.5F, 1);
  return {c.builder.add(operation, {x, c.builder.ints(axes)})};
}

Outputs spatialMean(KernelCase& c) {
  const ValueId x = c.input({c.between(1, 2), c.between(1, 50), c.between(1, 50), c.channels()});
  return {c.builder.add(ops::Reduce(ops::ReduceKind::Mean, c.oneIn(2)), {x, c.builder.ints({1, 2})})};
}

Outputs softmax(KernelCase& c) {
  const ops::Softmax operation(c.oneIn(3));
  if (operation.logarithm) c.takenBy = {"eigen"};
  const float range = c.oneOf({3.0F, 200.0F});
  return {c.builder.add(operation, {c.input(c.shape(), -range, range)})};
}

}  // namespace

KernelFamilies elementwiseFamilies() {
  return {
      {"unary", unary, {"eigen", "opencv"}, 4 * kUnaryKinds},
      {"unary at the edges", unaryAtEdges, {"eigen", "opencv"}, 9},
      {"clamp", clamp, {"eigen", "opencv", "simd"}},
      {"binary", binary, {"eigen", "opencv"}, 10 * kArithmeticKinds},
      {"broadcast binary", broadcastBinary, {"eigen"}, 10 * kArithmeticKinds},
      {"reduce", reduce, {"eigen"}, 120},
      {"spatial mean", spatialMean, {"eigen", "simd"}, 20},
      {"softmax", softmax, {"eigen", "opencv"}},
  };
}

}  // namespace opscope::test
