#pragma once

#include "core/backends/simd/layer.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// A depthwise convolution with the convolutions around it. The wide maps between them never leave the cache.
struct BlockLayers {
  std::optional<Layer> expand;  ///< of one group; with it, the depthwise multiplier is 1
  Layer depthwise;
  std::optional<Layer> project;  ///< pointwise; the only one that may have a residual

  /// Large maps are cut into bands of rows. Small ones, where the bands' overlap and the weights would cost more
  /// than the pixels, are cut into slabs of channels. A projection is then a sum over the slabs, so it can have no
  /// activation.
  bool runsInSlabs() const;
};

Kernel makeBlockKernel(const BlockLayers& layers, InstructionSet set, int threads);

}  // namespace opscope::simd
