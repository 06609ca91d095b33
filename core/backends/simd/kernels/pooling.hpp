#pragma once

#include "core/backends/simd/instruction_set.hpp"

namespace opscope::simd {

/// A rectangle of pixels whose channels lie side by side.
struct PixelBlock {
  const float* data = nullptr;
  int64_t rows = 1;
  int64_t rowStride = 0;
  int64_t columns = 1;
  int64_t columnStride = 0;
  int64_t channels = 1;
};

enum class Fold : uint8_t { Sum, Max, Min };

struct PoolingKernels {
  /// Folds a block that is not empty into one pixel, and scales it.
  using FoldBlock = void (*)(const PixelBlock& block, float scale, float* out);

  FoldBlock (*folderFor)(Fold fold);
  /// out = a + (b - a) * fraction
  void (*blend)(const float* a, const float* b, float fraction, float* out, int64_t count);
};

const PoolingKernels& poolingKernels(InstructionSet set);

}  // namespace opscope::simd
