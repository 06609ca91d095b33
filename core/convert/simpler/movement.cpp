#include "core/program/ops/movement.hpp"

#include <algorithm>

#include "core/convert/simpler/simpler.hpp"
#include "core/program/ops/blocks.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;

/// The shape of a view's result as a Reshape takes it, where at most one size is unknown.
std::optional<Shape> plainShapeOf(const OpView& view) {
  const PartialShape& shape = view.output().knownShape();
  return shape && std::ranges::count(*shape, -1) <= 1 && std::ranges::count(*shape, 0) == 0 ? shape : std::nullopt;
}

/// A Reshape in which no 0 stands for a size.
Expr withSizesSpelledOut(const Expr& x, const Expr& wanted) {
  if (!wanted.isConstant()) {
    const int64_t count = wanted.dim(0);
    const Expr sizes = cast(wanted, DType::Int32);
    const Expr own = slice(pad(shapeOf(x), {0, std::max<int64_t>(count - x.rank(), 0)}), 0, 0, count);
    return reshape(x, sizes + own * cast(equal(sizes, sizes.like(0)), DType::Int32));
  }
  const std::vector<int64_t> sizes = wanted.integers();
  if (std::ranges::count(sizes, 0) == 0) return reshape(x, x.ints(sizes));
  Exprs parts;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis)
    parts.push_back(sizes[axis] == 0 ? sizeOf(x, axis) : x.ints({sizes[axis]}));
  return reshape(x, concat(parts, 0));
}

Expr viewFormula(const OpView& view, const Exprs& operands) {
  const auto* reshaping = view.as<ops::Reshape>();
  if (reshaping != nullptr && !reshaping->zeroKeepsSize) return {};
  if (const std::optional<Shape> shape = plainShapeOf(view)) return reshape(operands[0], *shape);
  return reshaping != nullptr ? withSizesSpelledOut(operands[0], operands[1]) : Expr();
}

/// Steps other than 1 become a Gather, and the rest a Slice.
Expr sliceFormula(const OpView& view, const Expr& whole) {
  if (!view.input(0).shape || !view.hasConstantSettings() || view.as<ops::Slice>() != nullptr) return {};
  const ops::ResolvedSlice cut = view.as<ops::SliceLike>()->resolve(view.program.factsOf(view.op.inputs));
  Expr x = whole;
  std::vector<int64_t> begins;
  std::vector<int64_t> counts;
  for (const ops::SliceAxis& axis : cut.axes) {
    if (axis.step != 1) {
      std::vector<int64_t> places(axis.count);
      for (int64_t i = 0; i < axis.count; ++i) places[i] = axis.start + i * axis.step;
      x = gather(x, x.ints(places), std::ssize(begins));
    }
    begins.push_back(axis.step == 1 && axis.count > 0 ? axis.start : 0);
    counts.push_back(axis.count);
  }
  if (x.shape() != counts) x = compute(ops::Slice(), {x, x.ints(begins), x.ints(counts)});
  return reshape(x, cut.output);
}

Exprs splitFormula(const OpView& view, const Exprs& operands) {
  const int64_t axis = operands[0].axis(operands[1].integers().at(0));
  Exprs parts;
  int64_t start = 0;
  for (size_t port = 0; port < view.op.outputs.size(); ++port) {
    const PartialShape& shape = view.output(port).knownShape();
    if (!shape || shape->at(axis) < 0) return {};
    parts.push_back(slice(operands[0], axis, start, start + shape->at(axis)));
    start += shape->at(axis);
  }
  return parts;
}

Expr depthToSpace(const Expr& x, int64_t block) {
  const int64_t channels = x.dim(3) / (block * block);
  const Expr blocks = transpose(reshape(x, {-1, x.dim(2), block, block * channels}), {0, 2, 1, 3});
  return reshape(blocks, {-1, x.dim(1) * block, x.dim(2) * block, channels});
}

Expr spaceToDepth(const Expr& x, int64_t block) {
  const Expr blocks = transpose(reshape(x, {-1, block, x.dim(2) / block, block * x.dim(3)}), {0, 2, 1, 3});
  return reshape(blocks, {-1, x.dim(1) / block, x.dim(2) / block, block * block * x.dim(3)});
}

Expr mirrored(ops::PadMode mode, Expr x, const std::vector<int64_t>& margins) {
  const int64_t skip = mode == ops::PadMode::Reflect ? 1 : 0;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (margins.at(2 * axis) == 0 && margins.at(2 * axis + 1) == 0) continue;
    const int64_t size = x.dim(axis);
    std::vector<int64_t> places = axesBetween(-margins[2 * axis], size + margins[2 * axis + 1]);
    for (int64_t& place : places) {
      if (place < 0) place = skip - place - 1;
      if (place >= size) place = 2 * size - place - 1 - skip;
    }
    x = gather(x, x.ints(places), axis);
  }
  return x;
}

