#pragma once

#include <stop_token>

#include "core/layout/layered_graph.hpp"

namespace opscope::layout {

/// Orders each layer so that few links cross. The effort per vertex shrinks as the graph grows.
Ordering orderLayers(const LayeredGraph& graph, double effort, const std::stop_token& stop);

}  // namespace opscope::layout
