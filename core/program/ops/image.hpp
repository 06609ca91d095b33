#pragma once

#include <array>

#include "core/program/program.hpp"

// The ops that libraries run around vision models, with TF.js's meanings. Images are NHWC, and whole coordinates are
// the centres of pixels. "Nearest" rounds halves up.
namespace opscope::ops {

enum class Sampling : uint8_t { Bilinear, Nearest };
enum class Border : uint8_t { Constant, Nearest, Reflect, Wrap };

/// (float images, transforms [1 or batch, 8], size [2]). Output pixel (x, y) reads
/// ((t0 x + t1 y + t2) / k, (t3 x + t4 y + t5) / k), where k = t6 x + t7 y + 1.
struct Transform final : Operation {
  Transform(Sampling method, Border outside, float fillValue) : sampling(method), border(outside), fill(fillValue) {}
  std::string_view name() const override { return "Transform"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  Sampling sampling;
  Border border;
  float fill;
};

/// (float images, radians, centre [x, y] in fractions of the size). Each output pixel reads the nearest pixel to its
/// own place turned about the centre.
struct RotateWithOffset final : Operation {
  explicit RotateWithOffset(std::array<float, 3> colour) : fill(colour) {}
  std::string_view name() const override { return "RotateWithOffset"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  /// The turn as t0 to t5 of a Transform.
  static std::array<double, 6> matrix(const Shape& images, const Tensor& radians, const Tensor& centre);
  /// Channels beyond the third get the first's value.
  float fillOf(int64_t channel) const { return fill[channel < 3 ? channel : 0]; }

  std::array<float, 3> fill;
};

/// Where a crop's rows or columns read: start + index * step.
struct CropAxis {
  double start = 0;
  double step = 0;

  double at(int64_t index) const { return start + static_cast<double>(index) * step; }
  bool isInside(int64_t index, int64_t imageSize) const {
    return at(index) >= 0 && at(index) <= static_cast<double>(imageSize - 1);
  }
};

/// (images, boxes [n, 4] of y1 x1 y2 x2 in fractions, image of each box [n], size [2]) to float32 [n, size, channels].
/// A box whose image does not exist gives zeros.
struct CropAndResize final : Operation {
  CropAndResize(Sampling method, float outside) : sampling(method), fill(outside) {}
  std::string_view name() const override { return "CropAndResize"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  static CropAxis axis(double from, double to, int64_t imageSize, int64_t cropSize);

  Sampling sampling;
  float fill;
};

/// (images of any numeric type)
struct FlipLeftRight final : Operation {
  std::string_view name() const override { return "FlipLeftRight"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (boxes [n, 4] of opposite corners, scores [n], most, overlap threshold, score threshold, soft sigma) to
/// (indices, their scores, count). The best box above the score threshold is taken, and drops those that it overlaps
/// by at least the threshold. With sigma above 0 it also lowers the scores of those that it overlaps by less.
struct NonMaxSuppression final : Operation {
  explicit NonMaxSuppression(bool padsWithZeros) : padded(padsWithZeros) {}
  std::string_view name() const override { return "NonMaxSuppression"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool padded;  ///< the first two outputs have `most` elements, rather than `count`
};

/// MediaPipe's. (rows [n, 4 or more] that start with a box, scores [n], most, overlap threshold, score threshold) to
/// (rows [most, ...], scores [most], count), padded with zeros. The best row at or above the score threshold and those
/// that it overlaps by more than the threshold become their mean, weighted by score, with the best score.
struct WeightedNonMaxSuppression final : Operation {
  std::string_view name() const override { return "WeightedNonMaxSuppression"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// Intersection over union of two boxes given by opposite corners; 0 where either is empty.
float boxOverlap(const float* a, const float* b);

}  // namespace opscope::ops
