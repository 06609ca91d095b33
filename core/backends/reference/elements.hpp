#pragma once

#include <algorithm>

#include "core/backends/reference/kernels.hpp"

// Ways to reach elements that the kernels of several families share.
namespace opscope::reference {

/// A tensor's elements as doubles.
struct Wide {
  explicit Wide(const Tensor& source) : tensor(source.converted(DType::Float64)), at(tensor.data<double>()) {}
  Tensor tensor;
  const double* at;
};

/// The lines of a tensor that run along one axis, in row-major order of the other axes.
struct Lines {
  Lines(const Shape& shape, size_t axis)
      : length(shape[axis]),
        step(productOf(shape, axis + 1, shape.size())),
        count(length == 0 ? 0 : elementCount(shape) / length) {}
  /// The flat place of one element of a line.
  int64_t at(int64_t line, int64_t index) const { return (line / step * length + index) * step + line % step; }

  int64_t length;
  int64_t step;
  int64_t count;
};

/// Sets every element to zero, or to the empty string.
inline void clear(Tensor& tensor) {
  if (tensor.dtype() == DType::String) std::ranges::fill(tensor.strings(), std::string());
  std::fill_n(tensor.bytes(), tensor.byteSize(), std::byte{0});
}

/// Fills the output, in order, with the input's elements at the cursor's offsets.
inline void gatherAlong(Cursor cursor, const Tensor& input, Tensor& output) {
  for (int64_t i = 0; i < output.size(); ++i, cursor.advance()) copyElements(input, cursor.offset(), output, i);
}

/// An index that was read from data. Throws where it is out of range.
inline int64_t checkedIndex(int64_t index, int64_t size) {
  if (index < 0 || index >= size) fail("its index {} is not in [0, {}). Check the input's values", index, size);
  return index;
}

}  // namespace opscope::reference
