// Ops that read a picture between its pixels.
#include <algorithm>

#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

/// Upsample, and Resize before opset 11, measure from the corner. Their nearest pixel is the one before where they
/// enlarge, and the one after where they shrink.
Exprs resize(Sketch& sketch) {
  const Node& node = sketch.node;
  if (sketch.opSet < 11 || (node.op == "Resize" && node.version >= 11) || node.version < 7) return {};
  const std::string mode = node.stringOr("mode", "nearest");
  bool shrinks = false;
  if (node.op == "Resize" && mode == "nearest") {
    const Tensor scales = sketch.value(1).converted(DType::Float64);
    shrinks = std::ranges::any_of(scales.values<double>(), [](double scale) { return scale < 1; });
    if (shrinks && std::ranges::any_of(scales.values<double>(), [](double scale) { return scale > 1; })) return {};
  }
  const Attribute* stated = node.attribute("scales");
  const Expr scales =
      stated == nullptr
          ? sketch.input(1)
          : sketch.constant(Tensor::of({std::ssize(stated->floats)}, stated->floats).converted(DType::Float32));
  const Expr region = sketch.opSet < 13 ? sketch.constant(Tensor(DType::Float32, {0})) : Expr();
  return sketch.op("Resize", {sketch.operands().at(0), region, scales},
                   {Attribute::ofString("mode", mode == "nearest" ? mode : "linear"),
                    Attribute::ofString("coordinate_transformation_mode", "asymmetric"),
                    Attribute::ofString("nearest_mode", shrinks ? "ceil" : "floor")});
}

/// The places of the grid, each with a 1 after it, times the matrices.
Exprs affineGrid(Sketch& sketch) {
  const int64_t axes = sketch.size(0, 1);
  const Expr matrices = sketch.input(0);
  const Expr area = slice(sketch.input(1), 0, 2, kToTheEnd);
  const Expr column = concat({area, sketch.ints({1})}, 0);
  const bool alignsCorners = sketch.node.boolOr("align_corners", false);
  Exprs coordinates;
  for (const int64_t later : axesBetween(0, axes)) {
    const Expr count = slice(area, 0, axes - 1 - later, axes - later);
    const Expr size = cast(count, matrices.dtype);
    const Expr doubled = cast(countTo(count), matrices.dtype) * 2;
    const Expr places = alignsCorners ? doubled / binary("Max", size + -1, numberLike(size, 1)) : (doubled + 1) / size;
    coordinates.push_back(binary("Expand", unsqueeze(places + -1, axesBetween(1, later + 2)), column));
  }
  coordinates.push_back(binary("Expand", numberLike(matrices, 1), column));
  const Expr grid = reshape(concat(coordinates, axes), Ints{-1, axes + 1});
  return reshape(binary("MatMul", grid, transpose(matrices, {0, 2, 1})),
                 concat({sketch.ints({0}), area, sketch.ints({axes})}, 0));
}

/// Resizes one axis, as the rows of a matrix. It has either a scale or a size.
Expr resizedAlong(Sketch& sketch, Expr x, int64_t axis, std::optional<float> scale, int64_t size) {
  Ints order = axesBetween(0, sketch.rank(0));
  std::swap(order[axis], order.back());
  const Expr turned = transpose(x, order);
  const Expr rows = reshape(turned, concat({sketch.ints({-1}), sizeOf(turned, -1)}, 0));
  Node resize = sketch.node;
  drop(resize, "axes");
  const Exprs operands = scale ? Exprs{rows, {}, sketch.constant(Tensor::of<float>({2}, {1, *scale}))}
                               : Exprs{rows, {}, {}, concat({sizeOf(rows, 0), sketch.ints({size})}, 0)};
  const Expr resized = sketch.like(resize, operands).at(0).as(x.dtype);
  return transpose(reshape(resized, concat({slice(shapeOf(turned), 0, 0, -1), sketch.ints({-1})}, 0)), order);
}

