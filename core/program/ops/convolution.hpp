#pragma once

#include <array>

#include "core/program/program.hpp"

// Pictures are NHWC throughout.
namespace opscope::ops {

enum class Padding : uint8_t { Valid, Same, Explicit };

/// How a window moves along one axis.
struct WindowAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;  ///< with Padding::Explicit
  int64_t padAfter = 0;
};

/// Tap k of output o reads input o * stride + k * dilation - padBefore.
struct AxisGeometry {
  int64_t input = 0;
  int64_t output = 0;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
};

/// Throws where the stride, the kernel or the padding is out of range.
AxisGeometry resolveAxis(Padding padding, const WindowAxis& axis, int64_t input, int64_t kernel);

/// Everything that a kernel needs to slide a window, with the padding worked out.
struct WindowGeometry {
  int64_t batch = 0;
  int64_t inChannels = 0;
  int64_t outChannels = 0;
  AxisGeometry y;
  AxisGeometry x;
};

struct Window {
  Padding padding = Padding::Valid;
  WindowAxis y;
  WindowAxis x;
};

/// (x, weights [H, W, in / groups, out], optional bias [out]). The number of groups follows from the shapes.
struct Conv2D final : Operation {
  explicit Conv2D(Window movement) : window(movement) {}
  std::string_view name() const override { return "Conv2D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;
  WindowGeometry geometry(const Shape& input, const Shape& weights) const;

  Window window;
};

/// (x, weights [H, W, in, multiplier], optional bias [in * multiplier])
struct DepthwiseConv2D final : Operation {
  explicit DepthwiseConv2D(Window movement) : window(movement) {}
  std::string_view name() const override { return "DepthwiseConv2D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;
  WindowGeometry geometry(const Shape& input, const Shape& weights) const;

  Window window;
};

/// (x, weights [H, W, out, in], output shape [4]): the gradient of a convolution by its input.
struct TransposedConv2D final : Operation {
  explicit TransposedConv2D(Window movement) : window(movement) {}
  std::string_view name() const override { return "TransposedConv2D"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;
  /// The geometry of the forward convolution: its "input" is this op's output, and its "output" is x.
  WindowGeometry forwardGeometry(const Shape& output, const Shape& weights) const;

  Window window;
};

enum class PoolKind : uint8_t { Max, Average };

/// (x). Padding never counts toward a maximum or an average.
struct Pool2D final : Operation {
  Pool2D(PoolKind function, int64_t height, int64_t width, Window movement)
      : kind(function), kernelHeight(height), kernelWidth(width), window(movement) {}
  std::string_view name() const override { return kind == PoolKind::Max ? "MaxPool" : "AveragePool"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  WindowGeometry geometry(const Shape& input) const;

  PoolKind kind;
  int64_t kernelHeight;
  int64_t kernelWidth;
  Window window;
};

/// (a [..., M, K], b [..., K, N]); the leading axes broadcast. A bias is a Binary Add that follows.
struct MatMul final : Operation {
  explicit MatMul(bool aIsTransposed = false, bool bIsTransposed = false)
      : transposeA(aIsTransposed), transposeB(bIsTransposed) {}
  std::string_view name() const override { return "MatMul"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;

  bool transposeA;
  bool transposeB;
};

}  // namespace opscope::ops
