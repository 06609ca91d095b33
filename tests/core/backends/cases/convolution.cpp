// Convolutions, pooling, resizing and matrix products.
#include "core/program/ops/convolution.hpp"

#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/resize.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;

/// A random window, and a picture that it fits in.
struct Sliding {
  Sliding(KernelCase& c, bool mayDilate) {
    window.padding = c.oneOf({ops::Padding::Same, ops::Padding::Same, ops::Padding::Valid, ops::Padding::Explicit});
    height = c.oneOf({1, 1, 2, 3, 3, 3, 5});
    window.y = axis(c, height, mayDilate);
    const bool isSquare = !c.oneIn(4);
    width = isSquare ? height : c.between(1, 4);
    window.x = isSquare ? window.y : axis(c, width, mayDilate);
    picture = {c.oneIn(4) ? 2 : 1, length(c, window.y, height), length(c, window.x, width), c.channels()};
  }

  ops::WindowAxis axis(KernelCase& c, int64_t kernel, bool mayDilate) const {
    const int64_t mostPadding = window.padding == ops::Padding::Explicit ? kernel - 1 : 0;
    return {c.oneOf({1, 1, 1, 2, 2, 3}), mayDilate && c.oneIn(5) ? c.between(2, 3) : 1, c.between(0, mostPadding),
            c.between(0, mostPadding)};
  }

  int64_t length(KernelCase& c, const ops::WindowAxis& along, int64_t kernel) const {
    const int64_t least = window.padding == ops::Padding::Same ? 1 : (kernel - 1) * along.dilation + 1;
    return least + c.between(0, c.oneIn(3) ? 20 : 6);
  }

  ops::Window window;
  int64_t height = 0;
  int64_t width = 0;
  Shape picture;
};

template <typename Convolution>
ValueId convolve(KernelCase& c, const Sliding& sliding, ValueId x, int64_t third, int64_t fourth, int64_t channels) {
  std::vector<ValueId> operands{x, c.weights({sliding.height, sliding.width, third, fourth})};
  if (!c.oneIn(3)) operands.push_back(c.weights({channels}));
  return c.builder.add(Convolution(sliding.window), operands);
}

Outputs conv(KernelCase& c) {
  const Sliding sliding(c, true);
  const int64_t channels = c.channels();
  return {convolve<ops::Conv2D>(c, sliding, c.input(sliding.picture), sliding.picture[3], channels, channels)};
}

Outputs groupedConv(KernelCase& c) {
  Sliding sliding(c, true);
  const int64_t groups = c.between(2, 4);
  const int64_t depth = c.between(1, 9);
  const int64_t channels = groups * c.between(1, 9);
  sliding.picture[3] = groups * depth;
  return {convolve<ops::Conv2D>(c, sliding, c.input(sliding.picture), depth, channels, channels)};
}

Outputs depthwiseTimes(KernelCase& c, int64_t multiplier) {
  const Sliding sliding(c, true);
  const int64_t depth = sliding.picture[3];
  return {convolve<ops::DepthwiseConv2D>(c, sliding, c.input(sliding.picture), depth, multiplier, depth * multiplier)};
}

Outputs transposedConv(KernelCase& c) {
  const Sliding sliding(c, true);
  if (sliding.window.y.dilation > 1 || sliding.window.x.dilation > 1) c.takenBy.erase("opencv");
  const ops::TransposedConv2D operation(sliding.window);
  const Shape weights{sliding.height, sliding.width, sliding.picture[3], c.channels()};
  const ops::WindowGeometry forward = operation.forwardGeometry(sliding.picture, weights);
  const ValueId x = c.input({forward.batch, forward.y.output, forward.x.output, weights[3]});
  return {c.builder.add(operation, {x, c.weights(weights), c.builder.ints(sliding.picture)})};
}

Outputs pool(KernelCase& c) {
  const Sliding sliding(c, false);
  const ops::Pool2D operation(c.oneOf({ops::PoolKind::Max, ops::PoolKind::Average}), sliding.height, sliding.width,
                              sliding.window);
  return {c.builder.add(operation, {c.input(sliding.picture)})};
}

ValueId activated(KernelCase& c, ValueId x) {
  switch (c.between(0, 4)) {
    case 0: return c.builder.add(ops::Clamp::relu(), {x});
    case 1: return c.builder.add(ops::Clamp::relu6(), {x});
    case 2: return c.builder.add(ops::Binary(ops::BinaryKind::Prelu), {x, c.weights({1, 1, c.shapeOf(x)[3]})});
    case 3:
      return c.builder.add(ops::Unary(c.oneOf({ops::UnaryKind::HardSwish, ops::UnaryKind::LeakyRelu}), 0.2F), {x});
    default: return x;
  }
}

