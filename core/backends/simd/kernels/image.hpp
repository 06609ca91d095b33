#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/backends/simd/instruction_set.hpp"
#include "core/backends/simd/parallel.hpp"

namespace opscope::simd {

/// (x, y) to (m0 x + m1 y + m2, m3 x + m4 y + m5).
using Affine = std::array<double, 6>;

/// Bilinear samples of an RGB picture, as floats: sample * scale + shift.
struct Warp {
  const void* pixels = nullptr;  ///< at least two pixels, and fewer than 2^29
  bool isBytes = false;          ///< or else floats
  int32_t width = 0;
  int32_t height = 0;
  Affine map{};                        ///< from the output to the picture
  std::array<float, 2> perspective{};  ///< t6 and t7 of a Transform
  bool blendsEdge = false;             ///< the pixels around the picture are the fill, rather than its edge repeated
  /// The output beyond these is the fill.
  Range insideColumns{0, INT32_MAX};
  Range insideRows{0, INT32_MAX};
  float fill = 0;
  /// The picture is seen through this map, each pixel showing the nearest to it, or `turnFill` outside.
  std::optional<Affine> turn;
  std::array<float, 3> turnFill{};
  bool turnsOnly = false;  ///< no samples: the output is the turned picture
  float scale = 1;
  float shift = 0;
  float* output = nullptr;
  int64_t outputWidth = 0;
};

/// Boxes as five runs of `count` floats, `stride` apart: the low corner's two numbers, the high corner's, the area.
struct BoxColumns {
  const float* data;
  int64_t count;
  int64_t stride;
};

struct ImageKernels {
  void (*warp)(const Warp& warp, Range rows);
  /// The intersection over union of each box with one of them.
  void (*overlaps)(BoxColumns boxes, int64_t chosen, float* out);
};

const ImageKernels& imageKernels(InstructionSet set);

}  // namespace opscope::simd
