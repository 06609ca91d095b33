#pragma once

#include <unordered_map>

#include "core/hosts/session.hpp"

namespace opscope::onnx {

/// Finds our nodes behind the names that ONNX Runtime uses. It does not refer to the graph later.
class KernelNodes {
 public:
  explicit KernelNodes(const Graph& graph);

  /// By kernel, in the order of their run: the nodes whose work it does. The optimiser names a fused kernel after one
  /// of its nodes or tensors, so the rest are inferred: they are the neighbours that have no kernel of their own.
  /// A kernel that it has added, or has named after nothing, has none.
  std::vector<std::vector<NodeId>> nodesOf(const std::vector<hosts::KernelTime>& kernels) const;
  /// The node that an error names, or kNoNode.
  NodeId blamedIn(std::string_view message) const;

 private:
  struct Entry {
    std::string type;
    std::vector<NodeId> sources;
    std::vector<NodeId> readers;
    bool isComputed = false;  ///< it is an op whose results depend on the inputs' values
  };

  NodeId namedIn(std::string_view name) const;
  void addEpilogue(std::vector<NodeId>& nodes, std::vector<bool>& isTaken) const;
  void addSources(std::string_view kernel, std::vector<NodeId>& nodes, std::vector<bool>& isTaken) const;

  std::vector<Entry> entries_;
  std::unordered_map<std::string, NodeId> byName_;
  std::unordered_map<std::string, NodeId> byTensor_;
};

}  // namespace opscope::onnx
