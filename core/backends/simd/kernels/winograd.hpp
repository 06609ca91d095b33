#pragma once

#include <array>

#include "core/backends/simd/instruction_set.hpp"
#include "core/backends/simd/kernels/rectifier.hpp"

namespace opscope::simd {

/// One tile's points: for each, a row of channels that is padded to whole vectors.
struct TilePoints {
  float* data = nullptr;
  int64_t stride = 0;  ///< from point to point
  int64_t channels = 0;
};

/// The outputs of one tile that lie inside the picture.
struct TileOutput {
  float* out = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t width = 0;              ///< of the picture
  const float* biases = nullptr;  ///< padded to whole vectors
  const float* residual = nullptr;
  int64_t residualChannels = 0;
  Rectifier rectifier;
};

/// For tiles of 2 by 2 or 4 by 4 outputs, which have 16 or 36 points.
struct WinogradKernels {
  /// `pixels` has an address for each input of the tile, row by row.
  void (*toPoints)(const float* const* pixels, const TilePoints& points);
  void (*fromPoints)(const TilePoints& points, const TileOutput& output);
};

const WinogradKernels& winogradKernels(InstructionSet set, int64_t tileSide);

/// What each of a line's points takes of a window's three weights.
std::vector<std::array<double, 3>> winogradWeightShares(int64_t tileSide);

}  // namespace opscope::simd
