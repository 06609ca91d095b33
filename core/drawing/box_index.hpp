#pragma once

#include <cstdint>
#include <vector>

#include "core/drawing/geometry.hpp"

namespace opscope::drawing {

/// Finds the boxes in an area without looking at the others: a tree of bounds, each halved along its longer side.
class BoxIndex {
 public:
  BoxIndex() = default;
  explicit BoxIndex(const std::vector<Rect>& boxes);

  /// The indices of the boxes that meet `area`. Their order among each other does not depend on the area.
  std::vector<int32_t> within(const Rect& area) const;

 private:
  struct Item {
    Rect box;
    int32_t index = 0;
  };
  /// A node of the tree, whose children are `2 * node` and the one after it, with its range of items.
  struct Branch {
    size_t node = 1;
    size_t first = 0;
    size_t end = 0;
  };

  void split(Branch branch);
  void collect(Branch branch, const Rect& area, std::vector<int32_t>& found) const;

  std::vector<Item> items_;
  std::vector<Rect> bounds_;  ///< by node
};

}  // namespace opscope::drawing
