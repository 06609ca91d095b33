#pragma once

#include "core/graph/graph.hpp"

namespace opscope {

/// Which node of one graph is which of another. kNoNode stands for a node that has no partner.
struct NodePairing {
  std::vector<NodeId> inSecond;  ///< by the first graph's NodeId
  std::vector<NodeId> inFirst;   ///< by the second graph's NodeId
};

/// Pairs nodes by name within their function. Converters rename freely, so nodes are also paired where they have the
/// same op and stand in the same place beside a pair.
NodePairing pairNodes(const Graph& first, const Graph& second);

}  // namespace opscope
