#pragma once

#include "core/backends/simd/kernels/elementwise.hpp"
#include "core/backends/simd/kernels/rectifier.hpp"
#include "core/backends/simd/parallel.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/tensor/fact.hpp"

namespace opscope::simd {

/// What follows the sums of a convolution or a matrix product, in this order. Each constant holds one value, or one
/// for each channel.
struct Epilogue {
  std::vector<Constant> biases;
  int64_t residualChannels = 0;  ///< of the step's last input
  Rectifier rectifier;           ///< without its slopes
  Constant slopes;
  Curve curve;

  /// The sum of the biases.
  std::vector<float> bias(Range channels) const;
};

/// An epilogue's rectifier with its own copy of the slopes of some channels.
class PackedRectifier {
 public:
  PackedRectifier(const Epilogue& epilogue, Range channels, int64_t lanes);

  /// For the channels from the `first` of those onward.
  Rectifier from(int64_t first) const {
    Rectifier result = rectifier_;
    if (!slopes_.empty()) result.slopes = &slopes_[first];
    return result;
  }

 private:
  Rectifier rectifier_;
  std::vector<float> slopes_;
};

/// A convolution with constant weights, and all that is fused onto its end.
struct Layer {
  ops::WindowGeometry geometry;
  Constant weights;
  int64_t groups = 1;
  Epilogue epilogue;

  /// True where the convolution is a plain matrix product over the pixels.
  bool isPointwise() const;
};

/// The elements of a constant with one value, or one for each channel.
std::vector<float> perChannel(const Tensor& constant, Range channels);
/// True for a float constant that has one value or one for each channel of `shape`, and does not enlarge it.
bool isPerChannel(const Fact& fact, const Shape& shape);
bool isBinary(const Op& op, ops::BinaryKind kind);

/// Zero-filled and aligned for any vector.
Tensor alignedFloats(int64_t count);

}  // namespace opscope::simd
