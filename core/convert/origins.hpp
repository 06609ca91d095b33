#pragma once

#include <map>

#include "core/graph/graph.hpp"

namespace opscope::convert {

/// Which nodes of the source each written node does the work of. It goes by names, so it outlasts repairs.
class Origins {
 public:
  void record(const std::string& written, std::vector<NodeId> sources) { byName_[written] = std::move(sources); }
  /// A node that a repair has added is named "replaced/...", and has the origins of the node that it replaced.
  std::vector<NodeId> of(const Node& written) const;
  /// For several nodes of the written graph, each source once.
  std::vector<NodeId> of(const Graph& written, const std::vector<NodeId>& nodes) const;

 private:
  std::map<std::string, std::vector<NodeId>, std::less<>> byName_;
};

}  // namespace opscope::convert
