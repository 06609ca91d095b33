// Sliding windows out of simpler ones, or out of shifted copies of the input.
#include <limits>

#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/frameworks/tensorflow/repair/geometry.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

constexpr double kLowest = std::numeric_limits<float>::lowest();

std::vector<Attribute> planeAttributes(const Node& node, const std::vector<const char*>& keys) {
  std::vector<Attribute> attributes{Attribute::ofString("padding", node.stringOr("padding", "VALID")),
                                    Attribute::ofString("data_format", "NHWC")};
  for (const char* key : keys) {
    const std::vector<int64_t> values = node.intsOr(key, {1, 1, 1, 1, 1});
    attributes.push_back(Attribute::ofInts(key, {1, values.at(2), values.at(3), 1}));
  }
  return attributes;
}

bool isPlainVolume(const Sketch& sketch) {
  return sketch.certainShape(0) && sketch.certainShape(0)->size() == 5 &&
         sketch.node.stringOr("data_format", "NDHWC") == "NDHWC";
}

Results poolOfOne(Sketch& sketch) {
  if (elementCount(sketch.node.intsOr("ksize")) != 1 || sketch.node.stringOr("data_format", "NHWC") != "NHWC")
    return {};
  Expr x = sketch.input(0);
  for (const int64_t axis : {1, 2}) {
    const auto stride = static_cast<double>(sketch.node.intsOr("strides").at(axis));
    if (stride > 1) x = gather(x, countTo((real(sizeOf(x, axis)) + (stride - 1)) / stride) * stride, axis);
  }
  return x;
}

/// The taps along the depth are laid side by side as channels.
Results convolveVolume(Sketch& sketch) {
  if (!isPlainVolume(sketch) || !sketch.certainShape(1) || sketch.certainShape(1)->at(0) > kMostTaps) return {};
  const Shape& shape = *sketch.certainShape(0);
  const Shape& kernel = *sketch.certainShape(1);
  const ops::AxisGeometry depth = geometryOf(sketch.node, 1, shape[1], kernel[0]);
  const Expr padded = pad(reshape(sketch.input(0), {shape[0], shape[1], -1, shape[4]}), {0, 0, 0, 1, 0, 0, 0, 0});
  std::vector<Expr> taps;
  taps.reserve(kernel[0]);
  for (int64_t tap = 0; tap < kernel[0]; ++tap) taps.push_back(tapOf(padded, 1, depth, tap));
  const Expr planes = reshape(concat(taps, 3), {-1, shape[2], shape[3], kernel[0] * shape[4]});
  const Expr weights =
      reshape(transpose(sketch.input(1), {1, 2, 0, 3, 4}), {kernel.at(1), kernel.at(2), -1, kernel.at(4)});
  const Expr result = sketch.op("Conv2D", {planes, weights}, planeAttributes(sketch.node, {"strides", "dilations"}));
  return reshapeTo(result, {sketch.ints({shape[0], -1}), part(shapeOf(result), 1, 3)});
}

/// Each plane is pooled, and then the planes are, as the rows of a picture.
Results poolVolume(Sketch& sketch) {
  if (!isPlainVolume(sketch)) return {};
  const Node& node = sketch.node;
  const Shape& shape = *sketch.certainShape(0);
  const std::string op = node.op == "MaxPool3D" ? "MaxPool" : "AvgPool";
  const Expr planes = sketch.op(op, {reshape(sketch.input(0), {-1, shape[2], shape[3], shape[4]})},
                                planeAttributes(node, {"strides", "ksize"}));
  std::vector<Attribute> alongDepth = planeAttributes(node, {});
  for (const char* key : {"strides", "ksize"})
    alongDepth.push_back(Attribute::ofInts(key, {1, node.intsOr(key).at(1), 1, 1}));
  const Expr pooled = sketch.op(op, {reshape(planes, {shape[0], shape[1], -1, shape[4]})}, alongDepth);
  return reshapeTo(pooled, {sketch.ints({shape[0], -1}), part(shapeOf(planes), 1, 3)});
}

