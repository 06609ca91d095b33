#include "core/program/ops/convolution.hpp"

#include <algorithm>
#include <limits>

#include "core/backends/reference/elements.hpp"
#include "core/program/ops/resize.hpp"

// Sums are kept in double, which is also exact for the products of quantised integers.
namespace opscope::reference {
namespace {

using ops::WindowGeometry;

/// Calls visit(outputPixel, inputPixel, tap) for each tap that falls inside the input. Pixels count across the batch.
template <typename Visit>
void forEachTap(const WindowGeometry& g, const Visit& visit) {
  for (int64_t pixel = 0; pixel < g.batch * g.y.output * g.x.output; ++pixel) {
    const int64_t image = pixel / (g.y.output * g.x.output);
    const int64_t top = pixel / g.x.output % g.y.output * g.y.stride - g.y.padBefore;
    const int64_t left = pixel % g.x.output * g.x.stride - g.x.padBefore;
    for (int64_t ky = 0; ky < g.y.kernel; ++ky) {
      const int64_t y = top + ky * g.y.dilation;
      if (y < 0 || y >= g.y.input) continue;
      for (int64_t kx = 0; kx < g.x.kernel; ++kx) {
        const int64_t x = left + kx * g.x.dilation;
        if (x >= 0 && x < g.x.input) visit(pixel, (image * g.y.input + y) * g.x.input + x, ky * g.x.kernel + kx);
      }
    }
  }
}

/// Sums for each element of `output`, starting from the bias where there is one.
Tensor startingSums(Inputs inputs, const Tensor& output) {
  Tensor sums(DType::Float64, output.shape());
  if (inputs.size() < 3) return sums;
  const Wide bias(inputs[2]);
  const std::span<double> values = sums.values<double>();
  for (int64_t i = 0; i < sums.size(); ++i) values[i] = bias.at[i % bias.tensor.size()];
  return sums;
}

void convolve(const ops::Conv2D& op, Inputs inputs, Outputs outputs) {
  const WindowGeometry g = op.geometry(inputs[0].shape(), inputs[1].shape());
  const int64_t groupIn = inputs[1].dim(2);
  const int64_t groupOut = g.outChannels / (g.inChannels / groupIn);
  const Wide x(inputs[0]);
  const Wide weights(inputs[1]);
  Tensor sums = startingSums(inputs, outputs[0]);
  auto* out = sums.data<double>();
  forEachTap(g, [&](int64_t outputPixel, int64_t inputPixel, int64_t tap) {
    for (int64_t channel = 0; channel < g.inChannels; ++channel) {
      const double value = x.at[inputPixel * g.inChannels + channel];
      const int64_t first = channel / groupIn * groupOut;
      const double* row = weights.at + (tap * groupIn + channel % groupIn) * g.outChannels;
      double* sum = out + outputPixel * g.outChannels;
      for (int64_t o = first; o < first + groupOut; ++o) sum[o] += value * row[o];
    }
  });
  store(sums, outputs[0]);
}

void convolveDepthwise(const ops::DepthwiseConv2D& op, Inputs inputs, Outputs outputs) {
  const WindowGeometry g = op.geometry(inputs[0].shape(), inputs[1].shape());
  const int64_t multiplier = inputs[1].dim(3);
  const Wide x(inputs[0]);
  const Wide weights(inputs[1]);
  Tensor sums = startingSums(inputs, outputs[0]);
  auto* out = sums.data<double>();
  forEachTap(g, [&](int64_t outputPixel, int64_t inputPixel, int64_t tap) {
    for (int64_t channel = 0; channel < g.inChannels; ++channel) {
      for (int64_t o = channel * multiplier; o < (channel + 1) * multiplier; ++o) {
        out[outputPixel * g.outChannels + o] +=
            x.at[inputPixel * g.inChannels + channel] * weights.at[tap * g.outChannels + o];
      }
    }
  });
  store(sums, outputs[0]);
}

void convolveTransposed(const ops::TransposedConv2D& op, Inputs inputs, Outputs outputs) {
  const WindowGeometry g = op.forwardGeometry(outputs[0].shape(), inputs[1].shape());
  const Wide x(inputs[0]);
  const Wide weights(inputs[1]);
  Tensor sums(DType::Float64, outputs[0].shape());
  auto* out = sums.data<double>();
  forEachTap(g, [&](int64_t sourcePixel, int64_t targetPixel, int64_t tap) {
    for (int64_t channel = 0; channel < g.inChannels; ++channel) {
      const double* row = weights.at + (tap * g.inChannels + channel) * g.outChannels;
      double sum = 0;
      for (int64_t i = 0; i < g.outChannels; ++i) sum += x.at[sourcePixel * g.outChannels + i] * row[i];
      out[targetPixel * g.inChannels + channel] += sum;
    }
  });
  store(sums, outputs[0]);
}

void pool(const ops::Pool2D& op, Inputs inputs, Outputs outputs) {
  const WindowGeometry g = op.geometry(inputs[0].shape());
  const bool isMax = op.kind == ops::PoolKind::Max;
  const Wide x(inputs[0]);
  Tensor pooled(DType::Float64, outputs[0].shape());
  const std::span<double> out = pooled.values<double>();
  if (out.empty()) return;
  std::ranges::fill(out, isMax ? -std::numeric_limits<double>::infinity() : 0.0);
  std::vector<double> counts(out.size() / g.inChannels);
  forEachTap(g, [&](int64_t outputPixel, int64_t inputPixel, int64_t /*tap*/) {
    ++counts[outputPixel];
    for (int64_t channel = 0; channel < g.inChannels; ++channel) {
      double& result = out[outputPixel * g.inChannels + channel];
      const double value = x.at[inputPixel * g.inChannels + channel];
      result = isMax ? std::max(result, value) : result + value;
    }
  });
  for (size_t i = 0; i < out.size() && !isMax; ++i) out[i] /= std::max(1.0, counts[i / g.inChannels]);
  store(pooled, outputs[0]);
}

void multiplyMatrices(const ops::MatMul& op, Inputs inputs, Outputs outputs) {
  const Shape& shape = outputs[0].shape();
  const Shape batch(shape.begin(), shape.end() - 2);
  const int64_t rows = shape[batch.size()];
  const int64_t columns = shape.back();
  const int64_t depth = inputs[0].dim(inputs[0].rank() - (op.transposeA ? 2 : 1));
  const auto matrixOf = [&](const Tensor& operand) {
    return Cursor(batch, broadcastStrides({operand.shape().begin(), operand.shape().end() - 2}, batch));
  };
  Cursor left = matrixOf(inputs[0]);
  Cursor right = matrixOf(inputs[1]);
  const Wide a(inputs[0]);
  const Wide b(inputs[1]);
  Tensor sums(DType::Float64, shape);
  auto* out = sums.data<double>();
  for (const double* end = out + sums.size(); out != end; left.advance(), right.advance()) {
    const double* matrixA = a.at + left.offset() * rows * depth;
    const double* matrixB = b.at + right.offset() * depth * columns;
    for (int64_t row = 0; row < rows; ++row, out += columns) {
      for (int64_t k = 0; k < depth; ++k) {
        const double value = matrixA[op.transposeA ? k * rows + row : row * depth + k];
        for (int64_t column = 0; column < columns; ++column) {
          out[column] += value * matrixB[op.transposeB ? column * depth + k : k * columns + column];
        }
      }
    }
  }
  store(sums, outputs[0]);
}

void resize(const ops::Resize& op, Inputs inputs, Outputs outputs) {
  const Tensor source = inputs[0].converted(outputs[0].dtype());
  const int64_t channels = source.dim(3);
  const std::vector<ops::ResizeTap> rows = op.taps(source.dim(1), outputs[0].dim(1));
  const std::vector<ops::ResizeTap> columns = op.taps(source.dim(2), outputs[0].dim(2));
  int64_t target = 0;
  for (int64_t image = 0; image < source.dim(0); ++image) {
    const auto at = [&](int64_t y, int64_t x) { return ((image * source.dim(1) + y) * source.dim(2) + x) * channels; };
    for (const ops::ResizeTap& y : rows) {
      for (const ops::ResizeTap& x : columns) {
        copyElements(source, at(y.low, x.low), outputs[0], target, channels);
        for (int64_t c = 0; c < channels && op.mode == ops::ResizeMode::Bilinear; ++c) {
          const float* in = source.data<float>() + c;
          const float top = in[at(y.low, x.low)] + (in[at(y.low, x.high)] - in[at(y.low, x.low)]) * x.fraction;
          const float bottom = in[at(y.high, x.low)] + (in[at(y.high, x.high)] - in[at(y.high, x.low)]) * x.fraction;
          outputs[0].data<float>()[target + c] = top + (bottom - top) * y.fraction;
        }
        target += channels;
      }
    }
  }
}

}  // namespace

void addConvolution(KernelTable& table) {
  table.add(convolve);
  table.add(convolveDepthwise);
  table.add(convolveTransposed);
  table.add(pool);
  table.add(multiplyMatrices);
  table.add(resize);
}

}  // namespace opscope::reference
