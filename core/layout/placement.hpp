#pragma once

#include <vector>

#include "core/layout/layered_graph.hpp"

namespace opscope::layout {

/// The x of each vertex's centre, with the longest path as a vertical line at 0.
std::vector<double> placeHorizontally(const LayeredGraph& graph, const Ordering& order, const std::vector<Box>& boxes,
                                      const Spacing& spacing);

}  // namespace opscope::layout
