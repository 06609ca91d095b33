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
  int64_t zeros = 0;
  double deviation = 0;  ///< the standard deviation
  // The first place of each, as a flat index, or -1.
  int64_t minAt = -1;
  int64_t maxAt = -1;
  int64_t nanAt = -1;
};

bool hasNumbers(const Tensor& tensor);
TensorSummary summarise(const Tensor& tensor);

/// Counts of the finite values, in bins of equal width.
struct Histogram {
  double low = 0;
  double binWidth = 1;
  std::vector<int64_t> counts;
};

/// Each bin of an integer tensor holds the same number of integers, so that no bar is an accident of rounding.
Histogram histogramOf(const Tensor& tensor, const TensorSummary& summary);

/// A map or an RGB image, channels first or last, as uint8 RGB of shape [height, width, 3]. The tensor's range
/// becomes black to white. Absent where the shape is no picture's.
Tensor pictureOf(const Tensor& tensor, const TensorSummary& summary);

}  // namespace opscope
