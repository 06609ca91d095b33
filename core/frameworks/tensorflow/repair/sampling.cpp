// Resizes, crops and warps, out of gathers.
#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

using lowering::tensorflow::upperCased;

Expr floor(Expr x) { return unary("Floor", x); }

Expr overChannels(Expr x) { return x.sketch->op("ExpandDims", {x, x.sketch->number(-1, DType::Int32)}); }

Expr columnOf(Expr matrix, int64_t column) {
  return slice(matrix, matrix.sketch->ints({0, column}), matrix.sketch->ints({-1, 1}));
}

using Mapping = std::function<Expr(Expr)>;

/// Reads at the whole places on both sides of each position, and blends them. `fit` shapes the weights for that.
Expr interpolated(Expr positions, const Mapping& fit, const Mapping& read) {
  const Expr before = floor(positions);
  const Expr first = read(before);
  return first + (read(before + 1) - first) * fit(positions - before);
}

Results resize(Sketch& sketch) {
  const bool isNearest = sketch.node.op == "ResizeNearestNeighbor";
  const bool alignsCorners = sketch.node.boolOr("align_corners", false);
  const double centre = sketch.node.boolOr("half_pixel_centers", false) ? 0.5 : 0;
  Expr x = isNearest ? sketch.input(0) : real(sketch.input(0));
  for (const int64_t axis : {1, 2}) {
    const Expr from = real(sizeOf(sketch.input(0), axis));
    const Expr to = real(part(sketch.input(1), axis - 1));
    const Expr scale = alignsCorners ? (from - 1) / binary("Maximum", to - 1, 1) : from / to;
    const Expr positions = (countTo(to) + centre) * scale;
    const auto read = [&](Expr places) { return gather(x, clamped(places, sketch.number(0), from - 1), axis); };
    const auto fit = [&](Expr weights) { return reshape(weights, axis == 1 ? Shape{-1, 1, 1} : Shape{-1, 1}); };
    x = isNearest ? read(floor(positions + (alignsCorners ? 0.5 : 0))) : interpolated(positions - centre, fit, read);
  }
  return x;
}

/// Where each box samples the image along one axis, as [boxes, count].
Expr cropPositions(Sketch& sketch, int64_t axis, Expr last, int64_t count) {
  const Expr from = columnOf(sketch.input(1), axis);
  const Expr to = columnOf(sketch.input(1), axis + 2);
  if (count == 1) return (from + to) * 0.5 * last;
  return from * last + countTo(sketch.ints({count})) * ((to - from) * last / static_cast<double>(count - 1));
}

/// A batch of images that is read at any places. Rows and columns broadcast to [samples, height, width].
struct Pixels {
  Expr height;
  Expr width;
  Expr list;
  Expr firstRows;

  /// `images` names the image that each sample reads.
  static Pixels of(const Shaped& x, Expr images) {
    Sketch& sketch = *images.sketch;
    const Expr height = real(x.sizes.at(1).in(sketch));
    return {height, real(x.sizes.at(2).in(sketch)), reshaped(real(x.elements), {merged(x.sizes, 0, 3), x.sizes.at(3)}),
            reshape(real(images), {-1, 1, 1}) * height};
  }

  static Expr inside(Expr places, Expr size) { return clamped(places, places.sketch->number(0), size - 1); }

  /// Beyond the image, its edge.
  Expr at(Expr rows, Expr columns) const {
    return gather(list, whole(firstRows + inside(rows, height)) * whole(width) + whole(inside(columns, width)), 0);
  }

  /// `values` where the places are in the image, and `fill` elsewhere.
  Expr filled(Expr values, Expr rows, Expr columns, Expr fill) const {
    const auto isWithin = [](Expr places, Expr size) { return real(compare("Equal", inside(places, size), places)); };
    const Expr isInside = overChannels(isWithin(rows, height) * isWithin(columns, width));
    return values * isInside + (1 - isInside) * fill;
  }
};

