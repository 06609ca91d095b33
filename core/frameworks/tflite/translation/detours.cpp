// `detourFor` of emitter.hpp.
#include <algorithm>

#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/quantized.hpp"
#include "core/program/ops/search.hpp"
#include "core/program/ops/signal.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::tflite {
namespace {

using namespace lowering;
using enum DType;

/// The type in which TFLite has a kernel for the op. It has few for int64, which models use for sizes and places.
DType workingType(const Op& op, DType type) {
  if (isFloating(type)) return Float32;
  if (isAnyOf<ops::Pool2D, ops::Conv2D, ops::DepthwiseConv2D>(op) && elementSize(type) <= 2) return Float32;
  if (type == UInt32) return Int64;
  if (isInteger(type) && elementSize(type) <= 2) return Int32;
  if (type == Bool) return isAnyOf<ops::Pad, ops::Split, ops::ArgExtreme, ops::ScatterNd>(op) ? Int32 : Bool;
  const auto* arithmetic = op.as<ops::Binary>();
  const bool lacksWide = arithmetic != nullptr
                             ? arithmetic->kind == ops::BinaryKind::Div || arithmetic->kind == ops::BinaryKind::Pow
                             : isAnyOf<ops::Range, ops::ArgExtreme, ops::BroadcastArgs>(op);
  return type == Int64 && lacksWide ? Int32 : type;
}

Exprs inWorkingTypes(const Op& op, Exprs operands) {
  // Their meaning depends on their operands' types.
  if (isAnyOf<ops::Control, ops::Cast, ops::Bitcast, ops::Dequantize, ops::Lookup, ops::FixedPointResize>(op))
    return {};
  bool hasChanged = false;
  for (Expr& x : operands) {
    const bool isChoice = op.as<ops::Select>() != nullptr && &x != operands.data() && x.dtype() == Bool;
    const DType type = isChoice ? Int32 : workingType(op, x.dtype());
    hasChanged = hasChanged || type != x.dtype();
    x = cast(x, type);
  }
  return hasChanged ? applyShared(op.operation, operands) : Exprs();
}

/// For a kernel that does not broadcast, or not at that rank.
Expr onFlatOperands(const Op& op, Exprs operands) {
  Expr shape = shapeOf(operands[0]);
  for (size_t i = 1; i < operands.size(); ++i) shape = compute(ops::BroadcastArgs(), {shape, shapeOf(operands[i])});
  const PartialShape known = applyShared(op.operation, operands).at(0).knownShape();
  for (Expr& x : operands) {
    const bool isWhole = known && isFullyKnown(*known) && x.knownShape() == known;
    x = reshape(isWhole ? x : broadcastTo(x, shape), {-1});
  }
  return reshape(applyShared(op.operation, operands).at(0), shape);
}

Expr elementwise(const Op& op, const Exprs& operands) {
  const auto* arithmetic = op.as<ops::Binary>();
  const auto* choice = op.as<ops::Select>();
  if (choice != nullptr && choice->picksRows) return {};
  const bool differs = operands[0].knownShape() != operands[1].knownShape();
  if (arithmetic != nullptr && arithmetic->kind == ops::BinaryKind::Atan2 && differs)
    return onFlatOperands(op, operands);
  const auto isHigh = [](const Expr& x) { return x.knownShape() && x.rank() > 4; };
  if (std::ranges::any_of(operands, isHigh)) return onFlatOperands(op, operands);
  // Releases without SELECT_V2 choose only between equal shapes.
  const bool isSpread = differs || operands[0].knownShape() != operands.back().knownShape();
  return choice != nullptr && isSpread ? onFlatOperands(op, operands) : Expr();
}

/// Neighbouring axes that stay together move as one.
Expr transposeOfFewerAxes(const Expr& x, const std::vector<int64_t>& order) {
  std::vector<int64_t> kept;
  std::ranges::copy_if(order, std::back_inserter(kept), [&](int64_t axis) { return x.dim(axis) != 1; });
  std::vector<int64_t> sorted = kept;
  std::ranges::sort(sorted);
  Shape sizes;
  std::vector<int64_t> leaders;
  for (size_t i = 0; i < sorted.size(); ++i) {
    const auto place = std::ranges::find(kept, sorted[i]);
    if (i > 0 && place != kept.begin() && *(place - 1) == sorted[i - 1]) {
      sizes.back() *= x.dim(sorted[i]);
    } else {
      sizes.push_back(x.dim(sorted[i]));
      leaders.push_back(sorted[i]);
    }
  }
  if (sizes.size() == order.size()) return {};
  std::vector<int64_t> merged;
  Shape result;
  for (const int64_t axis : order) {
    if (const auto leader = std::ranges::find(leaders, axis); leader != leaders.end())
      merged.push_back(leader - leaders.begin());
    result.push_back(x.dim(axis));
  }
  return reshape(transpose(reshape(x, sizes), merged), result);
}

/// For a rank that the slicing kernels lack: each axis is cut by itself, between those before and after it.
Expr sliceOfFewerAxes(const ops::SliceLike& op, const Exprs& operands) {
  std::vector<Fact> facts;
  for (const Expr& operand : operands) facts.push_back(operand.builder().fact(operand.id()));
  Expr x = operands[0];
  Shape shape = x.shape();
  if (shape.size() <= 4 || !std::all_of(operands.begin() + 1, operands.end(), std::mem_fn(&Expr::isConstant)))
    return {};
  const ops::ResolvedSlice cut = op.resolve(facts);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [start, step, count] = cut.axes[axis];
    if (step == 1 && count == shape[axis]) continue;
    const int64_t end = start + count * step;
    x = reshape(x, {productOf(shape, 0, axis), shape[axis], productOf(shape, axis + 1, shape.size())});
    x = slice(x, 1, start, end < 0 ? -kToTheEnd : end, step);
    shape[axis] = count;
  }
  return reshape(x, cut.output);
}

