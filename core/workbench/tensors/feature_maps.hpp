#pragma once

#include <string>

#include "core/tensor/shape.hpp"

namespace opscope {

/// A tensor seen as pictures: two neighbouring axes are their rows and columns, and the others number them.
struct MapLayout {
  size_t rowAxis = 0;
  size_t columnAxis = 1;
  int64_t outer = 1;  ///< the product of the sizes before the two
  int64_t height = 1;
  int64_t width = 1;
  int64_t inner = 1;  ///< and of those after them

  int64_t count() const { return outer * inner; }
  int64_t flatIndex(int64_t map, int64_t y, int64_t x) const {
    return ((map / inner * height + y) * width + x) * inner + map % inner;
  }
  bool operator==(const MapLayout&) const = default;
};

/// The likeliest first. Axes of size 1 are passed over, so a vector has none.
std::vector<MapLayout> mapLayoutsOf(const Shape& shape);

/// "0, 5, 7"
std::string indexText(const Shape& shape, int64_t flatIndex);

}  // namespace opscope
