#pragma once

#include <array>
#include <vector>

#include "core/backends/simd/parallel.hpp"
#include "core/tensor/shape.hpp"

namespace opscope::simd {

/// A walk over a shape through two arrays at once, each with its own strides. Axes that both arrays store back to
/// back are merged, so that the innermost loop is as long as it can be.
class StridedWalk {
 public:
  using Offsets = std::array<int64_t, 2>;
  struct Axis {
    int64_t size = 1;
    Offsets strides{};
  };

  StridedWalk(const Shape& shape, const Shape& firstStrides, const Shape& secondStrides) {
    for (size_t i = shape.size(); i-- > 0;) append({shape[i], {firstStrides[i], secondStrides[i]}});
    if (axes_.size() < 2) axes_.resize(2);
  }

  const Axis& columns() const { return axes_[0]; }
  const Axis& rows() const { return axes_[1]; }

  /// Shares the walk between the threads as visit(offsets, index, rows, columns): a block of the two innermost
  /// axes that starts at the `index`th element of the walk.
  template <typename Visit>
  void run(Workers& workers, const Visit& visit) const {
    int64_t rowCount = 1;
    for (size_t i = 1; i < axes_.size(); ++i) rowCount *= axes_[i].size;
    const int64_t width = columns().size;
    if (rowCount == 1) {
      shareOut(workers, width, 1, [&](Range part, int) { visit(offsetsOf(part.begin), part.begin, 1, part.size()); });
    } else if (width > 0) {
      shareOut(workers, rowCount, width, [&](Range part, int) {
        for (int64_t row = part.begin; row < part.end;) {
          const int64_t count = std::min(part.end - row, rows().size - row % rows().size);
          visit(offsetsOf(row * width), row * width, count, width);
          row += count;
        }
      });
    }
  }

 private:
  void append(const Axis& outer) {
    if (outer.size == 1) return;
    const auto continues = [&](size_t i) { return outer.strides[i] == axes_.back().strides[i] * axes_.back().size; };
    if (!axes_.empty() && continues(0) && continues(1)) {
      axes_.back().size *= outer.size;
    } else {
      axes_.push_back(outer);
    }
  }

  Offsets offsetsOf(int64_t index) const {
    Offsets offsets{};
    for (const Axis& axis : axes_) {
      for (size_t i = 0; i < offsets.size(); ++i) offsets[i] += index % axis.size * axis.strides[i];
      index /= axis.size;
    }
    return offsets;
  }

  std::vector<Axis> axes_;  ///< the innermost first
};

}  // namespace opscope::simd
