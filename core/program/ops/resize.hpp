#pragma once

#include "core/program/program.hpp"

namespace opscope::ops {

enum class ResizeMode : uint8_t { Bilinear, Nearest };

/// Where one output row or column reads: low * (1 - fraction) + high * fraction. Nearest reads `low` alone.
struct ResizeTap {
  int32_t low = 0;
  int32_t high = 0;
  float fraction = 0;
};

/// (x NHWC, size [2]). Bilinear gives float32 whatever the input's type.
struct Resize final : Operation {
  Resize(ResizeMode method, bool alignsCorners, bool usesHalfPixelCenters)
      : mode(method), alignCorners(alignsCorners), halfPixelCenters(usesHalfPixelCenters) {}
  std::string_view name() const override { return mode == ResizeMode::Bilinear ? "ResizeBilinear" : "ResizeNearest"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  /// One tap for each output index along an axis, by TensorFlow's rules.
  std::vector<ResizeTap> taps(int64_t inputSize, int64_t outputSize) const;

  ResizeMode mode;
  bool alignCorners;
  bool halfPixelCenters;
};

}  // namespace opscope::ops