/// What each tap of a window sees of a picture, row by row. Beyond the picture it sees `border`.
std::vector<Expr> tapsOf(Expr x, const Sizes& sizes, int64_t height, int64_t width, double border) {
  Sketch& sketch = *x.sketch;
  if (lowering::tensorflow::isChannelsFirst(sketch.node) || sizes.size() != 4 || height < 1 || width < 1 ||
      height > kMostTaps / width)
    fail("its window cannot be taken apart");
  const ops::AxisGeometry down = geometryOf(sketch.node, 1, sizes[1].number(), height);
  const ops::AxisGeometry across = geometryOf(sketch.node, 2, sizes[2].number(), width);
  const Expr margins = sketch.constant(Tensor::ofInts({0, 0, 0, 1, 0, 1, 0, 0}).reshaped({4, 2}));
  const Expr padded = sketch.op("PadV2", {x, margins, sketch.number(border, x.dtype)});
  std::vector<Expr> taps;
  for (int64_t row = 0; row < height; ++row) {
    const Expr rows = tapOf(padded, 1, down, row);
    for (int64_t column = 0; column < width; ++column) taps.push_back(tapOf(rows, 2, across, column));
  }
  return taps;
}

Expr combined(const std::string& op, const std::vector<Expr>& terms) {
  Expr result = terms.at(0);
  for (size_t i = 1; i < terms.size(); ++i) result = binary(op, result, terms[i]);
  return result;
}

Results dilate(Sketch& sketch) {
  const Sizes kernel = inputSizes(sketch, 1);
  std::vector<Expr> taps =
      tapsOf(real(sketch.input(0)), inputSizes(sketch, 0), kernel.at(0).number(), kernel.at(1).number(), kLowest);
  const Expr weights = reshaped(real(sketch.input(1)), {kernel[0] * kernel[1], kernel.at(2)});
  for (int64_t tap = 0; tap < std::ssize(taps); ++tap)
    taps[tap] = taps[tap] + slice(weights, sketch.ints({tap, 0}), sketch.ints({1, -1}));
  return cast(combined("Maximum", taps), sketch.input(0).dtype);
}

Results poolByTaps(Sketch& sketch) {
  const Node& node = sketch.node;
  const Shaped x = shapedInput(sketch, 0);
  if (!isFloating(x.elements.dtype) || entryOf(node, "ksize", 3) != 1) return {};
  const auto tapsIn = [&](Expr picture, double border) {
    return tapsOf(picture, x.sizes, entryOf(node, "ksize", 1), entryOf(node, "ksize", 2), border);
  };
  if (node.op == "MaxPool") return combined("Maximum", tapsIn(x.elements, kLowest));
  const Expr plane = vectorOf(sketch, {Size{}, x.sizes.at(1), x.sizes.at(2), Size{}});
  const Expr ones = sketch.op("Fill", {plane, sketch.number(1, x.elements.dtype)}, {}, 1);
  return combined("Add", tapsIn(x.elements, 0)) / combined("Add", tapsIn(ones, 0));
}

/// The places are pooled beside the values. The first tap that holds the maximum names it.
Results poolWithPlaces(Sketch& sketch) {
  const Node& node = sketch.node;
  const Shaped x = shapedInput(sketch, 0);
  const auto tapsIn = [&](Expr picture) {
    return tapsOf(picture, x.sizes, entryOf(node, "ksize", 1), entryOf(node, "ksize", 2),
                  picture.dtype == DType::Int32 ? 0 : kLowest);
  };
  const std::vector<Expr> taps = tapsIn(real(x.elements));
  Sizes counted = x.sizes;
  if (!node.boolOr("include_batch_in_index", false)) counted[0] = {};
  const std::vector<Expr> places = tapsIn(reshaped(placesIn(sketch, merged(counted, 0, 4)), counted));
  const Expr largest = combined("Maximum", taps);
  Expr place = sketch.number(0, DType::Int32);
  for (size_t tap = taps.size(); tap-- > 0;) place = select(compare("Equal", taps[tap], largest), places[tap], place);
  return {cast(largest, x.elements.dtype), cast(place, sketch.results().at(1).dtype)};
}

