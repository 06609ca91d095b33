#pragma once

#include <cstdint>

namespace opscope::eigen {

/// A row-major matrix, or the transpose of one.
struct Factor {
  const float* data = nullptr;
  int64_t stride = 0;  ///< between the stored rows
  bool isTransposed = false;
};

struct ProductSize {
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
};

/// Adds a x b to a row-major matrix, on this thread. It has a file of its own, since it is slow to compile.
void addProduct(Factor a, Factor b, ProductSize size, float* result, int64_t resultStride);

}  // namespace opscope::eigen