/// Each row of the result is a row of x or an update.
Expr replacedRows(const Expr& x, const Expr& indices, const Expr& updates) {
  const Shape shape = x.shape();
  const int64_t depth = indices.dim(-1);
  const std::vector<int64_t> places = indices.integers();
  const int64_t rows = productOf(shape, 0, depth);
  const int64_t width = productOf(shape, depth, shape.size());
  std::vector<int64_t> sources = axesBetween(0, rows);
  for (int64_t update = 0; update * depth < std::ssize(places); ++update) {
    int64_t row = 0;
    for (int64_t axis = 0; axis < depth; ++axis) {
      const int64_t place = places[update * depth + axis];
      require(place >= 0 && place < shape[axis]);
      row = row * shape[axis] + place;
    }
    sources[row] = rows + update;
  }
  return reshape(gather(concat({reshape(x, {rows, width}), reshape(updates, {-1, width})}, 0), x.ints(sources), 0),
                 shape);
}

/// SCATTER_ND only adds. To replace, the number of each update is scattered, and the updates are gathered by it.
Expr scattered(ops::Combine combine, const Expr& x, Expr indices, Expr updates) {
  const Shape shape = x.shape();
  const int64_t depth =
      indices.rank() >= 2 ? indices.dim(-1) : ops::ScatterNd::depth(shape, indices.shape(), updates.shape());
  require(depth > 0 && depth <= x.rank());
  indices = reshape(cast(indices, Int32), {-1, depth});
  const Expr rowShape = x.ints({shape.begin() + depth, shape.end()});
  const Expr updatesShape = concat({sizeOf(indices, 0), rowShape}, 0);
  updates = updates.rank() == 0 ? broadcastTo(updates, updatesShape) : reshape(updates, updatesShape);
  const auto sums = [&](const Expr& values, const Shape& into) {
    return compute(ops::ScatterNd(ops::Combine::Add), {x.constant(Tensor(values.dtype(), into)), indices, values});
  };
  if (combine == ops::Combine::Add) return x + sums(updates, shape);
  if (combine == ops::Combine::Subtract) return x - sums(updates, shape);
  if (combine != ops::Combine::Replace) return {};
  if (indices.isConstant()) return replacedRows(x, indices, updates);
  // Of several updates to one row the last counts, so it is the largest number that is wanted.
  Shape steps(depth);
  for (int64_t axis = 0; axis < depth; ++axis) steps[axis] = productOf(shape, axis + 1, depth);
  const int64_t rows = productOf(shape, 0, depth);
  const Expr places = reduce(ops::ReduceKind::Sum, indices * x.ints(steps), {1}, false);
  const Expr numbers = countTo(sizeOf(indices, 0)) + static_cast<double>(rows);
  const Expr latest =
      compute(ops::SegmentReduce(ops::SegmentKind::Max), {numbers, places, places.like(static_cast<double>(rows))});
  const Expr sources = binary(ops::BinaryKind::Maximum, latest, x.ints(axesBetween(0, rows)));
  const Expr all = concat({reshape(x, concat({x.ints({rows}), rowShape}, 0)), updates}, 0);
  return reshape(gather(all, sources, 0), shape);
}

Expr product(const ops::MatMul& op, const Expr& a, const Expr& b) {
  if (op.transposeA || op.transposeB) return {};
  if (a.dtype() == Float32 && b.rank() == 2 && a.rank() > 2) {
    const Expr shape = concat({slice(shapeOf(a), 0, 0, -1), sizeOf(b, 1)}, 0);
    return reshape(matMul(reshape(a, {-1, b.dim(0)}), b), shape);
  }
  return reduce(ops::ReduceKind::Sum, expandDims(a, -1) * expandDims(b, -3), {-2}, false);
}

