#include "core/backends/simd/reduced_axes.hpp"

#include "core/backends/simd/parallel.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::simd {

std::optional<ReducedAxes> reducedAxesOf(const Program& program, const Op& op) {
  const Constant& listed = program.values[op.inputs[1]].constant;
  if (!listed) return std::nullopt;
  const Shape& shape = *program.values[op.inputs[0]].shape;
  const std::vector<bool> reduced = ops::Reduce::reducedAxes(shape.size(), listed.tensor());
  Range axes{0, std::ssize(shape)};
  const auto isFolded = [&](int64_t axis) { return reduced[axis] && shape[axis] > 1; };
  while (axes.size() > 0 && !isFolded(axes.end - 1)) --axes.end;
  while (axes.size() > 0 && !isFolded(axes.begin)) ++axes.begin;
  for (int64_t axis = axes.begin; axis < axes.end; ++axis) {
    if (!reduced[axis] && shape[axis] > 1) return std::nullopt;
  }
  return ReducedAxes{productOf(shape, 0, axes.begin), productOf(shape, axes.begin, axes.end),
                     productOf(shape, axes.end, shape.size())};
}

}  // namespace opscope::simd
