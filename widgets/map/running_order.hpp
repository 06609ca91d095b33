#pragma once

#include "core/workbench/engine/document.hpp"

namespace opscope {

/// A document's working nodes in one row, each after those that it reads. A place in that row is a slot.
struct RunningOrder {
  /// The slots of a pipeline's stage, of a function, or of the main graph, which has no name.
  struct Stretch {
    std::string name;
    int32_t first = 0;
    int32_t count = 0;
  };

  RunningOrder() = default;
  explicit RunningOrder(const Document& document);

  /// Where a slot starts, from 0 to 1 along a row so many pixels wide. A short stretch gets more than its share, so
  /// that it can be seen and named. The slot after the last is at 1.
  std::vector<double> placesIn(double pixels) const;

  std::vector<NodeId> nodes;    ///< by slot
  std::vector<int32_t> slotOf;  ///< by NodeId; -1 for an input or a constant
  std::vector<Stretch> stretches;
};

}  // namespace opscope
