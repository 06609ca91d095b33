#pragma once

#include <unordered_set>

#include "core/graph/graph.hpp"
#include "core/tensor/error.hpp"

namespace opscope {

/// Hands out names that no node of a graph has.
class NodeNames {
 public:
  explicit NodeNames(const Graph& graph) {
    for (const Node& node : graph.nodes) taken_.insert(node.name);
  }

  std::string fresh(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 1; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
};

}  // namespace opscope
