#include "core/program/ops/signal.hpp"

#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "core/backends/reference/elements.hpp"

namespace opscope::reference {
namespace {

using Complex = std::complex<float>;

const Complex* complexOf(const Tensor& tensor) { return reinterpret_cast<const Complex*>(tensor.bytes()); }
Complex* complexOf(Tensor& tensor) { return reinterpret_cast<Complex*>(tensor.bytes()); }

void makeComplex(const ops::MakeComplex& /*op*/, Inputs inputs, Outputs outputs) {
  const Shape& shape = outputs[0].shape();
  Cursor real(shape, broadcastStrides(inputs[0].shape(), shape));
  Cursor imaginary(shape, broadcastStrides(inputs[1].shape(), shape));
  for (int64_t i = 0; i < outputs[0].size(); ++i, real.advance(), imaginary.advance()) {
    complexOf(outputs[0])[i] = {inputs[0].data<float>()[real.offset()], inputs[1].data<float>()[imaginary.offset()]};
  }
}

float partOf(Complex value, ops::ComplexPartKind kind) {
  switch (kind) {
    case ops::ComplexPartKind::Real: return value.real();
    case ops::ComplexPartKind::Imaginary: return value.imag();
    case ops::ComplexPartKind::Magnitude: return std::abs(value);
    default: return std::arg(value);
  }
}

void takePart(const ops::ComplexPart& op, Inputs inputs, Outputs outputs) {
  std::transform(complexOf(inputs[0]), complexOf(inputs[0]) + inputs[0].size(), outputs[0].data<float>(),
                 [&](Complex value) { return partOf(value, op.kind); });
}

/// One transform along one axis.
struct Pass {
  size_t axis = 0;
  int64_t length = 0;  ///< the lines are cut or padded to this
  int64_t kept = 0;    ///< how many of the results stay
  bool isInverse = false;
  bool isHalfSpectrum = false;  ///< the upper bins mirror the lower ones
};

Tensor transformed(const Tensor& input, const Pass& pass) {
  Shape shape = input.shape();
  shape[pass.axis] = pass.kept;
  Tensor result(DType::Complex64, shape);
  if (result.size() == 0 || input.size() == 0) return result;
  const Lines from(input.shape(), pass.axis);
  const Lines to(shape, pass.axis);
  Eigen::FFT<double> fft;
  std::vector<std::complex<double>> before(pass.length);
  std::vector<std::complex<double>> after;
  for (int64_t line = 0; line < to.count; ++line) {
    for (int64_t i = 0; i < std::min(pass.length, from.length); ++i) before[i] = complexOf(input)[from.at(line, i)];
    for (int64_t i = pass.length / 2 + 1; i < pass.length && pass.isHalfSpectrum; ++i)
      before[i] = std::conj(before[pass.length - i]);
    if (pass.length == 1) {
      after = before;  // which Eigen cannot plan
    } else if (pass.isInverse) {
      fft.inv(after, before);
    } else {
      fft.fwd(after, before);
    }
    for (int64_t i = 0; i < pass.kept; ++i) complexOf(result)[to.at(line, i)] = Complex(after[i]);
  }
  return result;
}

void fourier(const ops::Fourier& op, Inputs inputs, Outputs outputs) {
  using enum ops::FourierKind;
  Tensor x = inputs[0];
  if (op.kind == RealForward) {
    x = Tensor(DType::Complex64, x.shape());
    std::ranges::copy(inputs[0].values<float>(), complexOf(x));
  }
  const size_t first = x.rank() - op.axes;
  for (size_t axis = first; axis < x.rank(); ++axis) {
    x = transformed(x, {.axis = axis,
                        .length = op.isReal() ? inputs[1].integerAt(static_cast<int64_t>(axis - first)) : x.dim(axis),
                        .kept = outputs[0].dim(axis),
                        .isInverse = op.kind == Inverse || op.kind == RealInverse,
                        .isHalfSpectrum = op.kind == RealInverse && axis + 1 == x.rank()});
  }
  if (op.kind == RealInverse) return takePart(ops::ComplexPart(ops::ComplexPartKind::Real), Inputs(&x, 1), outputs);
  store(x, outputs[0]);
}

void bitcast(const ops::Bitcast& /*op*/, Inputs inputs, Outputs outputs) {
  std::copy_n(inputs[0].bytes(), inputs[0].byteSize(), outputs[0].bytes());
}

void fakeQuantize(const ops::FakeQuantize& op, Inputs inputs, Outputs outputs) {
  const float lowestLevel = op.narrowRange ? 1 : 0;
  const auto highestLevel = static_cast<float>((int64_t{1} << op.bits) - 1);
  const auto* in = inputs[0].data<float>();
  auto* out = outputs[0].data<float>();
  const int64_t ranges = inputs[1].size();
  for (int64_t range = 0; range < ranges; ++range) {
    const auto least = static_cast<float>(inputs[1].numberAt(range));
    const auto most = static_cast<float>(inputs[2].numberAt(range));
    const float scale = (most - least) / (highestLevel - lowestLevel);
    const float levelsPerUnit = (highestLevel - lowestLevel) / (most - least);
    // The range moves a little, so that zero is one of the levels.
    const float zeroLevel = std::round(std::clamp(lowestLevel - least / scale, lowestLevel, highestLevel));
    const float low = (lowestLevel - zeroLevel) * scale;
    const float high = (highestLevel - zeroLevel) * scale;
    for (int64_t i = range; i < inputs[0].size(); i += ranges) {
      const float level = std::floor((std::min(std::max(in[i], low), high) - low) * levelsPerUnit + 0.5F);
      out[i] = scale == 0 ? 0 : level * scale + low;
    }
  }
}

}  // namespace

void addSignal(KernelTable& table) {
  table.add(makeComplex);
  table.add(takePart);
  table.add(fourier);
  table.add(bitcast);
  table.add(fakeQuantize);
}

}  // namespace opscope::reference