/// A maximum and a mean can be taken over each picture, and then over the depth.
Expr pool3d(const ops::Pool3D& op, const Expr& x) {
  if (op.window.padding == ops::Padding::Explicit) return {};
  const auto& [depth, y, across] = op.window.axes;
  const Expr flat = compute(ops::Pool2D(op.kind, op.kernel[1], op.kernel[2], {op.window.padding, y, across}),
                            {reshape(x, {-1, x.dim(2), x.dim(3), x.dim(4)})});
  const Expr deep = compute(ops::Pool2D(op.kind, op.kernel[0], 1, {op.window.padding, depth, {}}),
                            {reshape(flat, {-1, x.dim(1), flat.dim(1) * flat.dim(2), x.dim(4)})});
  return reshape(deep, {-1, deep.dim(1), flat.dim(1), flat.dim(2), x.dim(4)});
}

/// The kernel always pads its results.
Exprs trimmedSuppression(Exprs operands) {
  const Expr boxes = reshape(cast(sizeOf(operands[1], 0), operands[2].dtype()), Shape());
  operands[2] = binary(ops::BinaryKind::Minimum, reshape(operands[2], Shape()), boxes);
  Exprs results = computeAll(ops::NonMaxSuppression(true), operands);
  for (const size_t port : {0, 1})
    results[port] = compute(ops::Slice(), {results[port], boxes.ints({0}), reshape(results[2], {1})});
  return results;
}

Expr fourierOfRows(const Expr& x, const Expr& length) {
  const Expr lengths = x.ints({1, length.integers().at(0)});
  return squeeze(compute(ops::Fourier(ops::FourierKind::RealForward, 2), {expandDims(x, -2), lengths}), {-2});
}

template <typename Layer>
Expr withPaddingSpelledOut(Layer layer, const Exprs& operands, const Shape& kernel) {
  if (!skipsWithSamePadding(layer.window, kernel)) return {};
  for (const int64_t index : {0, 1}) {
    ops::WindowAxis& axis = index == 0 ? layer.window.y : layer.window.x;
    const int64_t reach = (kernel[index] - 1) * axis.dilation;
    const int64_t overhang = axis.stride == 1 || reach == 0 ? 0 : (operands[0].dim(index + 1) - 1) % axis.stride;
    const int64_t total = std::max<int64_t>(reach - overhang, 0);
    axis.padBefore = total / 2;
    axis.padAfter = total - total / 2;
  }
  layer.window.padding = ops::Padding::Explicit;
  return compute(layer, operands);
}

Expr formulaFor(const Op& op, const Exprs& operands) {
  if (const auto* conv = op.as<ops::Conv2D>()) return withPaddingSpelledOut(*conv, operands, operands[1].shape());
  if (const auto* conv = op.as<ops::DepthwiseConv2D>())
    return withPaddingSpelledOut(*conv, operands, operands[1].shape());
  if (const auto* pool = op.as<ops::Pool2D>())
    return withPaddingSpelledOut(*pool, operands, {pool->kernelHeight, pool->kernelWidth});
  if (isAnyOf<ops::Binary, ops::Select>(op)) return elementwise(op, operands);
  if (isAnyOf<ops::Transpose>(op)) return transposeOfFewerAxes(operands[0], operands[1].integers());
  if (const auto* cut = op.as<ops::SliceLike>()) return sliceOfFewerAxes(*cut, operands);
  if (const auto* scatter = op.as<ops::ScatterNd>())
    return scattered(scatter->combine, operands[0], operands[1], operands[2]);
  if (const auto* matrices = op.as<ops::MatMul>()) return product(*matrices, operands[0], operands[1]);
  if (const auto* pool = op.as<ops::Pool3D>()) return pool3d(*pool, operands[0]);
  const auto* fourier = op.as<ops::Fourier>();
  if (fourier != nullptr && fourier->kind == ops::FourierKind::RealForward && fourier->axes == 1)
    return fourierOfRows(operands[0], operands[1]);
  return {};
}

}  // namespace

Exprs detourFor(const Op& op, const Exprs& operands) try {
  if (Exprs results = inWorkingTypes(op, operands); !results.empty()) return results;
  if (const auto* suppression = op.as<ops::NonMaxSuppression>(); suppression != nullptr && !suppression->padded)
    return trimmedSuppression(operands);
  const Expr result = formulaFor(op, operands);
  return result ? Exprs{result} : Exprs();
} catch (const NotKnownYet&) {
  return {};  // a general formula may still serve
}

}  // namespace opscope::tflite