/// What backends fuse: expand, depthwise, project, and add the input. Sometimes a value in between is wanted too.
Outputs residualBlock(KernelCase& c) {
  Sliding pointwise(c, false);
  pointwise.window = {};
  pointwise.height = pointwise.width = 1;
  Sliding spatial = pointwise;
  spatial.window.padding = ops::Padding::Same;
  spatial.height = spatial.width = c.oneOf({3, 5});
  const int64_t depth = pointwise.picture[3];
  const int64_t wide = c.channels();
  const ValueId x = c.input(pointwise.picture);
  const ValueId expanded = activated(c, convolve<ops::Conv2D>(c, pointwise, x, depth, wide, wide));
  const ValueId filtered = activated(c, convolve<ops::DepthwiseConv2D>(c, spatial, expanded, wide, 1, wide));
  const ValueId projected = convolve<ops::Conv2D>(c, pointwise, filtered, wide, depth, depth);
  const ValueId sum =
      c.builder.add(ops::Binary(ops::BinaryKind::Add), c.oneIn(2) ? Outputs{x, projected} : Outputs{projected, x});
  Outputs outputs{activated(c, sum)};
  if (c.oneIn(4)) outputs.push_back(c.oneOf({expanded, filtered, projected}));
  return outputs;
}

Outputs resize(KernelCase& c) {
  const ops::ResizeMode mode = c.oneOf({ops::ResizeMode::Bilinear, ops::ResizeMode::Nearest});
  const int64_t sampling = c.between(0, 2);
  const Shape picture{c.between(1, 2), c.between(1, 12), c.between(1, 12), c.channels()};
  const bool doubles = c.oneIn(3);
  const Shape size = doubles ? Shape{2 * picture[1], 2 * picture[2]} : Shape{c.between(1, 24), c.between(1, 24)};
  if (mode == ops::ResizeMode::Nearest && (!doubles || sampling == 1)) c.takenBy.erase("opencv");
  return {c.builder.add(ops::Resize(mode, sampling == 1, sampling == 2), {c.input(picture), c.builder.ints(size)})};
}

Outputs dense(KernelCase& c) {
  const Shape rows{c.oneIn(2) ? 1 : c.between(2, 40), c.oneIn(4) ? c.between(200, 700) : c.channels()};
  const int64_t columns = c.oneIn(4) ? c.between(100, 200) : c.channels();
  const ValueId product = c.builder.add(ops::MatMul(), {c.input(rows), c.weights({rows[1], columns})});
  return {c.builder.add(ops::Binary(ops::BinaryKind::Add), {product, c.weights({columns})})};
}

Outputs batchedMatMul(KernelCase& c) {
  const ops::MatMul operation{c.oneIn(2), c.oneIn(2)};
  const Shape sizes{c.channels(), c.channels(), c.channels()};
  const auto operand = [&](int64_t rows, int64_t columns, bool isTransposed) {
    Shape shape = c.oneOf<Shape>({{}, {1}, {3}, {2, 3}, {2, 1}});
    if (shape == Shape{2, 1}) c.takenBy.erase("opencv");
    shape.insert(shape.end(), {isTransposed ? columns : rows, isTransposed ? rows : columns});
    return c.input(shape);
  };
  return {c.builder.add(operation, {operand(sizes[0], sizes[1], operation.transposeA),
                                    operand(sizes[1], sizes[2], operation.transposeB)})};
}

}  // namespace

KernelFamilies convolutionFamilies() {
  return {
      {"conv", conv, {"eigen", "opencv", "simd"}, 120},
      {"grouped conv", groupedConv, {"eigen", "opencv"}},
      {"depthwise", [](KernelCase& c) { return depthwiseTimes(c, 1); }, {"eigen", "opencv", "simd"}, 200},
      {"depthwise with a multiplier",
       [](KernelCase& c) { return depthwiseTimes(c, c.between(2, 3)); },
       {"eigen", "opencv"}},
      {"transposed conv", transposedConv, {"eigen", "opencv", "simd"}},
      {"pool", pool, {"eigen", "opencv", "simd"}, 120},
      {"residual block", residualBlock, {"eigen", "opencv", "simd"}},
      {"resize", resize, {"opencv"}, 120},
      {"dense", dense, {"eigen", "opencv", "simd"}},
      {"batched matmul", batchedMatMul, {"eigen", "opencv"}},
  };
}

}  // namespace opscope::test
