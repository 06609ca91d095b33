#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/graph/graph.hpp"
#include "core/tensor/error.hpp"

namespace opscope {

/// Hands out names that no node of a graph has.
class NodeNames {
 public:
  NodeNames() = default;
  explicit NodeNames(const Graph& graph) {
    for (const Node& node : graph.nodes) taken_.insert(node.name);
  }

  std::string fresh(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = fmt::format("{}_{}", wanted, ++lastNumbers_[wanted]);
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int64_t> lastNumbers_;
};

}  // namespace opscope