Exprs axisByAxis(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isPlain = node.stringOr("coordinate_transformation_mode", "") != "tf_crop_and_resize" &&
                       node.stringOr("keep_aspect_ratio_policy", "stretch") == "stretch";
  if (node.version < 13 || !isPlain || !isFloating(sketch.fact(0).dtype) || sketch.rank(0) < 3) return {};
  const bool hasSizes = sketch.has(3);
  const Tensor& wanted = sketch.value(hasSizes ? 3 : 2);
  const Ints axes = node.intsOr("axes", axesBetween(0, sketch.rank(0)));
  Expr x = sketch.input(0);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const auto axis = static_cast<int64_t>(normalizeAxis(axes[i], sketch.rank(0)));
    const PartialShape& shape = sketch.fact(0).knownShape();
    if (hasSizes && !(shape && (*shape)[axis] == wanted.integerAt(i))) {
      x = resizedAlong(sketch, x, axis, std::nullopt, wanted.integerAt(i));
    } else if (!hasSizes && wanted.numberAt(i) != 1) {
      x = resizedAlong(sketch, x, axis, static_cast<float>(wanted.numberAt(i)), 0);
    }
  }
  return x;
}

/// Where each tap of a deformable convolution reads along one of the two axes, from -1 to 1. The offsets and the
/// result are by picture and group, tap, row and column.
Expr tapPlaces(Sketch& sketch, Expr offsets, int64_t axis) {
  const auto setting = [&](const char* name, int64_t usual) {
    return static_cast<double>(settingAt(sketch.node, name, axis, usual));
  };
  const auto real = [&](Expr whole) { return cast(whole, offsets.dtype); };
  const int64_t width = sketch.size(1, 3);
  const Expr taps = countTo(sketch.ints({sketch.size(1, 2) * width}));
  const Expr inWindow = axis == 0 ? taps / static_cast<double>(width) : binary("Mod", taps, sketch.ints({width}));
  const Expr starts = real(countTo(sizeOf(offsets, 2 + axis))) * setting("strides", 1) + -setting("pads", 0);
  const Expr places = offsets + unsqueeze(real(inWindow) * setting("dilations", 1), {1, 2}) +
                      unsqueeze(starts, axesBetween(1, 2 - axis));
  return (places * 2 + 1) / real(sizeOf(sketch.input(0), 2 + axis)) + -1;
}

/// Each tap is sampled into a channel of its own, and a convolution of one pixel does the rest.
Exprs deformableConv(Sketch& sketch) {
  if (sketch.rank(0) != 4) return {};
  const Expr x = sketch.input(0);
  const int64_t taps = sketch.size(1, 2) * sketch.size(1, 3);
  const int64_t groups = std::max<int64_t>(sketch.node.intOr("offset_group", 1), 1);
  const auto shaped = [&](Expr tensor, const Ints& first, Expr rest) {
    return reshape(tensor, concat({sketch.ints(first), rest}, 0));
  };
  const Expr area = slice(shapeOf(sketch.input(2)), 0, 2, 4);
  const Expr offsets = shaped(sketch.input(2), {-1, taps, 2}, area);
  const auto along = [&](int64_t axis) {
    return unsqueeze(tapPlaces(sketch, gather(offsets, sketch.constant(Tensor::scalar(axis)), 2), axis), {4});
  };
  const Expr grid = shaped(concat({along(1), along(0)}, 4), {0, -1}, concat({sizeOf(offsets, 4), sketch.ints({2})}, 0));
  const int64_t channels = sketch.size(1, 1) * sketch.node.intOr("group", 1);
  Expr samples = binary("GridSample", shaped(x, {-1, channels / groups}, slice(shapeOf(x), 0, 2, 4)), grid);
  if (sketch.has(4)) samples = samples * shaped(sketch.input(4), {-1, 1}, slice(shapeOf(samples), 0, 2, 4));
  return sketch.op(
      "Conv",
      {shaped(samples, {-1, channels * taps}, area), reshape(sketch.input(1), Ints{0, -1, 1, 1}), sketch.optional(3)},
      {Attribute::ofInt("group", sketch.node.intOr("group", 1))});
}

}  // namespace

Rules samplingRules() {
  return {
      {{"Upsample", "Resize"}, "as today's Resize", resize},
      {{"AffineGrid"}, "as a product with a grid of places", affineGrid},
      {{"Resize"}, "along one axis at a time", axisByAxis},
      {{"DeformConv"}, "as GridSample and Conv", deformableConv},
  };
}

}  // namespace opscope::onnx::repair
