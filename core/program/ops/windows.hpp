#pragma once

#include "core/program/ops/convolution.hpp"

// The rarer ops that slide a window. Pictures are NHWC, and volumes NDHWC.
namespace opscope::ops {

struct Window3D {
  Padding padding = Padding::Valid;
  std::array<WindowAxis, 3> axes;  ///< depth, height, width

  /// `kernel` starts with the window's three sizes.
  std::array<AxisGeometry, 3> resolve(const Shape& input, const Shape& kernel) const;
};

/// (x, weights [D, H, W, in, out])
struct Conv3D final : Operation {
  explicit Conv3D(const Window3D& movement) : window(movement) {}
  std::string_view name() const override { return "Conv3D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;

  Window3D window;
};

/// (x, weights [D, H, W, out, in], output shape [5]): the gradient of a Conv3D by its input.
struct TransposedConv3D final : Operation {
  explicit TransposedConv3D(const Window3D& movement) : window(movement) {}
  std::string_view name() const override { return "TransposedConv3D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  Window3D window;
};

/// (x). Padding never counts toward a maximum or an average.
struct Pool3D final : Operation {
  Pool3D(PoolKind function, Shape size, const Window3D& movement)
      : kind(function), kernel(std::move(size)), window(movement) {}
  std::string_view name() const override { return kind == PoolKind::Max ? "MaxPool3D" : "AveragePool3D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  PoolKind kind;
  Shape kernel;
  Window3D window;
};

/// (x) to the flat place in x, as int64, of each maximum that `pool` finds.
struct MaxPoolPlaces final : Operation {
  MaxPoolPlaces(Pool2D maxPool, bool countsAcrossBatch) : pool(std::move(maxPool)), includeBatch(countsAcrossBatch) {}
  std::string_view name() const override { return "MaxPoolPlaces"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  Pool2D pool;
  bool includeBatch;
};

/// (x, filter [H, W, channels]): the largest of x plus the filter in each window.
struct Dilation2D final : Operation {
  explicit Dilation2D(const Window& movement) : window(movement) {}
  std::string_view name() const override { return "Dilation2D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  Window window;
};

/// (x) to [batch, rows, columns, height * width * channels], padded with zeros.
struct ImagePatches final : Operation {
  ImagePatches(int64_t height, int64_t width, const Window& movement)
      : kernelHeight(height), kernelWidth(width), window(movement) {}
  std::string_view name() const override { return "ImagePatches"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t kernelHeight;
  int64_t kernelWidth;
  Window window;
};

/// (x) to x / (bias + alpha * the sum of squares within `radius` along the last axis) ^ beta.
struct LocalResponseNorm final : Operation {
  LocalResponseNorm(int64_t reach, double offset, double scale, double exponent)
      : radius(reach), bias(offset), alpha(scale), beta(exponent) {}
  std::string_view name() const override { return "LocalResponseNorm"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t radius;
  double bias;
  double alpha;
  double beta;
};

enum class ResampleMode : uint8_t { Bicubic, Area };

/// (x, size [2]) to float32, by TensorFlow's rules.
struct Resample final : Operation {
  Resample(ResampleMode method, bool alignsCorners, bool usesHalfPixelCenters)
      : mode(method), alignCorners(alignsCorners), halfPixelCenters(usesHalfPixelCenters) {}
  std::string_view name() const override { return mode == ResampleMode::Area ? "ResizeArea" : "ResizeBicubic"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  ResampleMode mode;
  bool alignCorners;
  bool halfPixelCenters;
};

}  // namespace opscope::ops
