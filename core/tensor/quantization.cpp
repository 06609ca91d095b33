#include "core/tensor/quantization.hpp"

#include "core/tensor/error.hpp"

namespace opscope {

Tensor dequantize(const Tensor& stored, const Quantization& quantization) {
  const auto slices = std::ssize(quantization.scales);
  int64_t run = stored.size();
  if (slices != 1) {
    // Some converters leave the weights' axis on a bias, which has only one.
    const size_t axis = stored.rank() == 1 ? 0 : normalizeAxis(quantization.axis, stored.rank());
    if (stored.dim(axis) != slices) fail("{} scales do not fit axis {} of {}", slices, axis, shapeText(stored.shape()));
    run = productOf(stored.shape(), axis + 1, stored.rank());
  }
  Tensor real = stored.dtype() == DType::Float32 ? stored.clone() : stored.converted(DType::Float32);
  float* values = real.data<float>();
  for (int64_t start = 0; start < real.size(); start += run) {
    const auto slice = static_cast<size_t>(start / run % slices);
    const auto& zeros = quantization.zeroPoints;
    const double zero = zeros.empty() ? 0.0 : static_cast<double>(zeros[slice % zeros.size()]);
    for (int64_t i = start; i < start + run; ++i) {
      values[i] = static_cast<float>((values[i] - zero) * quantization.scales[slice] + quantization.offset);
    }
  }
  return real;
}

}  // namespace opscope
