#include "core/program/ops/indexing.hpp"

#include <algorithm>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::onnx {
namespace {

/// ONNX lets an index count from the end.
Expr fromTheStart(const Expr& indices, const Expr& sizes) {
  if (indices.isConstant() && std::ranges::all_of(indices.integers(), [](int64_t index) { return index >= 0; }))
    return indices;
  return select(indices < indices.like(0), indices + cast(sizes, indices.dtype()), indices);
}

Expr fromTheStart(const Expr& indices, const Expr& x, int64_t axis) {
  return fromTheStart(indices, reshape(sizeOf(x, axis), Shape()));
}

/// Each element's own index along an axis.
Expr ownIndices(const Expr& indices, int64_t axis) {
  Shape along(indices.rank(), 1);
  along[axis] = -1;
  return broadcastTo(reshape(cast(countTo(sizeOf(indices, axis)), indices.dtype()), along), shapeOf(indices));
}

/// Whole coordinates, from indices that give only those along one axis.
Expr coordinatesOf(const Expr& x, const Expr& indices, int64_t named) {
  Exprs columns;
  for (int64_t axis = 0; axis < indices.rank(); ++axis)
    columns.push_back(
        expandDims(axis == indices.axis(named) ? fromTheStart(indices, x, axis) : ownIndices(indices, axis), -1));
  return concat(columns, -1);
}

Expr coordinateRows(const Expr& x, const Expr& rows, int64_t batchAxes) {
  if (batchAxes < 0 || batchAxes >= rows.rank()) fail("its indices cannot have {} batch axes", batchAxes);
  Exprs columns;
  for (int64_t axis = 0; axis < batchAxes; ++axis) columns.push_back(ownIndices(slice(rows, -1, 0, 1), axis));
  columns.push_back(fromTheStart(rows, slice(shapeOf(x), 0, batchAxes, batchAxes + rows.dim(-1))));
  return concat(columns, -1);
}

Expr scattered(const Call& call, const Expr& coordinates, const Expr& updates) {
  using enum ops::Combine;
  static const std::map<std::string, ops::Combine> kWays{
      {"none", Replace}, {"add", Add}, {"mul", Multiply}, {"min", Minimum}, {"max", Maximum}};
  const auto way = kWays.find(call.node.stringOr("reduction", "none"));
  if (way == kWays.end()) fail("it has the unknown reduction '{}'", call.node.stringOr("reduction", ""));
  return compute(ops::ScatterNd(way->second), {call[0], coordinates, updates});
}

Results scatterElements(const Call& call) {
  return scattered(call, coordinatesOf(call[0], call[1], call.node.intOr("axis", 0)), call[2]);
}

/// Writes each batch's update into its cache from a place of its own.
Results scatterIntoCache(const Call& call) {
  const Expr updates = call[1];
  const int64_t axis = updates.axis(call.node.intOr("axis", -2));
  Expr places = ownIndices(broadcastTo(updates.constant(Tensor::scalar<int64_t>(0)), shapeOf(updates)), axis);
  Shape byBatch(updates.rank(), 1);
  byBatch[0] = -1;
  if (call.optional(2)) places = places + reshape(call[2], byBatch);
  if (call.node.stringOr("mode", "linear") == "circular")
    places = binary(ops::BinaryKind::FloorMod, places, cast(sizeOf(call[0], axis), DType::Int64));
  return scattered(call, coordinatesOf(call[0], places, axis), updates);
}

Results oneHot(const Call& call) {
  const Expr depth = cast(reshape(call[1], Shape()), DType::Int64);
  return compute(ops::OneHot(call.node.intOr("axis", -1)), {fromTheStart(cast(call[0], DType::Int64), depth), depth,
                                                            slice(call[2], 0, 1, 2), slice(call[2], 0, 0, 1)});
}

Results compress(const Call& call) {
  const Expr kept = squeeze(compute(ops::Where(), {call[1]}), {1});
  const bool hasAxis = call.node.attribute("axis") != nullptr;
  return gather(hasAxis ? call[0] : reshape(call[0], {-1}), kept, call.node.intOr("axis", 0));
}

Results topK(const Call& call) {
  const int64_t axis = call.node.intOr("axis", -1);
  const Expr x = moveAxis(call[0], axis, -1);
  const Expr count = call.optional(1) ? call[1] : x.ints({call.requiredInt("k")});
  const bool takesLargest = call.node.boolOr("largest", true);
  const Expr keys = takesLargest ? x : unary(ops::UnaryKind::Neg, cast(x, DType::Float64));
  const Exprs best = computeAll(ops::TopK(), {keys, count});
  const Expr values = takesLargest ? best[0] : compute(ops::Gather(-1), {x, best[1], x.ints({-1})});
  return {moveAxis(values, -1, axis), cast(moveAxis(best[1], -1, axis), DType::Int64)};
}

Results unique(const Call& call) {
  const bool hasAxis = call.node.attribute("axis") != nullptr;
  const int64_t axis = call.node.intOr("axis", 0);
  const Expr x = hasAxis ? call[0] : reshape(call[0], {-1});
  const Tensor rows = cast(moveAxis(x, axis, 0), DType::Float64).tensor();
  const int64_t width = productOf(rows.shape(), 1, rows.rank());
  const auto rowAt = [&](int64_t row) { return rows.values<double>().subspan(row * width, width); };
  const auto isBefore = [&](int64_t a, int64_t b) {
    return std::ranges::lexicographical_compare(rowAt(a), rowAt(b),
                                                [](double p, double q) { return std::is_lt(std::weak_order(p, q)); });
  };
  std::map<int64_t, std::vector<int64_t>, decltype(isBefore)> equals(isBefore);
  for (int64_t row = 0; row < rows.dim(0); ++row) equals[row].push_back(row);
  std::vector<int64_t> firsts;
  firsts.reserve(equals.size());
  for (const auto& entry : equals) firsts.push_back(entry.first);
  if (!call.node.boolOr("sorted", true)) std::ranges::sort(firsts);
  std::vector<int64_t> inverse(rows.dim(0));
  std::vector<int64_t> counts;
  for (const int64_t first : firsts) {
    for (const int64_t row : equals[first]) inverse[row] = std::ssize(counts);
    counts.push_back(std::ssize(equals[first]));
  }
  const auto longs = [&](const std::vector<int64_t>& values) {
    return x.constant(Tensor::of({std::ssize(values)}, values));
  };
  return {gather(x, longs(firsts), axis), longs(firsts), longs(inverse), longs(counts)};
}

}  // namespace

