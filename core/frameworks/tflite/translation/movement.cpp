// Ops that move elements, and views.
#include "core/program/ops/movement.hpp"

#include <algorithm>
#include <array>

#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/blocks.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::tflite {
namespace {

using enum DType;
using ops::SliceMasks;

constexpr size_t kHighestSliceRank = 5;

void requireNumbers(const Emitter& out) { out.requireType({Float32, Int32, Int64}); }
void requirePlain(const Emitter& out) { out.requireType({Float32, Int32, Int64, Bool}); }

/// RESHAPE is the one view that every delegate takes.
bool hasStorableShape(const OpView& view) {
  const PartialShape& shape = view.output().knownShape();
  return shape && (isFullyKnown(*shape) || (std::ranges::count(*shape, -1) == 1 && std::ranges::count(*shape, 0) == 0));
}

Refs toResultShape(Emitter& out) { return {out.reshape(out.input(0), out.view().output().knownShape().value())}; }

Refs reshape(Emitter& out, const ops::Reshape& op) {
  if (hasStorableShape(out.view())) return toResultShape(out);
  require(!op.zeroKeepsSize);
  return out.finish("RESHAPE", {out.input(0), out.indices(1)});
}

Refs squeeze(Emitter& out, const ops::Squeeze& op) {
  if (hasStorableShape(out.view())) return toResultShape(out);
  return out.finish("SQUEEZE", out.inputs(), {Attribute::ofInts("squeeze_dims", op.axes)});
}

Refs expandDims(Emitter& out, const ops::ExpandDims& /*op*/) {
  if (hasStorableShape(out.view())) return toResultShape(out);
  return out.finish("EXPAND_DIMS", {out.input(0), out.scalarIndex(1)});
}

Refs shapeOf(Emitter& out, const ops::ShapeOf& /*op*/) {
  return out.finish("SHAPE", out.inputs(), {Attribute::ofType("out_type", Int32)});
}

Refs transpose(Emitter& out, const ops::Transpose& /*op*/) {
  const OpView view = out.view();
  requirePlain(out);
  out.requireRank(0, 6);
  if (!view.isConstant(1)) return out.finish("TRANSPOSE", {out.input(0), out.indices(1)});
  std::vector<int64_t> order = view.integers(1);
  for (int64_t& axis : order) axis = static_cast<int64_t>(normalizeAxis(axis, order.size()));
  if (const PartialShape& shape = view.input(0).knownShape(); shape && hasStorableShape(view)) {
    std::vector<int64_t> moved = order;
    std::erase_if(moved, [&](int64_t axis) { return shape->at(axis) == 1; });
    if (std::ranges::is_sorted(moved)) return toResultShape(out);
  }
  return out.finish("TRANSPOSE", {out.input(0), out.ints(order)});
}

Refs concat(Emitter& out, const ops::Concat& op) {
  requirePlain(out);
  if (out.view().inputCount() == 1) return {out.input(0)};
  return out.finish("CONCATENATION", out.inputs(), {Attribute::ofInt("axis", out.axisOf(op.axis))});
}

Refs pad(Emitter& out, const ops::Pad& op) {
  const OpView view = out.view();
  requireNumbers(out);
  Refs operands{out.input(0), out.indices(1)};
  if (op.mode != ops::PadMode::Constant) {
    return out.finish("MIRROR_PAD", operands,
                      {Attribute::ofString("mode", op.mode == ops::PadMode::Reflect ? "REFLECT" : "SYMMETRIC")});
  }
  out.requireRank(1, kHighestSliceRank);
  if (view.inputCount() < 3 || (view.isConstant(2) && view.tensor(2).numberAt(0) == 0))
    return out.finish("PAD", operands);
  operands.push_back(out.reshapedInput(2, {}));
  return out.finish("PADV2", operands);
}

Attributes maskOptions(const SliceMasks& masks) {
  return {Attribute::ofInt("begin_mask", masks.begin), Attribute::ofInt("end_mask", masks.end),
          Attribute::ofInt("ellipsis_mask", masks.ellipsis), Attribute::ofInt("new_axis_mask", masks.newAxis),
          Attribute::ofInt("shrink_axis_mask", masks.shrinkAxis)};
}

/// With every bound spelled out, and without the masks that the GPU delegate refuses.
Refs knownSlice(Emitter& out, const ops::SliceLike& op) {
  const OpView view = out.view();
  const ops::ResolvedSlice cut = op.resolve(view.program.factsOf(view.op.inputs));
  std::vector<int64_t> begins;
  std::vector<int64_t> ends;
  std::vector<int64_t> steps;
  Shape counts;
  SliceMasks masks;
  for (const ops::SliceAxis& axis : cut.axes) {
    const int64_t step = axis.count > 1 ? axis.step : 1;
    begins.push_back(axis.count > 0 ? axis.start : 0);
    ends.push_back(begins.back() + (axis.count - 1) * step + (step > 0 ? 1 : -1));
    if (ends.back() < 0) masks.end |= int64_t{1} << steps.size();
    steps.push_back(step);
    counts.push_back(axis.count);
  }
  const bool isBlock = std::ranges::count(steps, 1) == std::ssize(steps);
  const DType dtype = view.output().dtype;
  TensorRef x = out.input(0);
  if (!isBlock) {
    x = out.step("STRIDED_SLICE", {x, out.ints(begins), out.ints(ends), out.ints(steps)}, maskOptions(masks), dtype,
                 counts);
  } else if (counts != view.input(0).shape) {
    x = out.step("SLICE", {x, out.ints(begins), out.ints(counts)}, {}, dtype, counts);
  }
  return {counts == cut.output ? x : out.reshape(x, cut.output)};
}

bool isKnownSlice(const Emitter& out) {
  requirePlain(out);
  out.requireRank(0, kHighestSliceRank);
  return out.view().input(0).shape && out.view().hasConstantSettings();
}

Refs slice(Emitter& out, const ops::Slice& op) {
  if (isKnownSlice(out)) return knownSlice(out, op);
  return out.finish("SLICE", {out.input(0), out.indices(1), out.indices(2)});
}

/// Older kernels want a bound for every axis, and know no ellipsis.
Refs sliceOfEveryAxis(Emitter& out, const SliceMasks& given) {
  const OpView view = out.view();
  const std::array bounds{view.integers(1), view.integers(2), view.integers(3)};
  std::array<std::vector<int64_t>, 3> spelled;
  SliceMasks masks;
  const auto add = [&](const std::array<int64_t, 3>& axis, bool isOpenBegin, bool isOpenEnd, bool shrinks) {
    const int64_t bit = int64_t{1} << spelled[0].size();
    masks.begin |= isOpenBegin ? bit : 0;
    masks.end |= isOpenEnd ? bit : 0;
    masks.shrinkAxis |= shrinks ? bit : 0;
    for (size_t i = 0; i < axis.size(); ++i) spelled[i].push_back(std::clamp<int64_t>(axis[i], -INT32_MAX, INT32_MAX));
  };
  const auto keepAxesUpTo = [&](int64_t count) {
    while (std::ssize(spelled[0]) < count) add({0, 0, 1}, true, true, false);
  };
  for (int64_t i = 0; i < std::ssize(bounds[0]); ++i) {
    if (SliceMasks::has(given.ellipsis, i)) {
      keepAxesUpTo(view.rank(0) - (std::ssize(bounds[0]) - 1 - i));
    } else if (SliceMasks::has(given.shrinkAxis, i)) {
      add({bounds[0][i], bounds[0][i] + 1, 1}, false, false, true);
    } else {
      add({bounds[0][i], bounds[1].at(i), bounds[2].at(i)}, SliceMasks::has(given.begin, i),
          SliceMasks::has(given.end, i), false);
    }
  }
  keepAxesUpTo(view.rank(0));
  return out.finish("STRIDED_SLICE", {out.input(0), out.ints(spelled[0]), out.ints(spelled[1]), out.ints(spelled[2])},
                    maskOptions(masks));
}

Refs stridedSlice(Emitter& out, const ops::StridedSlice& op) {
  const OpView view = out.view();
  if (isKnownSlice(out)) return knownSlice(out, op);
  if (view.hasConstantSettings() && view.input(0).knownShape() && op.masks.newAxis == 0)
    return sliceOfEveryAxis(out, op.masks);
  return out.finish("STRIDED_SLICE", {out.input(0), out.indices(1), out.indices(2), out.indices(3)},
                    maskOptions(op.masks));
}

/// The kernel gets several axes wrong, so each has a node.
Refs reverse(Emitter& out, const ops::Reverse& /*op*/) {
  const OpView view = out.view();
  requirePlain(out);
  TensorRef x = out.input(0);
  for (const int64_t axis : view.integers(1))
    x = out.step("REVERSE_V2", {x, out.ints({out.axisOf(axis)})}, {}, view.output().dtype, view.output().knownShape());
  return {x};
}

Refs split(Emitter& out, const ops::Split& op) {
  const OpView view = out.view();
  const Attributes options{Attribute::ofInt("num_splits", op.parts)};
  const TensorRef axis = out.scalar(out.axisOf(view.integers(1).at(0)));
  if (view.inputCount() > 2) {
    requireNumbers(out);
    return out.finish("SPLIT_V", {out.input(0), out.indices(2), axis}, options);
  }
  out.requireType({Float32, Int32});
  return out.finish("SPLIT", {axis, out.input(0)}, options);
}

template <typename T>
Refs byBatches(Emitter& out, const T& /*op*/) {
  requireNumbers(out);
  out.requireRank(3, 4);
  require(out.view().input(1).shape == Shape{out.view().rank(0) - 2});
  return out.finish(std::is_same_v<T, ops::SpaceToBatch> ? "SPACE_TO_BATCH_ND" : "BATCH_TO_SPACE_ND",
                    {out.input(0), out.indices(1), out.indices(2)});
}

template <typename T>
Refs byDepth(Emitter& out, const T& op) {
  requireNumbers(out);
  return out.finish(std::is_same_v<T, ops::SpaceToDepth> ? "SPACE_TO_DEPTH" : "DEPTH_TO_SPACE", out.inputs(),
                    {Attribute::ofInt("block_size", op.block)});
}

}  // namespace

void addMovement(OpTable& table) {
  table.add(reshape);
  table.add(squeeze);
  table.add(expandDims);
  table.add(shapeOf);
  table.add(transpose);
  table.add(concat);
  table.add(pad);
  table.add(slice);
  table.add(stridedSlice);
  table.add(reverse);
  table.add(split);
  table.add(byBatches<ops::SpaceToBatch>);
  table.add(byBatches<ops::BatchToSpace>);
  table.add(byDepth<ops::SpaceToDepth>);
  table.add(byDepth<ops::DepthToSpace>);
}

}  // namespace opscope::tflite
