#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

/// Sizes from the outermost axis in. Only a shape that a file declares may hold -1, for a dynamic size.
using Shape = std::vector<int64_t>;

/// Throws where a size is negative or the product overflows.
int64_t elementCount(const Shape& shape);
bool isFullyKnown(const Shape& shape);
/// "1x224x224x3", with "?" for a dynamic size, or "scalar".
std::string shapeText(const Shape& shape);
/// Row-major strides, in elements.
Shape stridesOf(const Shape& shape);
/// NumPy broadcasting. Throws where the shapes do not fit.
Shape broadcastShapes(const Shape& a, const Shape& b);
/// An axis that may count from the end, as an index. Throws where it is out of range.
size_t normalizeAxis(int64_t axis, size_t rank);
/// The product of the sizes of axes [first, last).
int64_t productOf(const Shape& shape, size_t first, size_t last);

}  // namespace opscope
