#include "core/backends/simd/patches.hpp"

namespace opscope::simd {

Patches::Patches(const Layer& layer)
    : geometry_(layer.geometry), channels_(geometry_.inChannels / layer.groups), method_(methodFor(layer)) {}

Patches::Method Patches::methodFor(const Layer& layer) {
  constexpr int64_t kWidthThatFillsTiles = 24;
  if (layer.isPointwise()) return Method::InPlace;
  const ops::AxisGeometry& x = layer.geometry.x;
  const bool linesAreRuns = layer.groups == 1 && x.dilation == 1;
  return linesAreRuns && x.output >= kWidthThatFillsTiles ? Method::PaddedRows : Method::Unfolded;
}

int64_t Patches::scratchFloats(int64_t rows) const {
  if (method_ == Method::InPlace) return 0;
  if (method_ == Method::Unfolded) return elementCount({rows, geometry_.x.output, depth()});
  return elementCount({extentOf(geometry_.y, rows), paddedLength(geometry_.x), channels_});
}

Patches::Lines Patches::gather(const float* picture, Range rows, int64_t group, float* scratch) const {
  const int64_t width = geometry_.x.output;
  if (method_ == Method::InPlace) return {{picture + rows.begin * width * channels_, rows.size() * width, channels_}};
  if (method_ == Method::PaddedRows) return padRows(picture, rows, scratch);
  float* out = scratch;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int64_t column = 0; column < width; ++column, out += depth()) {
      unfoldWindow(picture + group * channels_, row, column, out);
    }
  }
  return {{scratch, rows.size() * width, depth()}};
}

Patches::Lines Patches::padRows(const float* picture, Range rows, float* scratch) const {
  const ops::AxisGeometry& x = geometry_.x;
  const ops::AxisGeometry& y = geometry_.y;
  const int64_t line = paddedLength(x) * channels_;
  for (int64_t i = 0; i < extentOf(y, rows.size()); ++i) {
    const int64_t source = rows.begin * y.stride - y.padBefore + i;
    float* out = scratch + i * line;
    if (source >= 0 && source < y.input) {
      out = std::fill_n(out, x.padBefore * channels_, 0.0F);
      out = std::copy_n(picture + source * x.input * channels_, x.input * channels_, out);
    }
    std::fill(out, scratch + (i + 1) * line, 0.0F);
  }
  return {{scratch, x.output, x.stride * channels_, y.kernel, y.dilation * line}, rows.size(), y.stride * line};
}

void Patches::unfoldWindow(const float* picture, int64_t row, int64_t column, float* out) const {
  const ops::AxisGeometry& x = geometry_.x;
  const ops::AxisGeometry& y = geometry_.y;
  for (int64_t line = 0; line < y.kernel; ++line) {
    const int64_t sourceRow = row * y.stride + line * y.dilation - y.padBefore;
    for (int64_t tap = 0; tap < x.kernel; ++tap, out += channels_) {
      const int64_t sourceColumn = column * x.stride + tap * x.dilation - x.padBefore;
      if (sourceRow >= 0 && sourceRow < y.input && sourceColumn >= 0 && sourceColumn < x.input) {
        std::copy_n(picture + (sourceRow * x.input + sourceColumn) * geometry_.inChannels, channels_, out);
      } else {
        std::fill_n(out, channels_, 0.0F);
      }
    }
  }
}

}  // namespace opscope::simd
