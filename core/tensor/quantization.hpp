#pragma once

#include <vector>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// real = (stored - zeroPoint) * scale + offset, with one entry for the tensor or one for each slice along `axis`.
/// TFLite uses zero points and TF.js an offset.
struct Quantization {
  std::vector<float> scales;
  std::vector<int64_t> zeroPoints;  ///< empty means zero
  int64_t axis = 0;
  double offset = 0;

  explicit operator bool() const { return !scales.empty(); }
  bool operator==(const Quantization&) const = default;
};

/// The float32 values of an integer tensor.
Tensor dequantize(const Tensor& stored, const Quantization& quantization);

}  // namespace opscope
