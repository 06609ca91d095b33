#pragma once

#include <algorithm>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/runtime/float_backend.hpp"

// One handler for each kind of op; eigen_backend.cpp lists them.
namespace opscope::eigen {

Offer offerConv(const OpSite& site, const ops::Conv2D& conv);
Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv);
Offer offerMatMul(const OpSite& site, const ops::MatMul& matMul);

Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& conv);
Offer offerPool(const OpSite& site, const ops::Pool2D& pooling);
Offer offerReduce(const OpSite& site, const ops::Reduce& reduction);
Offer offerSoftmax(const OpSite& site, const ops::Softmax& operation);

Offer offerUnary(const OpSite& site, const ops::Unary& unary);
Offer offerClamp(const OpSite& site, const ops::Clamp& clamp);
Offer offerBinary(const OpSite& site, const ops::Binary& binary);

/// Calls work(begin, end, thread) for parts of [0, count). An item takes about `itemCost` arithmetic operations.
template <typename Work>
void inParts(Workers& workers, int64_t count, int64_t itemCost, const Work& work) {
  constexpr int64_t kCostWorthAThread = 16384;
  const int64_t worthwhile = count / std::max<int64_t>(1, kCostWorthAThread / itemCost);
  const int64_t parts = std::clamp<int64_t>(worthwhile, 1, workers.count());
  if (parts == 1) return work(0, count, 0);
  workers.forEach(static_cast<int>(parts),
                  [&](int part) { work(count * part / parts, count * (part + 1) / parts, part); });
}

/// Finds the elements of an operand that is broadcast to a larger shape.
class Broadcast {
 public:
  Broadcast(const Shape& operand, Shape whole) : sizes_(std::move(whole)), strides_(stridesOf(operand)) {
    for (size_t axis = 0; axis < operand.size(); ++axis) strides_[axis] *= operand[axis] == 1 ? 0 : 1;
    strides_.insert(strides_.begin(), sizes_.size() - operand.size(), 0);
  }

  /// The operand's flat index for a flat index of the whole.
  int64_t operator()(int64_t index) const {
    int64_t offset = 0;
    for (size_t axis = sizes_.size(); axis-- > 0 && index > 0; index /= sizes_[axis])
      offset += index % sizes_[axis] * strides_[axis];
    return offset;
  }

 private:
  Shape sizes_;
  Shape strides_;
};

/// The input that a tap of an output reads, which may lie in the padding.
inline int64_t inputAt(const ops::AxisGeometry& axis, int64_t output, int64_t tap) {
  return output * axis.stride + tap * axis.dilation - axis.padBefore;
}

/// Calls visit(tap, input pixel) for each tap of an output pixel's window that lies inside the picture. Pixels are
/// counted through the whole batch.
template <typename Visit>
void forEachTap(const ops::WindowGeometry& geometry, int64_t pixel, const Visit& visit) {
  const int64_t row = pixel / geometry.x.output;
  const int64_t firstRow = row / geometry.y.output * geometry.y.input;
  const int64_t top = inputAt(geometry.y, row % geometry.y.output, 0);
  const int64_t left = inputAt(geometry.x, pixel % geometry.x.output, 0);
  for (int64_t ky = 0; ky < geometry.y.kernel; ++ky) {
    const int64_t y = top + ky * geometry.y.dilation;
    if (y < 0 || y >= geometry.y.input) continue;
    for (int64_t kx = 0; kx < geometry.x.kernel; ++kx) {
      const int64_t x = left + kx * geometry.x.dilation;
      if (x >= 0 && x < geometry.x.input) visit(ky * geometry.x.kernel + kx, (firstRow + y) * geometry.x.input + x);
    }
  }
}

inline int64_t outputPixels(const ops::WindowGeometry& geometry) {
  return geometry.batch * geometry.y.output * geometry.x.output;
}

}  // namespace opscope::eigen
