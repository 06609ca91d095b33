#include "core/frameworks/onnx/translation/slices.hpp"

#include "core/program/ops/movement.hpp"

namespace opscope::onnx {
namespace {

using namespace lowering;

/// Bounds for the first axes, one after the other.
struct Bounds {
  void add(const Expr& begin, const Expr& end, int64_t step) {
    begins.push_back(begin);
    ends.push_back(end);
    steps.push_back(step);
  }
  Expr of(const Expr& x) const {
    return steps.empty() ? x : compute(ops::StridedSlice(), {x, concat(begins, 0), concat(ends, 0), x.ints(steps)});
  }

  Exprs begins;
  Exprs ends;
  std::vector<int64_t> steps;
};

Expr withoutMasks(const ops::SliceMasks& masks, const Exprs& operands) {
  const Expr& x = operands[0];
  const std::vector<int64_t> steps = operands[3].integers();
  const auto has = ops::SliceMasks::has;
  int64_t named = 0;
  for (size_t i = 0; i < steps.size(); ++i) named += has(masks.ellipsis | masks.newAxis, i) ? 0 : 1;
  Bounds bounds;
  std::vector<int64_t> dropped;
  std::vector<int64_t> added;
  for (int64_t i = 0; i < std::ssize(steps); ++i) {
    const auto boundOf = [&](size_t operand, int64_t mask, int64_t open) {
      return has(mask, i) ? x.ints({open}) : cast(slice(operands[operand], 0, i, i + 1), DType::Int32);
    };
    if (has(masks.ellipsis, i)) {
      for (int64_t axis = named; axis < x.rank(); ++axis) bounds.add(x.ints({0}), x.ints({kToTheEnd}), 1);
    } else if (has(masks.newAxis, i)) {
      added.push_back(std::ssize(bounds.steps) - std::ssize(dropped) + std::ssize(added));
    } else if (has(masks.shrinkAxis, i)) {
      dropped.push_back(std::ssize(bounds.steps));
      const Expr place = boundOf(1, 0, 0);
      bounds.add(place, select(equal(place, place.like(-1)), place.like(kToTheEnd), place + 1), 1);
    } else {
      const bool runsForward = steps[i] > 0;
      bounds.add(boundOf(1, masks.begin, runsForward ? 0 : -1),
                 boundOf(2, masks.end, runsForward ? kToTheEnd : -kToTheEnd), steps[i]);
    }
  }
  Expr y = dropped.empty() ? bounds.of(x) : squeeze(bounds.of(x), dropped);
  for (const int64_t axis : added) y = expandDims(y, axis);
  return y;
}

Expr bySizes(const Exprs& operands) {
  const Expr begins = cast(operands[1], DType::Int32);
  const Expr sizes = cast(operands[2], DType::Int32);
  const Expr ends = select(sizes < sizes.like(0), sizes.like(kToTheEnd), begins + sizes);
  return compute(ops::StridedSlice(), {operands[0], begins, ends, begins.ints(Shape(begins.dim(0), 1))});
}

Expr reversed(const Exprs& operands) {
  Expr x = operands[0];
  for (const int64_t axis : operands[1].integers()) x = slice(x, x.axis(axis), -1, -kToTheEnd, -1);
  return x;
}

}  // namespace

Expr withPlainSlice(const Op& op, const Exprs& operands) {
  if (const auto* strided = op.as<ops::StridedSlice>()) return withoutMasks(strided->masks, operands);
  if (op.as<ops::Slice>() != nullptr) return bySizes(operands);
  return op.as<ops::Reverse>() != nullptr ? reversed(operands) : Expr();
}

}  // namespace opscope::onnx
