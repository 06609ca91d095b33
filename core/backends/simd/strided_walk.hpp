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
    if (axes_.size() < 3) axes_.resize(3);
  }

  /// Over `shape`, through two operands that NumPy's rules spread over it.
  static StridedWalk broadcasting(const Shape& first, const Shape& second, const Shape& shape) {
    return {shape, broadcastStrides(first, shape.size()), broadcastStrides(second, shape.size())};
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
        for (int64_t row = part.begin; row < part.end;) row = runSheets(row, part.end, visit);
      });
    }
  }

 private:
  /// Goes on along the third axis by additions, since blocks may be too small to pay for dividing. Gives the next row.
  template <typename Visit>
  int64_t runSheets(int64_t row, int64_t end, const Visit& visit) const {
    const int64_t width = columns().size;
    const int64_t inSheet = row % rows().size;
    Offsets offsets = offsetsOf(row * width);
    for (int64_t left = inSheet > 0 ? 1 : axes_[2].size - row / rows().size % axes_[2].size; left > 0 && row < end;
         --left) {
      const int64_t count = std::min(end - row, rows().size - inSheet);
      visit(offsets, row * width, count, width);
      row += count;
      for (size_t i = 0; i < offsets.size(); ++i) offsets[i] += axes_[2].strides[i];
    }
    return row;
  }

  /// The strides of `shape` along the axes of a result of higher or equal rank: 0 where it is repeated.
  static Shape broadcastStrides(const Shape& shape, size_t rank) {
    Shape strides = stridesOf(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) strides[axis] = 0;
    }
    strides.insert(strides.begin(), rank - shape.size(), 0);
    return strides;
  }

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
      if (index == 0) break;
      for (size_t i = 0; i < offsets.size(); ++i) offsets[i] += index % axis.size * axis.strides[i];
      index /= axis.size;
    }
    return offsets;
  }

  std::vector<Axis> axes_;  ///< the innermost first
};

}  // namespace opscope::simd
