#pragma once

#include "core/framework/model_hints.hpp"
#include "core/graph/graph.hpp"

namespace opscope {

/// Empty for a format that has none. Damage is told in the result, and not thrown.
ModelHints hintsOf(const Graph& graph);

}  // namespace opscope
