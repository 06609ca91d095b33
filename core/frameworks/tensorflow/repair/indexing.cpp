// Ops that move elements, out of gathers, scatters, reshapes and transposes.
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

Expr abs(Expr x) { return unary("Abs", x); }

Results mirrorPad(Sketch& sketch) {
  const std::optional<Shape>& paddingShape = sketch.knowledge.likely.factOf(sketch.node.inputs[1]).shape;
  if (!paddingShape) return {};
  const Tensor known = sketch.constantInput(1);
  const Expr paddings = real(reshape(sketch.input(1), {-1}));
  // The mirror stands on the outer elements, or half an element further out.
  const std::string mode = sketch.node.stringOr("mode", "REFLECT");
  const double margin = mode == "REFLECT" || mode == "reflect" ? 0 : 0.5;
  Expr x = sketch.input(0);
  for (int64_t axis = 0; axis < paddingShape->at(0); ++axis) {
    if (known && known.integerAt(2 * axis) == 0 && known.integerAt(2 * axis + 1) == 0) continue;
    const Expr size = real(sizeOf(sketch.input(0), axis));
    const Expr before = part(paddings, 2 * axis);
    const Expr span = size + (2 * margin - 1);
    const Expr position = countTo(size + before + part(paddings, 2 * axis + 1)) - before + margin;
    x = gather(x, span - abs(span - abs(position)) - margin, axis);
  }
  return x;
}

Expr scatter(Expr indices, Expr updates, Expr shape) {
  return indices.sketch->op("ScatterNd", {whole(indices), updates, whole(shape)}, {}, 1);
}

/// `background` with `updates` in the place of some of its elements.
Expr overwritten(Expr background, Expr indices, Expr updates, Expr shape) {
  const Expr isWritten = binary("Minimum", scatter(indices, unary("OnesLike", real(updates)), shape), 1);
  const DType dtype = updates.dtype == DType::Bool ? DType::Int32 : updates.dtype;
  const Expr result =
      scatter(indices, cast(updates, dtype), shape) + cast(1 - isWritten, dtype) * cast(background, dtype);
  return updates.dtype == DType::Bool ? compare("Greater", result, 0) : result;
}

Results sparseToDense(Sketch& sketch) {
  const std::optional<Shape>& indexShape = sketch.certainShape(0);
  const Expr shape = sketch.input(1);
  if (indexShape && elementCount(*indexShape) == 0) return sketch.op("Fill", {whole(shape), sketch.input(3)}, {}, 1);
  const Expr indices = reshapeTo(sketch.input(0), {sketch.ints({-1}), shapeOf(shape)});
  const Expr values = sketch.op("BroadcastTo", {sketch.input(2), sizeOf(indices, 0)});
  return overwritten(sketch.input(3), indices, values, shape);
}

Results scatterIntoTensor(Sketch& sketch) {
  const Expr x = sketch.input(0);
  if (sketch.node.op == "TensorScatterUpdate") return overwritten(x, sketch.input(1), sketch.input(2), shapeOf(x));
  return binary(sketch.node.op == "TensorScatterAdd" ? "Add" : "Sub", x,
                scatter(sketch.input(1), sketch.input(2), shapeOf(x)));
}

/// The block's sizes, and how many axes follow the spatial ones. Where the rank is not known, that is the channel axis.
std::optional<std::pair<std::vector<int64_t>, int64_t>> blockOf(const Sketch& sketch) {
  const Tensor block = sketch.constantInput(1);
  if (!block) return std::nullopt;
  return std::pair(block.integers(),
                   static_cast<int64_t>(sketch.rank(0).value_or(block.size() + 2)) - 1 - block.size());
}

Expr dividedExactly(Expr size, int64_t divisor) { return whole(real(size) / static_cast<double>(divisor)); }

/// The elements of x, split into axes of these sizes and one more for the rest, and then put in that order.
Expr rearranged(Expr x, Sizes sizes, int64_t restFrom, const std::vector<int64_t>& order) {
  Sketch& sketch = *x.sketch;
  const Expr rest = part(concat({shapeOf(x), sketch.ints({1})}), restFrom, -1);
  sizes.push_back({1, reduce("Prod", rest, sketch.ints({0}), true)});
  Shaped split{x, sizes};
  split.permute(order);
  return split.elements;
}