Expr oneHot(const ops::OneHot& op, const Exprs& operands) {
  const Expr places = countTo(cast(operands[1], DType::Int32));
  const Expr isOn = equal(expandDims(cast(operands[0], DType::Int32), -1), places);
  return moveAxis(select(isOn, operands[2], operands[3]), -1, op.axis);
}

Expr gatherNd(const Expr& x, const Expr& indices) {
  const int64_t depth = indices.dim(-1);
  const Shape shape = x.shape();
  const Shape steps = stridesOf({shape.begin(), shape.begin() + depth});
  Shape rows(shape.begin() + depth, shape.end());
  rows.insert(rows.begin(), productOf(shape, 0, depth));
  const Expr places = reduce(ops::ReduceKind::Sum, cast(indices, DType::Int32) * x.ints(steps), {-1}, false);
  return gather(reshape(x, rows), places, 0);
}

/// The shared axes are joined with the gathered one, and each batch's indices are moved to its own rows.
Expr batchedGather(const ops::Gather& op, const Exprs& operands) {
  const Expr& indices = operands[1];
  const auto shared = static_cast<int64_t>(op.batchRank(indices.rank()));
  if (shared == 0) return {};
  const int64_t axis = operands[0].axis(operands[2].integers().at(0));
  const Expr x = moveAxis(operands[0], axis, shared);
  const Shape shape = x.shape();
  Shape rows(shape.begin() + shared, shape.end());
  rows[0] = productOf(shape, 0, shared + 1);
  Shape batches(shape.begin(), shape.begin() + shared);
  batches.resize(indices.rank(), 1);
  const Expr starts = reshape(countTo(x.ints({elementCount(batches)})) * static_cast<double>(shape[shared]), batches);
  Expr picked = gather(reshape(x, rows), cast(indices, DType::Int32) + starts, 0);
  for (int64_t i = 0; i < axis - shared; ++i) picked = moveAxis(picked, indices.rank() + i, shared + i);
  return picked;
}

Expr tiledTo(const Expr& x, const Shape& wanted) {
  Shape own = x.shape();
  own.insert(own.begin(), wanted.size() - own.size(), 1);
  std::vector<int64_t> multiples(own.size());
  for (size_t axis = 0; axis < own.size(); ++axis) multiples[axis] = own[axis] == 1 ? wanted[axis] : 1;
  return own == wanted ? reshape(x, own) : compute(ops::Tile(), {reshape(x, own), x.ints(multiples)});
}

Expr broadcastShape(const Expr& a, const Expr& b) {
  const int64_t rank = std::max(a.dim(0), b.dim(0));
  const auto widened = [&](const Expr& x) { return pad(x, {rank - x.dim(0), 0}, x.like(1)); };
  const Expr first = widened(a);
  return select(equal(first, a.like(1)), widened(b), first);
}

}  // namespace

Exprs simplerMovement(const OpView& view, const Exprs& operands) {
  if (operands.empty()) return {};
  const Expr& x = operands[0];
  if (view.op.operation->isView()) return resultIfAny(viewFormula(view, operands));
  if (view.as<ops::SliceLike>() != nullptr) return resultIfAny(sliceFormula(view, x));
  if (view.as<ops::Split>() != nullptr) return splitFormula(view, operands);
  if (const auto* op = view.as<ops::DepthToSpace>()) return {depthToSpace(x, op->block)};
  if (const auto* op = view.as<ops::SpaceToDepth>()) return {spaceToDepth(x, op->block)};
  if (const auto* op = view.as<ops::OneHot>()) return {oneHot(*op, operands)};
  if (const auto* op = view.as<ops::Gather>()) return resultIfAny(batchedGather(*op, operands));
  if (view.as<ops::GatherNd>() != nullptr) return {gatherNd(x, operands[1])};
  if (view.as<ops::FlipLeftRight>() != nullptr) return {compute(ops::Reverse(), {x, x.ints({2})})};
  if (view.as<ops::BroadcastArgs>() != nullptr) return {broadcastShape(x, operands[1])};
  if (view.as<ops::BroadcastTo>() != nullptr && view.output().shape) return {tiledTo(x, view.output().shape.value())};
  if (const auto* op = view.as<ops::Pad>(); op != nullptr && op->mode != ops::PadMode::Constant)
    return {mirrored(op->mode, x, operands[1].integers())};
  return {};
}

}  // namespace opscope::convert