Expr gatherElements(const Expr& x, const Expr& indices, int64_t axis) {
  return compute(ops::GatherNd(), {x, coordinatesOf(x, indices, axis)});
}

void addIndexing(OpRules& rules) {
  rules["Gather"] = {[](const Call& call) {
    const int64_t axis = call.node.intOr("axis", 0);
    return gather(call[0], fromTheStart(call[1], call[0], axis), axis);
  }};
  rules["GatherElements"] =
      keepingRank([](const Call& call) { return gatherElements(call[0], call[1], call.node.intOr("axis", 0)); });
  rules["GatherND"] = {[](const Call& call) {
    return compute(ops::GatherNd(), {call[0], coordinateRows(call[0], call[1], call.node.intOr("batch_dims", 0))});
  }};
  rules["Scatter"] = rules["ScatterElements"] = keepingRank(scatterElements);
  rules["ScatterND"] =
      keepingRank([](const Call& call) { return scattered(call, coordinateRows(call[0], call[1], 0), call[2]); });
  rules["TensorScatter"] = keepingRank(scatterIntoCache);
  rules["OneHot"] = {oneHot};
  rules["Compress"] = {compress};
  rules["NonZero"] = {[](const Call& call) {
    return cast(transpose(compute(ops::Where(), {call[0]}), {1, 0}), DType::Int64);
  }};
  rules["TopK"] = keepingRank(topK, {DType::Unknown, DType::Int64});
  rules["Unique"] = {unique, {DType::Unknown, DType::Int64}};
}

}  // namespace opscope::onnx