Results spaceToBatch(Sketch& sketch) {
  const auto found = blockOf(sketch);
  if (!found) return {};
  const auto& [block, trailing] = *found;
  const auto spatial = std::ssize(block);
  std::vector<Expr> paddings{sketch.ints({0, 0}), reshape(whole(sketch.input(2)), {-1})};
  if (trailing > 0) paddings.push_back(sketch.ints(std::vector<int64_t>(2 * trailing)));
  const Expr padded = sketch.op("Pad", {sketch.input(0), reshape(concat(paddings), {-1, 2})});

  Sizes split{{1, sizeOf(padded, 0)}};
  std::vector<Expr> result{sketch.ints({-1})};
  std::vector<int64_t> order(2 * spatial + 2);
  order.back() = 2 * spatial + 1;
  for (int64_t axis = 0; axis < spatial; ++axis) {
    result.push_back(dividedExactly(sizeOf(padded, axis + 1), block[axis]));
    split.insert(split.end(), {Size{1, result.back()}, Size{block[axis]}});
    order[axis] = 2 * axis + 2;
    order[spatial + 1 + axis] = 2 * axis + 1;
  }
  if (trailing > 0) result.push_back(part(shapeOf(padded), spatial + 1, trailing));
  return reshapeTo(rearranged(padded, split, spatial + 1, order), result);
}

Results batchToSpace(Sketch& sketch) {
  const auto found = blockOf(sketch);
  if (!found) return {};
  const auto& [block, trailing] = *found;
  const auto spatial = std::ssize(block);
  const Expr x = sketch.input(0);
  const Expr crops = reshape(whole(sketch.input(2)), {-1});
  const Expr batch = dividedExactly(sizeOf(x, 0), elementCount(block));

  std::vector<int64_t> order{spatial};
  std::vector<Expr> merged{batch};
  std::vector<Expr> begin{sketch.ints({0})};
  std::vector<Expr> kept{batch};
  for (int64_t axis = 0; axis < spatial; ++axis) {
    order.insert(order.end(), {spatial + 1 + axis, axis});
    merged.push_back(sizeOf(x, axis + 1) * static_cast<double>(block[axis]));
    begin.push_back(part(crops, 2 * axis));
    kept.push_back(merged.back() - begin.back() - part(crops, 2 * axis + 1));
  }
  order.push_back(2 * spatial + 1);
  if (trailing > 0) {
    merged.push_back(part(shapeOf(x), spatial + 1, trailing));
    begin.push_back(sketch.ints(std::vector<int64_t>(trailing)));
    kept.push_back(merged.back());
  }
  Sizes split(2 * spatial + 1, {1, batch});
  for (int64_t axis = 0; axis < spatial; ++axis) {
    split[axis] = {block[axis]};
    split[spatial + 1 + axis] = {1, sizeOf(x, axis + 1)};
  }
  return slice(reshapeTo(rearranged(x, split, spatial + 1, order), merged), concat(begin), concat(kept));
}

Results moveDepth(Sketch& sketch) {
  if (sketch.node.stringOr("data_format", "NHWC") != "NHWC") return {};
  const int64_t block = sketch.node.intOr("block_size", 2);
  const bool toDepth = sketch.node.op == "SpaceToDepth";
  const Expr x = sketch.input(0);
  const auto resized = [&](int64_t axis) {
    return toDepth ? dividedExactly(sizeOf(x, axis), block) : sizeOf(x, axis) * static_cast<double>(block);
  };
  const Expr rows = sizeOf(x, 0) * (toDepth ? resized(1) : sizeOf(x, 1));
  const Expr split = toDepth ? reshapeTo(x, {rows, sketch.ints({block}), resized(2), sketch.ints({-1})})
                             : reshapeTo(x, {rows, sizeOf(x, 2), sketch.ints({block, -1})});
  return reshapeTo(transpose(split, {0, 2, 1, 3}), {sizeOf(x, 0), resized(1), resized(2), sketch.ints({-1})});
}

