#pragma once

#include <cstdint>

namespace opscope::simd {

/// The activations that are cheap enough to apply in registers, before a sum is stored.
struct Rectifier {
  enum class Kind : uint8_t { None, Clamp, Prelu, HardSwish };

  Kind kind = Kind::None;
  float low = 0;
  float high = 0;
  const float* slopes = nullptr;  ///< one for each channel, padded to whole vectors
};

}  // namespace opscope::simd
