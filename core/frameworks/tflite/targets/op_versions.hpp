#pragma once

#include "core/graph/graph.hpp"

namespace opscope::tflite {

/// The lowest version of a builtin that has all that the node uses: its types, ranks and options. Nothing for a node
/// with quantised tensors other than DEQUANTIZE, and for ops and types whose versions we have not worked out.
std::optional<int32_t> lowestVersionOf(const Graph& graph, const Node& node);

}  // namespace opscope::tflite
