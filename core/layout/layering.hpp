#pragma once

#include <vector>

#include "core/layout/layered_graph.hpp"

namespace opscope::layout {

/// How one link passes the layers from `firstLayer` to `lastLayer`: those between its ends, or for a back link those of
/// its ends too. It has a waypoint in each of them, or else a lane beside the whole drawing.
struct Passage {
  bool isBack = false;
  int32_t firstLayer = 0;
  int32_t lastLayer = -1;
  int32_t firstWaypoint = -1;  ///< the others follow in number
  int32_t lane = -1;

  int32_t length() const { return lastLayer - firstLayer + 1; }
};

struct Layering {
  LayeredGraph graph;
  std::vector<Passage> passages;  ///< one for each link
};

/// The number of waypoints stays linear in the size of the input: past a budget, the longest links get lanes.
Layering buildLayers(size_t boxCount, const std::vector<Link>& links);

}  // namespace opscope::layout