Expr sampled(Expr rows, Expr columns, const std::string& method, const std::function<Expr(Expr, Expr)>& read) {
  if (upperCased(method) == "NEAREST") return read(floor(rows + 0.5), floor(columns + 0.5));
  return interpolated(rows, overChannels, [&](Expr row) {
    return interpolated(columns, overChannels, [&](Expr column) { return read(row, column); });
  });
}

Results cropAndResize(Sketch& sketch) {
  const std::vector<int64_t> crop = constantIntegers(sketch, 3);
  if (crop.size() != 2) return {};
  const Shaped images = shapedInput(sketch, 0);
  const Expr chosen = Pixels::inside(real(sketch.input(2)), real(images.sizes.at(0).in(sketch)));
  const Expr exists = reshape(real(compare("Equal", chosen, real(sketch.input(2)))), {-1, 1, 1, 1});
  const Pixels pixels = Pixels::of(images, chosen);
  const Expr rows = reshape(cropPositions(sketch, 0, pixels.height - 1, crop[0]), {-1, crop[0], 1});
  const Expr columns = reshape(cropPositions(sketch, 1, pixels.width - 1, crop[1]), {-1, 1, crop[1]});
  const Expr values = sampled(rows, columns, sketch.node.stringOr("method", ""), std::bind_front(&Pixels::at, pixels));
  return pixels.filled(values, rows, columns, sketch.number(sketch.node.floatOr("extrapolation_value", 0))) * exists;
}

/// Where a coordinate beyond the image reads, as in TensorFlow's kernel.
Expr beyondBorder(const std::string& mode, Expr places, Expr size) {
  if (mode == "CONSTANT") return places;
  const Expr last = size - 1;
  const Expr isBefore = real(compare("Less", places, 0));
  if (mode == "REFLECT") {
    const Expr turned = places - floor(places / (size * 2)) * size * 2;
    const Expr isMirrored = real(compare("GreaterEqual", turned, size));
    places = turned + isMirrored * (size * 2 - turned * 2 - 1);
  } else if (mode == "WRAP") {
    const Expr turns = floor(unary("Abs", places) / binary("Maximum", last, 1));
    places = places + size * (isBefore * (turns + 1) - real(compare("Greater", places, last)) * turns);
  }
  return Pixels::inside(places, size);
}

Results transform(Sketch& sketch) {
  const Shaped images = shapedInput(sketch, 0);
  const Pixels pixels = Pixels::of(images, countTo(images.sizes.at(0).in(sketch)));
  const Expr y = reshape(countTo(part(sketch.input(2), 0)), {-1, 1});
  const Expr x = countTo(part(sketch.input(2), 1));
  const auto entry = [&](int64_t index) { return reshape(columnOf(real(sketch.input(1)), index), {-1, 1, 1}); };
  const Expr projection = entry(6) * x + entry(7) * y + 1;
  const std::string mode = upperCased(sketch.node.stringOr("fill_mode", "CONSTANT"));
  const auto source = [&](int64_t first, Expr size) {
    return beyondBorder(mode, (entry(first) * x + entry(first + 1) * y + entry(first + 2)) / projection, size);
  };
  const auto read = [&](Expr rows, Expr columns) {
    return pixels.filled(pixels.at(rows, columns), rows, columns, real(sketch.input(3)));
  };
  const Expr values =
      sampled(source(3, pixels.height), source(0, pixels.width), sketch.node.stringOr("interpolation", ""), read);
  return cast(values, images.elements.dtype);
}

}  // namespace

Rules samplingRules() {
  return {
      {{"ResizeNearestNeighbor", "ResizeBilinear"}, "as gathers of rows and columns", resize},
      {{"CropAndResize"}, "as gathers of pixels", cropAndResize},
      {{"ImageProjectiveTransformV3"}, "as gathers of pixels", transform},
  };
}

}  // namespace opscope::rewrite
