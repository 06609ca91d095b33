#pragma once

#include "core/backends/simd/kernels/gemm.hpp"
#include "core/backends/simd/layer.hpp"

namespace opscope::simd {

/// The right operand of a matrix product and its epilogue, laid out as panels in the order that the kernel reads.
class PackedMatrix {
 public:
  /// `channels` says which of the epilogue's channels the columns are. The weights are zero until `pack`.
  PackedMatrix(InstructionSet set, int64_t depth, Range channels, const Epilogue& epilogue);

  /// Weight (k, column) is weights[k * depthStride + column * columnStride], where one of the two is 1. Allocates
  /// nothing.
  void pack(const float* weights, int64_t depthStride, int64_t columnStride);

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }
  int64_t panelCount() const { return std::ssize(panels_); }
  Range panelColumns(int64_t panel) const { return panels_[panel]; }
  Upcoming panelData(int64_t panel) const {
    return {packed_ + panelOffset(panel), static_cast<size_t>(panelWidth(panel) * (depth_ + 1))};
  }

  /// `out` starts at the panel's first column, and `residual` at the matrix's. Leaves the curve to the caller.
  /// `next` is fetched into the cache during the last panel.
  void multiplyPanel(int64_t panel, const LeftRows& left, const Destination& out, const Residual& residual = {},
                     Upcoming next = {}) const;
  /// The whole product into plain rows, on this thread.
  void multiply(const LeftRows& left, const Destination& out, const Residual& residual = {}, Upcoming next = {}) const;
  void multiply(Workers& workers, const LeftRows& left, const Destination& out, const Residual& residual = {}) const;

 private:
  void multiplyPart(Range rows, Range panels, const LeftRows& left, const Destination& out, const Residual& residual,
                    Upcoming next) const;
  int64_t panelOffset(int64_t panel) const { return panels_[panel].begin * (depth_ + 1); }
  int64_t panelWidth(int64_t panel) const { return roundUp(panels_[panel].size(), kernels_->lanes); }

  const GemmKernels* kernels_;
  int64_t depth_;
  int64_t columns_;
  std::vector<Range> panels_;
  Tensor storage_;
  float* packed_;
  PackedRectifier rectifier_;
  Curve curve_;
};

/// Some output channels of a convolution, with the rows of its weights from `depths` only.
PackedMatrix packLayer(InstructionSet set, const Layer& layer, Range depths, Range channels);

/// The same residual from a later row and column on.
inline Residual shifted(const Residual& residual, int64_t rows, int64_t columns) {
  if (residual.columns <= columns) return {};
  return {residual.data + rows * residual.stride + columns, residual.stride, residual.columns - columns};
}

/// The residual of a step whose epilogue may have one.
inline Residual residualOf(std::span<const Tensor> inputs, int64_t channels) {
  return channels > 0 ? Residual{inputs.back().data<float>(), channels, channels} : Residual{};
}

/// Applies a curve in place to a rectangle.
void applyCurve(const Curve& curve, float* data, int64_t rows, int64_t columns, int64_t stride);

}  // namespace opscope::simd
