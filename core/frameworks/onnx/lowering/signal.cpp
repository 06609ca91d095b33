// Fourier transforms and their windows. A complex number is a last axis of two.
#include "core/program/ops/signal.hpp"

#include <cmath>
#include <numbers>

#include "core/frameworks/onnx/lowering/rule.hpp"

namespace opscope::onnx {
namespace {

using ops::ComplexPartKind;
using ops::FourierKind;

Expr asComplex(const Expr& pairs) {
  const Expr floats = cast(pairs, DType::Float32);
  const auto part = [&](int64_t index) { return squeeze(slice(floats, -1, index, index + 1), {-1}); };
  return compute(ops::MakeComplex(), {part(0), pairs.dim(-1) > 1 ? part(1) : floats.like(0)});
}

Expr asPairs(const Expr& complex) {
  const auto part = [&](ComplexPartKind kind) { return expandDims(compute(ops::ComplexPart(kind), {complex}), -1); };
  return concat({part(ComplexPartKind::Real), part(ComplexPartKind::Imaginary)}, -1);
}

/// Along the axis before the last, which is cut or padded to the length.
Expr transformed(const Expr& pairs, int64_t length, bool isInverse, bool isOneSided) {
  if (length < 1 || length > kToTheEnd) fail("its length {} is out of range", length);
  if (isInverse && isOneSided)
    return expandDims(compute(ops::Fourier(FourierKind::RealInverse, 1), {asComplex(pairs), pairs.ints({length})}), -1);
  Shape margins(2 * pairs.rank());
  margins.at(margins.size() - 3) = std::max<int64_t>(0, length - pairs.dim(-2));
  const Expr x = asComplex(slice(pad(pairs, margins), -2, 0, length));
  const Expr y = asPairs(compute(ops::Fourier(isInverse ? FourierKind::Inverse : FourierKind::Forward, 1), {x}));
  return isOneSided ? slice(y, -2, 0, length / 2 + 1) : y;
}

Results fourier(const Call& call) {
  const int64_t usualAxis = call.node.version >= 20 ? -2 : 1;
  const int64_t axis = call.optional(2) ? call[2].tensor().integerAt(0) : call.node.intOr("axis", usualAxis);
  const bool isInverse = call.node.boolOr("inverse", false);
  const bool isOneSided = call.node.boolOr("onesided", false);
  const Expr x = moveAxis(call[0], axis, -2);
  const int64_t usualLength = isInverse && isOneSided ? 2 * (x.dim(-2) - 1) : x.dim(-2);
  const Expr y = transformed(x, call.optional(1) ? call[1].tensor().integerAt(0) : usualLength, isInverse, isOneSided);
  return cast(moveAxis(y, -2, axis), call[0].dtype());
}

Results shortTimeFourier(const Call& call) {
  const Expr signal = call[0].rank() == 2 ? expandDims(call[0], -1) : call[0];
  const int64_t step = call[1].tensor().integerAt(0);
  const int64_t length = call.optional(3) ? call[3].tensor().integerAt(0) : call[2].dim(0);
  if (step < 1 || length < 1 || length > signal.dim(1))
    fail("frames of {} every {} do not fit a signal of {}", length, step, signal.dim(1));
  const Expr starts = countTo(signal.ints({(signal.dim(1) - length) / step + 1})) * static_cast<double>(step);
  const Expr frames = gather(signal, expandDims(starts, 1) + countTo(signal.ints({length})), 1);
  const Expr window = call.optional(2) ? expandDims(call[2], 1) : Expr();
  return cast(transformed(timesAny(frames, window), length, false, call.node.boolOr("onesided", true)), signal.dtype());
}

/// a - b cos(t) + c cos(2t), over one turn of t.
OpRule cosineWindow(double a, double b, double c) {
  return {.lower = [=](const Call& call) {
    const Expr size = cast(call[0], DType::Float64);
    const Expr angles = countTo(size) * (2 * std::numbers::pi) / (size - (call.node.boolOr("periodic", true) ? 0 : 1));
    const Expr window = unary(ops::UnaryKind::Cos, angles * 2) * c - unary(ops::UnaryKind::Cos, angles) * b + a;
    return cast(window, call.typeOr("output_datatype", DType::Float32));
  }};
}

/// Each band is a triangle that peaks at its own edge, and reaches to those of its neighbours.
Results melWeights(const Call& call) {
  const int64_t bands = call[0].tensor().integerAt(0);
  const int64_t length = call[1].tensor().integerAt(0);
  Tensor weights(DType::Float64, {length / 2 + 1, bands});
  const auto melOf = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const double lowest = melOf(call[3].number());
  const double step = (melOf(call[4].number()) - lowest) / static_cast<double>(bands + 2);
  const auto edge = [&](int64_t index) {
    const double hertz = 700 * (std::pow(10, (lowest + step * static_cast<double>(index)) / 2595) - 1);
    return std::floor(static_cast<double>(length + 1) * hertz / call[2].number());
  };
  for (int64_t band = 0; band < bands; ++band) {
    const double peak = edge(band + 1);
    const double rise = std::max(peak - edge(band), 1.0);
    const double fall = std::max(edge(band + 2) - peak, 1.0);
    for (int64_t bin = 0; bin < weights.dim(0); ++bin) {
      const double distance = static_cast<double>(bin) - peak;
      weights.data<double>()[bin * bands + band] = std::max(0.0, 1 - std::abs(distance) / (distance < 0 ? rise : fall));
    }
  }
  return cast(call[0].constant(weights), call.typeOr("output_datatype", DType::Float32));
}

}  // namespace

void addSignal(OpRules& rules) {
  rules["DFT"] = keepingRank(fourier);
  rules["STFT"] = {.lower = shortTimeFourier, .rank = 4};
  rules["HannWindow"] = cosineWindow(0.5, 0.5, 0);
  rules["HammingWindow"] = cosineWindow(25.0 / 46, 21.0 / 46, 0);
  rules["BlackmanWindow"] = cosineWindow(0.42, 0.5, 0.08);
  rules["MelWeightMatrix"] = {
      .lower = melWeights,
      .firstType = [](const Call& call) { return call.typeOr("output_datatype", DType::Float32); },
      .rank = 2,
      .takesHalves = true};
}

}  // namespace opscope::onnx
