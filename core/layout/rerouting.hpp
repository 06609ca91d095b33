#pragma once

#include "core/layout/layered_graph.hpp"

namespace opscope::layout {

/// Takes out each strand, a run of vertices with no branch, and puts it back along the route with the fewest crossings.
/// Sweeps move one layer at a time, so they cannot carry a long link to the other side of a block as this does.
/// It never adds a crossing, and stops after about `budget` steps.
void rerouteStrands(const LayeredGraph& graph, Ordering& order, int64_t budget);

}  // namespace opscope::layout
