#pragma once

#include "core/tensor/tensor.hpp"

namespace opscope {

/// What a person wants to know of a tensor at a glance. The range and the mean leave out NaNs and infinities.
struct TensorSummary {
  int64_t finite = 0;
  int64_t nans = 0;
  int64_t infinities = 0;
  double min = 0;
  double max = 0;
  double mean = 0;
  std::vector<int64_t> topClasses;  ///< of a vector: the indices of its largest elements, largest first
};

bool hasNumbers(const Tensor& tensor);
TensorSummary summarise(const Tensor& tensor);

/// A map or an RGB image, channels first or last, as uint8 RGB of shape [height, width, 3]. The tensor's range
/// becomes black to white. Absent where the shape is no picture's.
Tensor pictureOf(const Tensor& tensor, const TensorSummary& summary);

}  // namespace opscope
