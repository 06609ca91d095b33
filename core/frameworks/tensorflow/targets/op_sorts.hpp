#pragma once

#include <string_view>
#include <vector>

#include "core/graph/graph.hpp"
#include "core/targets/remedy.hpp"

namespace opscope {

/// Ops that are in a graph by accident, or that do another job than the network's.
struct OpSort {
  std::vector<std::string_view> beginnings;
  std::string_view cause;
  Remedy remedy;
};

/// Null for an ordinary op.
const OpSort* sortOf(std::string_view op);
/// Cuts behind the nodes that convert, resize and scale what the decoder gives.
Remedy cutOffDecoder(const Graph& graph, NodeId decoder);

}  // namespace opscope
