// The image ops, alone and in the chains that the hand pipelines run.
#include "core/program/ops/image.hpp"

#include <cmath>

#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/resize.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;

/// Coordinates are floats in simd, and a picture of noise turns their last bits into differences of value.
constexpr double kFloatCoordinates = 5e-5;

/// Floats, or bytes that are cast to floats, as a frame is.
ValueId images(KernelCase& c, bool asBytes) {
  const Shape shape{c.between(1, 2), c.between(2, 23), c.between(1, 23), asBytes || !c.oneIn(5) ? 3 : c.between(1, 5)};
  if (shape[3] != 3) c.takenBy.erase("simd");
  if (shape[3] > 4) c.takenBy.erase("opencv");
  c.tolerance = kFloatCoordinates;
  const Tensor pixels = randomFloats(c.random, shape, 0, 255.9F);
  if (!asBytes) return c.input(pixels);
  if (c.seed % 5 == 4) c.takenBy.clear();  // these cases run without fusion, which leaves the cast by itself
  return c.builder.add(ops::Cast(DType::Float32), {c.input(pixels.converted(DType::UInt8))});
}

/// OpenCV places samples on a grid of 1/32 pixel, so only places on that grid can be compared closely. They also
/// hit the edges and the halves exactly.
float onGrid(KernelCase& c, int64_t low, int64_t high) {
  return static_cast<float>(c.between(low * 32, high * 32)) / 32;
}

ops::Sampling sampling(KernelCase& c) {
  if (!c.oneIn(8)) return ops::Sampling::Bilinear;
  c.takenBy.clear();
  return ops::Sampling::Nearest;
}

ValueId transformOf(KernelCase& c, ValueId source) {
  const int64_t count = c.oneIn(2) ? 1 : c.shapeOf(source)[0];
  std::vector<float> numbers;
  for (int64_t i = 0; i < count; ++i) {
    numbers.insert(numbers.end(), {onGrid(c, -1, 2), onGrid(c, -1, 1), onGrid(c, -5, 9), onGrid(c, -1, 1),
                                   onGrid(c, -1, 2), onGrid(c, -5, 9), 0, 0});
  }
  Shape size{c.between(1, 20), c.between(1, 37)};
  if (c.oneIn(5)) {  // a perspective that divides the second row or column by 2, and so stays on the grid
    const int64_t axis = c.between(0, 1);
    for (float& number : numbers) number *= 2;
    numbers[7 - axis] = 1;
    size[axis] = 2;
  }
  using enum ops::Border;
  const ops::Border border = c.oneOf({Constant, Constant, Constant, Nearest, Nearest, Nearest, Reflect, Wrap});
  if (border == Reflect || border == Wrap) c.takenBy.clear();
  const ops::Transform transform(sampling(c), border, onGrid(c, 0, 99));
  return c.builder.add(transform, {source, c.input(Tensor::of({count, 8}, numbers)), c.builder.ints(size)});
}

ValueId rotationOf(KernelCase& c, ValueId source) {
  const ops::RotateWithOffset rotation({onGrid(c, 0, 99), onGrid(c, 0, 99), onGrid(c, 0, 99)});
  return c.builder.add(rotation, {source, c.input({}, -4, 4), c.input({2}, 0, 1)});
}

ValueId cropOf(KernelCase& c, ValueId source) {
  const Shape shape = c.shapeOf(source);
  const int64_t count = c.between(1, 3);
  std::vector<float> boxes;
  std::vector<int64_t> indices;
  for (int64_t i = 0; i < count; ++i) {
    // Quarters of the picture, cut into up to eight steps, are on the grid.
    for (int corner = 0; corner < 4; ++corner) boxes.push_back(static_cast<float>(c.between(-1, 5)) / 4);
    indices.push_back(c.oneIn(9) ? c.oneOf<int64_t>({-1, shape[0]}) : c.between(0, shape[0] - 1));
  }
  const ops::CropAndResize crop(sampling(c), onGrid(c, 0, 99));
  const Shape size{c.oneOf({1, 2, 5, 9}), c.oneOf({1, 3, 5, 9})};
  return c.builder.add(
      crop, {source, c.input(Tensor::of({count, 4}, boxes)), c.input(Tensor::ofInts(indices)), c.builder.ints(size)});
}

ValueId resizeOf(KernelCase& c, ValueId source) {
  const int64_t rule = c.between(0, 2);
  const ops::Resize resize(ops::ResizeMode::Bilinear, rule == 1, rule == 2);
  return c.builder.add(resize, {source, c.builder.ints({c.between(1, 30), c.between(1, 30)})});
}

Outputs fromBytes(KernelCase& c) {
  ValueId x = images(c, true);
  const bool turns = c.oneIn(3);
  if (turns) x = rotationOf(c, x);
  if (!turns || !c.oneIn(4)) x = c.oneOf({transformOf, cropOf, resizeOf})(c, x);
  using enum ops::BinaryKind;
  for (int64_t left = c.between(0, 3); left > 0; --left)
    x = c.builder.add(ops::Binary(c.oneOf({Add, Sub, Mul, Div})),
                      {x, c.builder.constant(Tensor::scalar(onGrid(c, 1, 3)))});
  return {x};
}

Outputs flip(KernelCase& c) {
  const Shape shape{c.between(1, 2), c.between(1, 9), c.between(1, 40), c.between(1, 4)};
  const Tensor pixels = randomFloats(c.random, shape, 0, 255).converted(c.oneOf({DType::UInt8, DType::Float32}));
  c.tolerance = 0;
  return {c.builder.add(ops::FlipLeftRight{}, {c.input(pixels)})};
}

/// Coarse numbers, so that there are ties, empty boxes, and overlaps that equal the threshold.
std::vector<ValueId> suppressionInputs(KernelCase& c, int64_t rowLength) {
  const int64_t count = c.between(0, 70);
  const auto coarse = [&](const Shape& shape, float steps) {
    Tensor tensor = randomFloats(c.random, shape, 0, steps);
    for (float& value : tensor.values<float>()) value = std::ceil(value) / steps;
    return c.input(tensor);
  };
  const auto number = [&](auto value) { return c.builder.constant(Tensor::scalar(value)); };
  return {coarse({count, rowLength}, 8), coarse({count}, 16), number(static_cast<int32_t>(c.between(0, 12))),
          number(c.oneOf({0.1F, 0.25F, 0.5F})), number(c.oneOf({0.0F, 0.5F, 0.95F}))};
}

Outputs suppression(KernelCase& c) {
  std::vector<ValueId> inputs = suppressionInputs(c, 4);
  inputs.push_back(c.builder.constant(Tensor::scalar(0.0F)));
  return c.builder.addMany(ops::NonMaxSuppression(true), inputs);
}

Outputs weightedSuppression(KernelCase& c) {
  return c.builder.addMany(ops::WeightedNonMaxSuppression{}, suppressionInputs(c, c.between(4, 18)));
}

template <ValueId (*Add)(KernelCase&, ValueId)>
Outputs onFloats(KernelCase& c) {
  return {Add(c, images(c, false))};
}

}  // namespace

KernelFamilies imageFamilies() {
  return {{"transform", onFloats<transformOf>, {"simd", "opencv"}},
          {"rotate with offset", onFloats<rotationOf>, {"simd", "opencv"}},
          {"crop and resize", onFloats<cropOf>, {"simd", "opencv"}},
          {"image chain from bytes", fromBytes, {"simd"}, 120},
          {"flip left right", flip, {"simd", "opencv"}},
          {"suppression", suppression, {"simd"}},
          {"weighted suppression", weightedSuppression, {"simd"}}};
}

}  // namespace opscope::test