Results countBounds(Sketch& sketch) {
  const Expr last = sketch.number(2, DType::Int32);
  const Expr sorted = sketch.op("ExpandDims", {sketch.input(0), sketch.number(1, DType::Int32)});
  const Expr isBefore = compare(sketch.node.op == "LowerBound" ? "Less" : "LessEqual", sorted,
                                sketch.op("ExpandDims", {sketch.input(1), last}));
  return cast(reduce("Sum", real(isBefore), last), sketch.node.typeOr("out_type", DType::Int32));
}

Results countBins(Sketch& sketch) {
  if (!sketch.certainShape(2) || (sketch.node.op == "DenseBincount" && !sketch.rank(0))) return {};
  const bool isByRow = sketch.node.op == "DenseBincount" && sketch.rank(0) == 2;
  const auto asColumn = [&](Expr x) {
    return isByRow ? reshapeTo(x, {shapeOf(x), sketch.ints({1})}) : reshape(x, {-1, 1});
  };
  Expr hits = real(compare("Equal", asColumn(real(sketch.input(0))) - countTo(sketch.input(1)), 0));
  const bool isBinary = sketch.node.boolOr("binary_output", false);
  if (elementCount(*sketch.certainShape(2)) > 0 && !isBinary) hits = hits * asColumn(real(sketch.input(2)));
  const Expr counts = reduce("Sum", hits, sketch.ints({isByRow ? 1 : 0}));
  return cast(isBinary ? binary("Minimum", counts, 1) : counts, sketch.input(2).dtype);
}

/// A negative id drops its row, so those go to one more segment, which is cut off.
Results sumSegments(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const size_t idAxes = inputSizes(sketch, 1).size();
  if (idAxes > x.sizes.size()) return {};
  const Size inner = merged(x.sizes, idAxes, x.sizes.size());
  const Expr count = reshape(whole(sketch.input(2)), {1});
  const Expr places = binary("Maximum", reshape(whole(sketch.input(1)), {-1, 1}) + 1, 0);
  const Expr rows = reshaped(x.elements, {merged(x.sizes, 0, idAxes), inner});
  const Expr sums = scatter(places, rows, concat({count + 1, inner.in(sketch)}));
  x.sizes.insert(x.sizes.erase(x.sizes.begin(), x.sizes.begin() + static_cast<ptrdiff_t>(idAxes)), Size{1, count});
  return reshaped(slice(sums, sketch.ints({1, 0}), sketch.ints({-1, -1})), x.sizes);
}

Results bucketize(Sketch& sketch) {
  const Attribute* boundaries = sketch.node.attribute("boundaries");
  if (boundaries == nullptr) return {};
  const Expr edges =
      sketch.constant(Tensor::of({std::ssize(boundaries->floats)}, boundaries->floats).converted(DType::Float32));
  const Expr isPassed = compare("GreaterEqual", reshape(real(sketch.input(0)), {-1, 1}) - edges, 0);
  return reshapeTo(whole(reduce("Sum", real(isPassed), sketch.ints({1}))), {shapeOf(sketch.input(0))});
}

}  // namespace

Rules indexingRules() {
  return {
      {{"MirrorPad"}, "as gathers", mirrorPad},
      {{"SparseToDense"}, "from ScatterNd", sparseToDense},
      {{"TensorScatterUpdate", "TensorScatterAdd", "TensorScatterSub"}, "from ScatterNd", scatterIntoTensor},
      {{"SpaceToBatchND"}, "as a padding and a transpose", spaceToBatch},
      {{"BatchToSpaceND"}, "as a transpose and a slice", batchToSpace},
      {{"SpaceToDepth", "DepthToSpace"}, "as a transpose", moveDepth},
      {{"LowerBound", "UpperBound"}, "as a count of comparisons", countBounds},
      {{"Bincount", "DenseBincount"}, "as a count of comparisons", countBins},
      {{"Bucketize"}, "as a count of comparisons", bucketize},
      {{"UnsortedSegmentSum"}, "from ScatterNd", sumSegments},
  };
}

}  // namespace opscope::rewrite
