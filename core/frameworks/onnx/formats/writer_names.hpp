#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/graph/graph.hpp"

namespace opscope::onnx {

/// The names under which the tensors of one graph, subgraph or function are written. No two are alike, and none hides
/// one of an outer graph.
class WrittenNames {
 public:
  explicit WrittenNames(const WrittenNames* outer = nullptr) : outer_(outer) {}

  /// A name like the wanted one, for no tensor of the Graph.
  std::string fresh(const std::string& wanted);
  /// Names a tensor, unless it has a name already. Returns the one that it has.
  const std::string& claim(TensorRef tensor, const std::string& wanted);
  /// For an argument that stands for an outer tensor.
  void alias(TensorRef tensor, const std::string& outerName) { names_[tensor] = outerName; }

  bool has(TensorRef tensor) const { return names_.contains(tensor); }
  /// Empty for an omitted tensor.
  std::string of(TensorRef tensor) const { return has(tensor) ? names_.at(tensor) : ""; }

 private:
  bool isTaken(const std::string& name) const;

  const WrittenNames* outer_;
  std::map<TensorRef, std::string> names_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int64_t> lastNumbers_;
};

/// What a node says about one of its outputs, which may be nothing.
const DeclaredTensor& declaredAt(const Graph& graph, TensorRef tensor);
/// The tensor's own name, or else one after its node.
std::string wantedName(const Graph& graph, TensorRef tensor);

/// By node, then by port: whether the file must name that output. Each node has as many as it is to list.
std::vector<std::vector<bool>> outputsToName(const Graph& graph);

}  // namespace opscope::onnx
