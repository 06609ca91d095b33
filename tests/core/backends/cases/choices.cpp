// The ops that compare, choose or fetch elements.
#include <cmath>

#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/search.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;
using ops::BinaryKind;

/// Few enough that many are equal.
Tensor fewValues(KernelCase& c, const Shape& shape, DType dtype) {
  return randomFloats(c.random, shape, -4, 4).converted(DType::Int32).converted(dtype);
}

Shape spreadTo(KernelCase& c, Shape shape) {
  for (int64_t& size : shape) size = c.oneIn(3) ? 1 : size;
  return shape;
}

Outputs comparison(KernelCase& c) {
  using enum BinaryKind;
  const DType dtype = c.oneOf({DType::Float32, DType::Int32, DType::Int64, DType::Bool});
  const BinaryKind kind = dtype == DType::Bool
                              ? c.oneOf({LogicalAnd, LogicalOr})
                              : c.oneOf({Add, Sub, Mul, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual});
  const Shape shape = c.shape(0);
  const ValueId first = c.input(fewValues(c, spreadTo(c, shape), dtype));
  return {c.builder.add(ops::Binary(kind), {first, c.input(fewValues(c, spreadTo(c, shape), dtype))})};
}

Outputs select(KernelCase& c) {
  const DType dtype = c.oneOf({DType::Float32, DType::Int64, DType::Int8});
  const Shape shape = c.shape(0);
  const auto operand = [&](DType type) { return c.input(fewValues(c, spreadTo(c, shape), type)); };
  return {c.builder.add(ops::Select(), {operand(DType::Bool), operand(dtype), operand(dtype)})};
}

Outputs cast(KernelCase& c) {
  const std::array types{DType::Float32, DType::Int32, DType::Int64, DType::UInt8, DType::Bool};
  const Tensor values = Tensor::of<float>({9}, {-1e20F, -300, -0.9F, 0, 0.9F, 255.5F, 3e9F, INFINITY, NAN});
  return {c.builder.add(ops::Cast(types.at(c.seed / 5 % 5)), {c.input(values.converted(types.at(c.seed % 5)))})};
}

Outputs gather(KernelCase& c) {
  const Shape shape = c.shape();
  const int64_t axis = c.between(0, std::ssize(shape) - 1);
  const Tensor indices = randomFloats(c.random, c.shape(0, 1), 0, static_cast<float>(shape[axis]) - 0.01F);
  return {c.builder.add(ops::Gather(),
                        {c.input(fewValues(c, shape, c.oneOf({DType::Float32, DType::Int8, DType::Int64}))),
                         c.input(indices.converted(c.oneOf({DType::Int32, DType::Int64}))), c.builder.ints({axis})})};
}

Outputs scatter(KernelCase& c) {
  const Shape shape{c.between(1, 3), c.between(1, 4), c.channels()};
  const int64_t count = c.between(1, 9);
  std::vector<int64_t> indices;
  for (int64_t i = 0; i < count; ++i)
    indices.insert(indices.end(), {c.between(0, shape[0] - 1), c.between(0, shape[1] - 1)});
  const ValueId x = c.input(shape);
  return {c.builder.add(ops::ScatterNd(),
                        {x, c.builder.constant(Tensor::of({count, 2}, indices)), c.input({count, shape[2]})})};
}

Outputs extremes(KernelCase& c) {
  const Shape shape = c.shape();
  Tensor values = fewValues(c, shape, DType::Float32);
  if (c.oneIn(3)) values.data<float>()[c.between(0, values.size() - 1)] = c.oneOf({NAN, -INFINITY});
  const ValueId x = c.input(values);
  if (c.oneIn(2)) return c.builder.addMany(ops::TopK(), {x, c.builder.ints({c.between(1, shape.back())})});
  return {c.builder.add(ops::ArgExtreme(c.oneIn(2)), {x, c.builder.ints({c.between(0, std::ssize(shape) - 1)})})};
}

}  // namespace

KernelFamilies choiceFamilies() {
  return {
      {"comparison", comparison, {"simd"}, 120},
      {"select", select, {"simd"}, 30},
      {"cast", cast, {"simd"}, 25},
      {"gather", gather, {"simd"}, 30},
      {"scatter", scatter, {"simd"}, 30},
      {"extremes", extremes, {"simd"}, 80},
  };
}

}  // namespace opscope::test
