#include "core/program/ops/signal.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

void requireType(std::span<const Fact> inputs, size_t index, DType dtype) {
  const DType given = operand(inputs, index).dtype;
  if (given != dtype) fail("input {} must be {}, but is {}", index, dtypeName(dtype), dtypeName(given));
}

}  // namespace

std::vector<DType> MakeComplex::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Complex64}; }

Shapes MakeComplex::outputShapes(std::span<const Fact> inputs) const {
  requireType(inputs, 0, DType::Float32);
  requireType(inputs, 1, DType::Float32);
  return oneShape(broadcastShapes(shapeOf(inputs, 0), shapeOf(inputs, 1)));
}

std::vector<DType> ComplexPart::outputTypes(std::span<const Fact> /*inputs*/) const { return {DType::Float32}; }

Shapes ComplexPart::outputShapes(std::span<const Fact> inputs) const {
  requireType(inputs, 0, DType::Complex64);
  return oneShape(shapeOf(inputs, 0));
}

std::vector<DType> Fourier::outputTypes(std::span<const Fact> /*inputs*/) const {
  return {kind == FourierKind::RealInverse ? DType::Float32 : DType::Complex64};
}

Shapes Fourier::outputShapes(std::span<const Fact> inputs) const {
  requireType(inputs, 0, kind == FourierKind::RealForward ? DType::Float32 : DType::Complex64);
  Shape shape = shapeOf(inputs, 0);
  if (axes == 0 || axes > shape.size()) fail("cannot transform {} axes of {}", axes, shapeText(shape));
  if (!isReal()) return oneShape(shape);
  const auto lengths = integersOf(inputs, 1);
  if (!lengths) return std::nullopt;
  if (lengths->size() != axes || std::ranges::min(*lengths) < 1) fail("it needs {} lengths above 0", axes);
  std::ranges::copy_backward(*lengths, shape.end());
  if (kind == FourierKind::RealForward) shape.back() = shape.back() / 2 + 1;
  return oneShape(shape);
}

std::vector<DType> Bitcast::outputTypes(std::span<const Fact> /*inputs*/) const { return {to}; }

Shapes Bitcast::outputShapes(std::span<const Fact> inputs) const {
  Shape shape = shapeOf(inputs, 0);
  const auto fromWidth = static_cast<int64_t>(elementSize(inputs[0].dtype));
  const auto toWidth = static_cast<int64_t>(elementSize(to));
  if (fromWidth == 0 || toWidth == 0 ||
      (toWidth > fromWidth && (shape.empty() || shape.back() != toWidth / fromWidth))) {
    fail("cannot read {} {} as {}", dtypeName(inputs[0].dtype), shapeText(shape), dtypeName(to));
  }
  if (toWidth > fromWidth) shape.pop_back();
  if (toWidth < fromWidth) shape.push_back(fromWidth / toWidth);
  return oneShape(shape);
}

Shapes FakeQuantize::outputShapes(std::span<const Fact> inputs) const {
  requireType(inputs, 0, DType::Float32);
  if (bits < 2 || bits > 16) fail("it needs 2 to 16 bits, but has {}", bits);
  const Shape& x = shapeOf(inputs, 0);
  const int64_t ranges = elementCount(shapeOf(inputs, 1));
  if (ranges != elementCount(shapeOf(inputs, 2)) || (ranges != 1 && (x.empty() || ranges != x.back()))) {
    fail("its ranges do not fit the channels of {}", shapeText(x));
  }
  return oneShape(x);
}

}  // namespace opscope::ops
