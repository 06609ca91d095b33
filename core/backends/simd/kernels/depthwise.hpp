#pragma once

#include <span>

#include "core/backends/simd/instruction_set.hpp"
#include "core/backends/simd/kernels/rectifier.hpp"
#include "core/program/ops/convolution.hpp"

namespace opscope::simd {

/// Some output rows of a depthwise convolution, for one vector of channels. The input is a plane: a ring of rows in
/// which a pixel is one vector, with zeros for the padding on the left and the right.
struct PlaneFilter {
  const ops::WindowGeometry* geometry = nullptr;
  const float* plane = nullptr;
  const int64_t* rowOffsets = nullptr;  ///< where each row of the picture lies in the plane
  const float* weights = nullptr;       ///< vectors: the bias, then the taps
  int64_t firstRow = 0;
  int64_t rows = 0;
  float* out = nullptr;
  int64_t outStride = 0;  ///< from pixel to pixel
  int64_t channels = 0;   ///< how many lanes to store, or more
  Rectifier rectifier;
  std::span<const float> upcoming;  ///< fetched into the cache meanwhile, up to one vector for each output
};

struct DepthwiseKernels {
  using Filter = void (*)(const PlaneFilter& job);

  Filter (*filterFor)(const ops::AxisGeometry& x);
  /// Copies up to a vector of channels of each pixel into a row of a plane.
  void (*spread)(const float* pixels, int64_t stride, int64_t count, int64_t channels, float* row);
  /// The same for two whole vectors and two planes, so that a cache line that holds both is fetched once.
  void (*spreadPair)(const float* pixels, int64_t stride, int64_t count, float* row, int64_t planeStride);
};

const DepthwiseKernels& depthwiseKernels(InstructionSet set);

}  // namespace opscope::simd
