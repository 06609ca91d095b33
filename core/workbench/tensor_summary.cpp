#include "core/workbench/tensor_summary.hpp"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr size_t kTopClasses = 5;
// The first two keep a list of boxes or points from passing for a picture.
constexpr int64_t kSmallestSide = 5;
constexpr int64_t kLongestRatio = 8;
constexpr int64_t kLargestSide = 1024;

Shape withoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

void rank(const Tensor& tensor, int64_t index, std::vector<int64_t>& top) {
  const double value = tensor.numberAt(index);
  if (top.size() == kTopClasses && value <= tensor.numberAt(top.back())) return;
  top.insert(std::ranges::find_if(top, [&](int64_t other) { return tensor.numberAt(other) < value; }), index);
  if (top.size() > kTopClasses) top.pop_back();
}

}  // namespace

bool hasNumbers(const Tensor& tensor) {
  return isFloating(tensor.dtype()) || isInteger(tensor.dtype()) || tensor.dtype() == DType::Bool;
}

TensorSummary summarise(const Tensor& tensor) {
  TensorSummary summary;
  if (!hasNumbers(tensor)) return summary;
  const bool isVector = withoutOnes(tensor.shape()).size() == 1;
  double sum = 0;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = tensor.numberAt(i);
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? summary.nans : summary.infinities);
      continue;
    }
    if (summary.finite++ == 0) summary.min = summary.max = value;
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
    sum += value;
    if (isVector) rank(tensor, i, summary.topClasses);
  }
  if (summary.finite > 0) summary.mean = sum / static_cast<double>(summary.finite);
  return summary;
}

Tensor pictureOf(const Tensor& tensor, const TensorSummary& summary) {
  Shape shape = withoutOnes(tensor.shape());
  if (shape.size() == 2) shape.push_back(1);
  if (!hasNumbers(tensor) || shape.size() != 3) return {};
  Shape strides = stridesOf(shape);
  if (shape[0] == 3 && shape[2] > 3) {
    std::ranges::rotate(shape, shape.begin() + 1);
    std::ranges::rotate(strides, strides.begin() + 1);
  }
  if ((shape[2] != 1 && shape[2] != 3) || std::min(shape[0], shape[1]) < kSmallestSide) return {};
  if (std::max(shape[0], shape[1]) > kLongestRatio * std::min(shape[0], shape[1])) return {};
  const int64_t skip = (std::max(shape[0], shape[1]) + kLargestSide - 1) / kLargestSide;
  Tensor picture(DType::UInt8, {(shape[0] + skip - 1) / skip, (shape[1] + skip - 1) / skip, 3});
  auto* byte = picture.data<uint8_t>();
  for (int64_t y = 0; y < shape[0]; y += skip) {
    for (int64_t x = 0; x < shape[1]; x += skip) {
      for (int64_t channel = 0; channel < 3; ++channel) {
        const double value = tensor.numberAt(y * strides[0] + x * strides[1] + channel % shape[2] * strides[2]);
        const double level = (value - summary.min) / (summary.max - summary.min);
        *byte++ = std::isfinite(level) ? static_cast<uint8_t>(std::lround(255 * level)) : 0;
      }
    }
  }
  return picture;
}

}  // namespace opscope
