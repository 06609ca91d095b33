// Ops that pick, place or mask elements.
#include <algorithm>

#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

Exprs trilu(Sketch& sketch) {
  const Expr x = sketch.operands().at(0);
  const Expr diagonal = plusAny(unsqueeze(countTo(sizeOf(x, -2)), {1}), sketch.optional(1));
  const Expr columns = countTo(sizeOf(x, -1));
  const Expr isCleared = sketch.node.boolOr("upper", true) ? less(columns, diagonal) : less(diagonal, columns);
  return where(isCleared, numberLike(x, 0), x);
}

Exprs oneHot(Sketch& sketch) {
  const int64_t axis = sketch.node.intOr("axis", -1);
  const Expr depth = cast(sketch.input(1), DType::Int64);
  const Expr given = unsqueeze(cast(sketch.input(0), DType::Int64), {axis});
  const Expr indices = where(less(given, numberLike(given, 0)), given + depth, given);
  const int64_t laterAxes = axis < 0 ? -1 - axis : sketch.rank(0) - axis;
  const Expr isHot = equal(indices, unsqueeze(countTo(depth), axesBetween(1, 1 + laterAxes)));
  return gather(sketch.operands().at(2), cast(isHot, DType::Int64), 0);
}

Exprs whereOfBools(Sketch& sketch) {
  if (sketch.fact(1).dtype != DType::Bool) return {};
  const Expr condition = sketch.input(0);
  return binary("Or", binary("And", condition, sketch.input(1)),
                binary("And", unary("Not", condition), sketch.input(2)));
}

/// No cast keeps every int64, but the place of the extreme is the first or last where the input equals it.
Exprs placeOfExtreme(Sketch& sketch) {
  if (sketch.fact(0).dtype != DType::Int64) return {};
  const Expr x = sketch.input(0);
  const Expr extreme =
      reduce(sketch.node.op == "ArgMax" ? "ReduceMax" : "ReduceMin", x, {sketch.node.intOr("axis", 0)});
  Node largest = sketch.node;
  largest.op = "ArgMax";
  return sketch.like(largest, {cast(equal(x, extreme), DType::Float32)});
}

Exprs wrappingPad(Sketch& sketch) {
  if (sketch.node.stringOr("mode", "constant") != "wrap") return {};
  const Ints pads = sketch.value(1).integers();
  const Ints axes = sketch.has(3) ? sketch.value(3).integers() : axesBetween(0, std::ssize(pads) / 2);
  if (pads.size() != 2 * axes.size() || std::ranges::any_of(pads, [](int64_t pad) { return pad < 0; })) return {};
  Expr x = sketch.operands().at(0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto before = static_cast<double>(pads[i]);
    const auto after = static_cast<double>(pads[i + axes.size()]);
    if (before == 0 && after == 0) continue;
    const Expr size = sizeOf(x, axes[i]);
    x = gather(x, binary("Mod", countTo(size + (before + after)) + -before, size), axes[i]);
  }
  return x;
}

/// Each place of the cache takes the update that lands on it, if any does.
Exprs cacheUpdate(Sketch& sketch) {
  const int64_t rank = sketch.rank(0);
  const auto axis = static_cast<int64_t>(normalizeAxis(sketch.node.intOr("axis", -2), rank));
  const Expr cache = sketch.input(0);
  const Expr update = sketch.input(1);
  const Expr length = sizeOf(cache, axis);
  Expr offsets = unsqueeze(countTo(length), axesBetween(1, rank - axis));
  if (sketch.has(2)) offsets = offsets - unsqueeze(sketch.input(2), axesBetween(1, rank));
  if (sketch.node.stringOr("mode", "linear") == "circular") offsets = binary("Mod", offsets, length);
  const Expr isWritten = binary("And", less(numberLike(offsets, -1), offsets), less(offsets, sizeOf(update, axis)));
  const Expr indices = binary("Expand", where(isWritten, offsets, numberLike(offsets, 0)), shapeOf(cache));
  return where(isWritten, sketch.op("GatherElements", {update, indices}, {Attribute::ofInt("axis", axis)}), cache);
}

Exprs scatter(Sketch& sketch) {
  if (!sketch.has(2)) return {};
  return sketch.op("ScatterElements", sketch.operands(), sketch.node.attributes);
}

Exprs dropout(Sketch& sketch) {
  const bool trains = sketch.has(2) ? sketch.value(2).numberAt(0) != 0 : false;
  if (trains || !sketch.has(0)) return {};
  const Expr x = sketch.operands().at(0);
  if (sketch.node.version < 12) return x;
  return {x, binary("Expand", sketch.number(1, DType::Bool), shapeOf(x))};
}

}  // namespace

Rules indexingRules() {
  return {
      {{"Trilu"}, "through Where", trilu},
      {{"OneHot"}, "as a comparison and a gather", oneHot},
      {{"Where"}, "as And and Or", whereOfBools},
      {{"ArgMax", "ArgMin"}, "as the place that equals the extreme", placeOfExtreme},
      {{"Pad"}, "as gathers", wrappingPad},
      {{"TensorScatter"}, "as a gather and Where", cacheUpdate},
      {{"Scatter"}, "as ScatterElements", scatter},
      {{"Dropout"}, "taken out", dropout},
  };
}

}  // namespace opscope::onnx::repair
