#pragma once

#include "core/graph/graph.hpp"

namespace opscope {

enum class Stream : uint8_t { Up, Down };

/// By NodeId: true for `start`, and for all that feeds it or that it feeds, along data and control edges. It follows
/// calls into their functions, and leaves a function for its callers only where it started inside.
std::vector<bool> traceFrom(const Graph& graph, NodeId start, Stream stream);

}  // namespace opscope
