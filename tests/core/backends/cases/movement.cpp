// The ops that only move elements, and so must be exact.
#include "core/program/ops/movement.hpp"

#include <algorithm>
#include <numeric>

#include "core/program/ops/views.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;

DType anyType(KernelCase& c) {
  return c.oneOf({DType::Float32, DType::Float32, DType::UInt8, DType::Int16, DType::Int64});
}

ValueId elements(KernelCase& c, const Shape& shape, DType dtype) {
  c.tolerance = 0;
  return c.input(randomFloats(c.random, shape, 1, 250).converted(dtype));
}

Outputs concat(KernelCase& c) {
  Shape shape = c.shape();
  const DType dtype = anyType(c);
  const int64_t axis = c.between(0, std::ssize(shape) - 1);
  std::vector<ValueId> parts(c.between(1, 4));
  for (ValueId& part : parts) {
    shape[axis] = c.between(0, 9);
    part = elements(c, shape, dtype);
  }
  return {c.builder.add(ops::Concat(c.oneIn(2) ? axis : axis - std::ssize(shape)), parts)};
}

Outputs split(KernelCase& c) {
  Shape shape = c.shape();
  const int64_t axis = c.between(0, std::ssize(shape) - 1);
  const int64_t parts = c.between(1, 3);
  shape[axis] *= parts;
  return c.builder.addMany(ops::Split(parts),
                           {elements(c, shape, anyType(c)), c.builder.constant(Tensor::scalar<int32_t>(axis))});
}

Outputs pad(KernelCase& c) {
  const Shape shape = c.shape();
  const DType dtype = anyType(c);
  const ops::PadMode mode =
      c.oneIn(4) ? c.oneOf({ops::PadMode::Reflect, ops::PadMode::Symmetric}) : ops::PadMode::Constant;
  const bool fills = mode == ops::PadMode::Constant;
  if (!fills) c.takenBy = {"simd"};
  std::vector<int64_t> margins(2 * shape.size());
  for (size_t i = 0; i < margins.size(); ++i) margins[i] = c.oneIn(2) ? 0 : c.between(0, fills ? 3 : shape[i / 2] - 1);
  Outputs operands{elements(c, shape, dtype),
                   c.builder.constant(Tensor::ofInts(margins).reshaped({std::ssize(shape), 2}))};
  if (fills && c.oneIn(2)) operands.push_back(c.builder.constant(Tensor::scalar(7).converted(dtype)));
  return {c.builder.add(ops::Pad(mode), operands)};
}

Outputs stridedSlice(KernelCase& c) {
  const Shape shape = c.shape();
  Shape begin;
  Shape end;
  Shape steps;
  for (const int64_t size : shape) {
    steps.push_back(c.oneOf({1, 1, 1, 2, 3, -1, -2}));
    const int64_t low = c.between(0, size / 2);
    const int64_t high = c.between(size / 2 + 1, size + 1);
    begin.push_back(steps.back() > 0 ? low : high);
    end.push_back(steps.back() > 0 ? high : low);
  }
  const ops::StridedSlice operation({.begin = c.between(0, 3), .end = c.between(0, 3)});
  return {c.builder.add(
      operation, {elements(c, shape, anyType(c)), c.builder.ints(begin), c.builder.ints(end), c.builder.ints(steps)})};
}

Outputs transpose(KernelCase& c) {
  const Shape shape = c.shape();
  std::vector<int64_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, c.random);
  return {c.builder.add(ops::Transpose(), {elements(c, shape, anyType(c)), c.builder.ints(order)})};
}

Outputs reshape(KernelCase& c) {
  return {c.builder.add(ops::Reshape(), {elements(c, c.shape(), anyType(c)), c.builder.ints({1, -1})})};
}

}  // namespace

KernelFamilies movementFamilies() {
  return {
      {"concat", concat, {"simd"}},
      {"split", split, {"simd"}},
      {"pad", pad, {"simd"}},
      {"strided slice", stridedSlice, {"simd"}},
      {"transpose", transpose, {"simd"}},
      {"reshape", reshape, {"eigen", "opencv", "simd"}, 10},
  };
}

}  // namespace opscope::test
