#pragma once

#include "core/frameworks/onnx/targets/facts.hpp"
#include "core/targets/target.hpp"

namespace opscope::onnx {

/// A graph as ONNX Runtime sees it on loading: every tensor has a type, whether or not opscope could run its node.
class TypedGraph {
 public:
  /// Each thread remembers the graphs that are still alive, since a check asks once for each node, and a repair asks
  /// about its patches in between.
  static std::shared_ptr<const TypedGraph> of(const Subject& subject);
  explicit TypedGraph(const Graph& graph);

  /// Named as in survey.json. Empty where neither the file nor the schemas tell.
  const std::string& typeOf(TensorRef tensor) const { return types_.at(tensor.node).at(tensor.port); }
  /// The nodes that read any output of this one, each once for every input with which it does.
  const std::vector<NodeId>& readersOf(NodeId node) const { return readers_.at(node); }
  /// The nodes that have this subgraph, or call this local function.
  const std::vector<NodeId>& callersOf(int32_t function) const { return callers_.at(function); }
  const std::vector<int32_t>& subgraphsOf(NodeId node) const { return subgraphs_.at(node); }
  bool isCall(NodeId node) const { return called_.at(node) != kMainGraph; }
  /// Whether no output of the model needs it.
  bool isUnused(NodeId node) const { return !isUsed_.at(node); }

 private:
  void link(const Graph& graph);
  void infer(const Graph& graph);
  void inferOutputs(const Graph& graph, NodeId id, std::vector<NodeId>& open);
  void passTypes(const Graph& graph, NodeId id, int32_t function, std::vector<NodeId>& open);
  void learn(const Graph& graph, TensorRef tensor, const std::string& type, std::vector<NodeId>& open);

  std::vector<std::vector<std::string>> types_;
  std::vector<std::vector<NodeId>> readers_;
  std::vector<std::vector<NodeId>> callers_;
  std::vector<std::vector<int32_t>> subgraphs_;  ///< by node
  std::vector<int32_t> called_;                  ///< by node: its local function
  std::vector<bool> isUsed_;
  std::vector<bool> isResult_;  ///< by node: it makes a result of its function
  std::vector<bool> isMixed_;   ///< by function: its callers pass it different types
};

/// The type that a schema gives an output, for inputs of these types. Empty where that does not follow.
std::string outputType(const Node& node, const Schema& schema, const std::vector<std::string>& inputs, size_t port);

/// The name of the type that holds elements of this one. Empty where there is none.
std::string typeNameOf(DType dtype);

}  // namespace opscope::onnx
