#include "core/tensor/shape.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"

namespace opscope {

int64_t productOf(const Shape& shape, size_t first, size_t last) {
  // Zeros are skipped in the overflow test, so that the product of any subset of the sizes is safe too.
  int64_t product = 1;
  bool empty = false;
  for (size_t axis = first; axis < last; ++axis) {
    if (shape[axis] < 0) fail("the shape {} has a negative or unknown size", shapeText(shape));
    empty = empty || shape[axis] == 0;
    if (__builtin_mul_overflow(product, std::max<int64_t>(shape[axis], 1), &product) || product > (int64_t{1} << 56)) {
      fail("the shape {} has more elements than any machine can hold", shapeText(shape));
    }
  }
  return empty ? 0 : product;
}

int64_t elementCount(const Shape& shape) { return productOf(shape, 0, shape.size()); }

bool isFullyKnown(const Shape& shape) {
  return std::ranges::all_of(shape, [](int64_t size) { return size >= 0; });
}

std::string shapeText(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) {
    if (!text.empty()) text += 'x';
    text += size == -1 ? "?" : std::to_string(size);
  }
  return shape.empty() ? "scalar" : text;
}

Shape stridesOf(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  Shape result(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= result.size(); ++back) {
    const int64_t left = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t right = back <= b.size() ? b[b.size() - back] : 1;
    if (left != right && left != 1 && right != 1) fail("shapes {} and {} do not broadcast", shapeText(a), shapeText(b));
    result[result.size() - back] = left == 1 ? right : left;
  }
  return result;
}

size_t normalizeAxis(int64_t axis, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  if (axis < -axes || axis >= axes) fail("axis {} is out of range for a tensor of rank {}", axis, rank);
  return axis < 0 ? axis + axes : axis;
}

}  // namespace opscope
