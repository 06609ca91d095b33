#include "core/backends/simd/packed_matrix.hpp"

namespace opscope::simd {
namespace {

/// Panels of nearly equal width, so that none is left a single vector wide.
std::vector<Range> splitIntoPanels(int64_t columns, const GemmKernels& kernels) {
  const Range vectors{0, divideUp(columns, kernels.lanes)};
  const int64_t count = std::max(divideUp(vectors.size(), kernels.mostVectors), vectors.size() / kernels.bestVectors);
  std::vector<Range> panels;
  panels.reserve(count);
  for (int64_t i = 0; i < count; ++i) panels.push_back(vectors.part(i, count).scaled(kernels.lanes, columns));
  return panels;
}

/// to[k * width + i] = from[i * stride + k]. A few rows are read at a time, since many a stride apart would evict each
/// other from the cache.
void transposeInto(float* to, int64_t width, const float* from, int64_t stride, int64_t depth, int64_t columns) {
  constexpr int64_t kAtOnce = 8;
  int64_t first = 0;
  for (; first + kAtOnce <= columns; first += kAtOnce) {
    for (int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 8
      for (int64_t i = first; i < first + kAtOnce; ++i) to[k * width + i] = from[i * stride + k];
    }
  }
  for (; first < columns; ++first) {
    for (int64_t k = 0; k < depth; ++k) to[k * width + first] = from[first * stride + k];
  }
}

}  // namespace

PackedMatrix::PackedMatrix(InstructionSet set, int64_t depth, Range channels, const Epilogue& epilogue)
    : kernels_(&gemmKernels(set)),
      depth_(depth),
      columns_(channels.size()),
      panels_(splitIntoPanels(columns_, *kernels_)),
      storage_(alignedFloats((depth + 1) * roundUp(columns_, kernels_->lanes))),
      packed_(storage_.data<float>()),
      rectifier_(epilogue, channels, kernels_->lanes),
      curve_(epilogue.curve) {
  const std::vector<float> bias = epilogue.bias(channels);
  for (int64_t panel = 0; panel < panelCount(); ++panel) {
    std::copy_n(&bias[panels_[panel].begin], panels_[panel].size(), packed_ + panelOffset(panel));
  }
}

void PackedMatrix::pack(const float* weights, int64_t depthStride, int64_t columnStride) {
  for (int64_t panel = 0; panel < panelCount(); ++panel) {
    const Range columns = panels_[panel];
    const int64_t width = panelWidth(panel);
    const float* from = weights + columns.begin * columnStride;
    float* to = packed_ + panelOffset(panel) + width;
    if (columnStride != 1) {
      transposeInto(to, width, from, columnStride, depth_, columns.size());
      continue;
    }
    for (int64_t k = 0; k < depth_; ++k) std::copy_n(from + k * depthStride, columns.size(), to + k * width);
  }
}

void PackedMatrix::multiplyPanel(int64_t panel, const LeftRows& left, const Destination& out, const Residual& residual,
                                 Upcoming next) const {
  const Range columns = panels_[panel];
  const PanelProduct product{left,
                             left.runs == 1 ? depth_ : depth_ / left.runs,
                             packed_ + panelOffset(panel),
                             columns.size(),
                             out,
                             shifted(residual, 0, columns.begin),
                             rectifier_.from(columns.begin),
                             panel + 1 < panelCount() ? panelData(panel + 1) : next};
  kernels_->multiply(product);
}

void PackedMatrix::multiplyPart(Range rows, Range panels, const LeftRows& left, const Destination& out,
                                const Residual& residual, Upcoming next) const {
  // Every panel reads the same rows again, so they are taken in chunks that stay in the second cache level.
  constexpr int64_t kChunkFloats = 32768;
  constexpr int64_t kWholeTiles = 24;
  const int64_t chunk = roundUp(kChunkFloats / std::max(depth_, columns_) + 1, 2 * kWholeTiles);
  for (int64_t row = rows.begin; row < rows.end;) {
    LeftRows part = left;
    part.data += row * left.stride;
    part.count = rows.end - row < chunk + kWholeTiles ? rows.end - row : chunk;
    for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
      float* to = out.data + row * out.stride + panels_[panel].begin;
      multiplyPanel(panel, part, {to, out.stride}, shifted(residual, row, 0), next);
    }
    const Range columns{panels_[panels.begin].begin, panels_[panels.end - 1].end};
    applyCurve(curve_, out.data + row * out.stride + columns.begin, part.count, columns.size(), out.stride);
    row += part.count;
  }
}

void PackedMatrix::multiply(const LeftRows& left, const Destination& out, const Residual& residual,
                            Upcoming next) const {
  multiplyPart({0, left.count}, {0, panelCount()}, left, out, residual, next);
}

void PackedMatrix::multiply(Workers& workers, const LeftRows& left, const Destination& out,
                            const Residual& residual) const {
  // The threads divide the larger operand between them, and each reads all of the smaller.
  if (columns_ > left.count && panelCount() >= workers.count()) {
    shareOut(workers, panelCount(), depth_ * panelWidth(0) * divideUp(left.count, kernels_->lanes),
             [&](Range panels, int) {
               multiplyPart({0, left.count}, panels, left, out, residual, {});
             });
  } else {
    shareOut(workers, left.count, depth_ * divideUp(columns_, kernels_->lanes), [&](Range rows, int) {
      multiplyPart(rows, {0, panelCount()}, left, out, residual, {});
    });
  }
}

PackedMatrix packLayer(InstructionSet set, const Layer& layer, Range depths, Range channels) {
  PackedMatrix matrix(set, depths.size(), channels, layer.epilogue);
  const int64_t stride = layer.geometry.outChannels;
  matrix.pack(layer.weights.tensor().data<float>() + depths.begin * stride + channels.begin, stride, 1);
  return matrix;
}

void applyCurve(const Curve& curve, float* data, int64_t rows, int64_t columns, int64_t stride) {
  if (!curve) return;
  if (columns == stride) return curve(data, data, rows * columns);
  for (int64_t row = 0; row < rows; ++row) curve(data + row * stride, data + row * stride, columns);
}

}  // namespace opscope::simd
