#include "core/program/ops/windows.hpp"

#include <cmath>
#include <limits>

#include "core/backends/reference/elements.hpp"

namespace opscope::reference {
namespace {

using Axes = std::array<ops::AxisGeometry, 3>;

/// A picture is a volume of depth 1.
Axes flatAxes(const ops::Window& window, const Shape& x, int64_t height, int64_t width) {
  return {ops::AxisGeometry{.input = 1, .output = 1}, ops::resolveAxis(window.padding, window.y, x[1], height),
          ops::resolveAxis(window.padding, window.x, x[2], width)};
}

/// Calls visit(output cell, input cell, tap) for each tap that falls inside the input. Cells count across the batch.
template <typename Visit>
void forEachTap(const Axes& axes, const Tensor& slid, const Visit& visit) {
  if (slid.size() == 0) return;
  const Shape kernel{axes[0].kernel, axes[1].kernel, axes[2].kernel};
  const int64_t taps = elementCount(kernel);
  const int64_t cells = slid.size() / slid.shape().back();
  Cursor place({slid.dim(0), axes[0].output, axes[1].output, axes[2].output}, Shape(4));
  Cursor within(kernel, Shape(3));
  for (int64_t cell = 0; cell < cells; ++cell, place.advance()) {
    for (int64_t tap = 0; tap < taps; ++tap, within.advance()) {
      int64_t source = place.index()[0];
      for (size_t i = 0; i < axes.size() && source >= 0; ++i) {
        const int64_t index =
            place.index()[i + 1] * axes[i].stride + within.index()[i] * axes[i].dilation - axes[i].padBefore;
        source = index >= 0 && index < axes[i].input ? source * axes[i].input + index : -1;
      }
      if (source >= 0) visit(cell, source, tap);
    }
  }
}

Tensor filled(const Shape& shape, double value) {
  Tensor tensor(DType::Float64, shape);
  std::ranges::fill(tensor.values<double>(), value);
  return tensor;
}

/// Calls visit(place in `dense`, place in `slid`, weight) for each product of the convolution from one to the other.
template <typename Visit>
void forEachProduct(const ops::Window3D& window, const Tensor& dense, const Tensor& slid, const Tensor& filter,
                    const Visit& visit) {
  const Wide weights(filter);
  const int64_t ins = filter.dim(3);
  const int64_t outs = filter.dim(4);
  forEachTap(window.resolve(dense.shape(), filter.shape()), slid, [&](int64_t cell, int64_t source, int64_t tap) {
    for (int64_t i = 0; i < ins; ++i) {
      for (int64_t o = 0; o < outs; ++o)
        visit(source * ins + i, cell * outs + o, weights.at[(tap * ins + i) * outs + o]);
    }
  });
}

void convolve(const ops::Conv3D& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  Tensor sums(DType::Float64, outputs[0].shape());
  auto* out = sums.data<double>();
  forEachProduct(op.window, inputs[0], sums, inputs[1],
                 [&](int64_t from, int64_t to, double weight) { out[to] += x.at[from] * weight; });
  store(sums, outputs[0]);
}

void convolveTransposed(const ops::TransposedConv3D& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  Tensor sums(DType::Float64, outputs[0].shape());
  auto* out = sums.data<double>();
  forEachProduct(op.window, sums, inputs[0], inputs[1],
                 [&](int64_t to, int64_t from, double weight) { out[to] += x.at[from] * weight; });
  store(sums, outputs[0]);
}

void pool(const ops::Pool3D& op, Inputs inputs, Outputs outputs) {
  const bool isMax = op.kind == ops::PoolKind::Max;
  const Wide x(inputs[0]);
  const int64_t channels = inputs[0].dim(4);
  Tensor pooled = filled(outputs[0].shape(), isMax ? -HUGE_VAL : 0);
  auto* out = pooled.data<double>();
  std::vector<double> counts(pooled.size() / std::max<int64_t>(channels, 1));
  forEachTap(op.window.resolve(inputs[0].shape(), op.kernel), pooled,
             [&](int64_t cell, int64_t source, int64_t /*tap*/) {
               ++counts[cell];
               for (int64_t c = 0; c < channels; ++c) {
                 double& result = out[cell * channels + c];
                 const double value = x.at[source * channels + c];
                 result = isMax ? std::max(result, value) : result + (value - result) / counts[cell];
               }
             });
  store(pooled, outputs[0]);
}

void findMaxima(const ops::MaxPoolPlaces& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  const Shape& shape = inputs[0].shape();
  const std::span<int64_t> places = outputs[0].values<int64_t>();
  std::ranges::fill(places, -1);
  const Axes axes = flatAxes(op.pool.window, shape, op.pool.kernelHeight, op.pool.kernelWidth);
  forEachTap(axes, outputs[0], [&](int64_t cell, int64_t source, int64_t /*tap*/) {
    for (int64_t c = 0; c < shape[3]; ++c) {
      int64_t& best = places[cell * shape[3] + c];
      if (best < 0 || x.at[source * shape[3] + c] > x.at[best]) best = source * shape[3] + c;
    }
  });
  if (op.includeBatch) return;
  for (int64_t& place : places) place %= std::max<int64_t>(productOf(shape, 1, 4), 1);
}

void dilate(const ops::Dilation2D& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  const Wide filter(inputs[1]);
  const int64_t channels = inputs[0].dim(3);
  Tensor largest = filled(outputs[0].shape(), std::numeric_limits<float>::lowest());
  auto* out = largest.data<double>();
  const Axes axes = flatAxes(op.window, inputs[0].shape(), inputs[1].dim(0), inputs[1].dim(1));
  forEachTap(axes, largest, [&](int64_t cell, int64_t source, int64_t tap) {
    for (int64_t c = 0; c < channels; ++c) {
      double& result = out[cell * channels + c];
      result = std::max(result, x.at[source * channels + c] + filter.at[tap * channels + c]);
    }
  });
  store(largest, outputs[0]);
}

void cutPatches(const ops::ImagePatches& op, Inputs inputs, Outputs outputs) {
  clear(outputs[0]);
  const int64_t channels = inputs[0].dim(3);
  const Axes axes = flatAxes(op.window, inputs[0].shape(), op.kernelHeight, op.kernelWidth);
  forEachTap(axes, outputs[0], [&](int64_t cell, int64_t source, int64_t tap) {
    copyElements(inputs[0], source * channels, outputs[0], cell * outputs[0].dim(3) + tap * channels, channels);
  });
}

void normalize(const ops::LocalResponseNorm& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  const int64_t channels = inputs[0].shape().back();
  Tensor result(DType::Float64, outputs[0].shape());
  auto* out = result.data<double>();
  for (int64_t i = 0; i < result.size(); ++i) {
    const int64_t last = i + std::min(op.radius, channels - 1 - i % channels);
    double squares = 0;
    for (int64_t j = i - std::min(op.radius, i % channels); j <= last; ++j) squares += x.at[j] * x.at[j];
    out[i] = x.at[i] * std::pow(op.bias + op.alpha * squares, -op.beta);
  }
  store(result, outputs[0]);
}

/// The input indices that one output index reads, with their weights. Indices may lie outside the input.
using Taps = std::vector<std::pair<int64_t, double>>;

double cubic(double distance, double sharpness) {
  if (distance <= 1) return ((sharpness + 2) * distance - (sharpness + 3)) * distance * distance + 1;
  return sharpness * (((distance - 5) * distance + 8) * distance - 4);
}

Taps bicubicTaps(float index, float scale, int64_t size, bool halfPixelCenters) {
  constexpr double kPhases = 1024;  // TensorFlow looks its weights up in a table of this many
  const float position = halfPixelCenters ? (index + 0.5F) * scale - 0.5F : index * scale;
  const double phase = std::nearbyint((position - std::floor(position)) * kPhases) / kPhases;
  Taps taps;
  for (int offset = -1; offset <= 2; ++offset) {
    const int64_t source = static_cast<int64_t>(std::floor(position)) + offset;
    if (halfPixelCenters && (source < 0 || source >= size)) continue;
    taps.emplace_back(source, cubic(std::abs(offset - phase), halfPixelCenters ? -0.5 : -0.75));
  }
  return taps;
}

Taps areaTaps(double index, double scale) {
  const double from = index * scale;
  const double to = from + scale;
  if (scale == 0) return {{0, 1}};
  Taps taps;
  for (auto source = static_cast<int64_t>(from); static_cast<double>(source) < to; ++source) {
    const auto edge = static_cast<double>(source);
    taps.emplace_back(source, std::min(to, edge + 1) - std::max(from, edge));
  }
  return taps;
}

Tensor resampledAlong(const ops::Resample& op, const Tensor& input, size_t axis, int64_t size) {
  Shape shape = input.shape();
  shape[axis] = size;
  Tensor result(DType::Float64, shape);
  const Lines from(input.shape(), axis);
  const Lines to(shape, axis);
  const auto* in = input.data<double>();
  auto* out = result.data<double>();
  const int64_t corner = op.alignCorners && size > 1 ? 1 : 0;
  const float scale = static_cast<float>(from.length - corner) / static_cast<float>(size - corner);
  for (int64_t i = 0; i < size; ++i) {
    const auto index = static_cast<float>(i);
    const Taps taps = op.mode == ops::ResampleMode::Area ? areaTaps(index, scale)
                                                         : bicubicTaps(index, scale, from.length, op.halfPixelCenters);
    double total = 0;
    for (const auto& tap : taps) total += tap.second;
    for (const auto& [source, weight] : taps) {
      const int64_t inside = std::clamp<int64_t>(source, 0, from.length - 1);
      for (int64_t line = 0; line < to.count; ++line) out[to.at(line, i)] += in[from.at(line, inside)] * weight / total;
    }
  }
  return result;
}

void resample(const ops::Resample& op, Inputs inputs, Outputs outputs) {
  const Tensor rows = resampledAlong(op, inputs[0].converted(DType::Float64), 1, outputs[0].dim(1));
  store(resampledAlong(op, rows, 2, outputs[0].dim(2)), outputs[0]);
}

}  // namespace

void addWindows(KernelTable& table) {
  table.add(convolve);
  table.add(convolveTransposed);
  table.add(pool);
  table.add(findMaxima);
  table.add(dilate);
  table.add(cutPatches);
  table.add(normalize);
  table.add(resample);
}

}  // namespace opscope::reference