Results poolChannels(Sketch& sketch) {
  const int64_t group = entryOf(sketch.node, "ksize", 3);
  if (lowering::tensorflow::isChannelsFirst(sketch.node) || group == 1) return {};
  const Expr largest = reduce("Max", reshape(sketch.input(0), {-1, group}), sketch.ints({1}));
  return reshapeTo(largest, {part(shapeOf(sketch.input(0)), 0, 3), sketch.ints({-1})});
}

Results cutPatches(Sketch& sketch) {
  const Node& node = sketch.node;
  return concat(
      tapsOf(sketch.input(0), inputSizes(sketch, 0), entryOf(node, "ksizes", 1), entryOf(node, "ksizes", 2), 0), 3);
}

Results convolveByTaps(Sketch& sketch) {
  const Sizes sizes = inputSizes(sketch, 0);
  const Sizes kernel = inputSizes(sketch, 1);
  std::vector<Expr> taps = tapsOf(sketch.input(0), sizes, kernel.at(0).number(), kernel.at(1).number(), 0);
  const int64_t channels = kernel.at(2).number();
  if (!sizes[3].is(channels)) return {};
  const Expr places = part(shapeOf(taps[0]), 0, 3);
  if (sketch.node.op == "Conv2D") {
    const Size depth = merged(kernel, 0, 3);
    const Expr product = binary("MatMul", reshape(concat(taps, 3), {-1, depth.number()}),
                                reshaped(sketch.input(1), {depth, kernel.at(3)}));
    return reshapeTo(product, {places, kernel[3].in(sketch)});
  }
  const Expr weights = reshaped(sketch.input(1), {kernel[0] * kernel[1], kernel[2], kernel.at(3)});
  for (int64_t tap = 0; tap < std::ssize(taps); ++tap)
    taps[tap] =
        reshape(taps[tap], {-1, channels, 1}) * slice(weights, sketch.ints({tap, 0, 0}), sketch.ints({1, -1, -1}));
  return reshapeTo(combined("Add", taps), {places, (kernel[2] * kernel[3]).in(sketch)});
}

Results normalizeLocally(Sketch& sketch) {
  const Node& node = sketch.node;
  const int64_t radius = node.intOr("depth_radius", 5);
  if (radius < 0 || radius > kMostTaps / 2) return {};
  const Expr x = sketch.input(0);
  const Expr squares = pad(x * x, {0, 0, 0, 0, 0, 0, radius, radius});
  Expr sum = slice(squares, sketch.ints({0, 0, 0, 0}), shapeOf(x));
  for (int64_t tap = 1; tap <= 2 * radius; ++tap) sum = sum + slice(squares, sketch.ints({0, 0, 0, tap}), shapeOf(x));
  return x * binary("Pow", sum * node.floatOr("alpha", 1) + node.floatOr("bias", 1), -node.floatOr("beta", 0.5));
}

}  // namespace

Rules windowRules() {
  return {
      {{"MaxPool", "AvgPool"}, "of one element as gathers", poolOfOne},
      {{"MaxPool"}, "over channels as a Max", poolChannels},
      {{"MaxPoolWithArgmax"}, "from shifted copies", poolWithPlaces},
      {{"MaxPool", "AvgPool"}, "from shifted copies", poolByTaps},
      {{"Conv2D", "DepthwiseConv2dNative"}, "from products with shifted copies", convolveByTaps},
      {{"ExtractImagePatches"}, "as shifted copies side by side", cutPatches},
      {{"Conv3D"}, "as a Conv2D over stacked planes", convolveVolume},
      {{"MaxPool3D", "AvgPool3D"}, "as two flat pools", poolVolume},
      {{"Dilation2D"}, "as a maximum of shifted copies", dilate},
      {{"LRN"}, "as a sum of shifted squares", normalizeLocally},
  };
}

}  // namespace opscope::rewrite
