#pragma once

#include "core/graph/graph.hpp"

/// Which nodes of a graph lie behind which tensors, by its edges alone.
namespace opscope {

enum class Edges : uint8_t {
  Data,
  All,             ///< control inputs too
  WholeFunctions,  ///< as All, and a call needs every node of its function
};

/// The names by which a node may call functions: its op, and those in its attributes.
std::vector<std::string> functionNamesIn(const Node& node);

/// Marks the nodes behind these tensors, those of called functions too. It does not pass a node that is marked.
void markBehind(const Graph& graph, std::vector<TensorRef> tensors, Edges edges, std::vector<bool>& isMarked);
/// By node: whether the model's outputs need it.
std::vector<bool> neededNodes(const Graph& graph, Edges edges);

/// By NodeId, the nodes that have it as an operand, once for each use.
std::vector<std::vector<NodeId>> readersOf(const Graph& graph);
/// By node: whether it is one of these, or reads them by way of any others.
std::vector<bool> reachedFrom(const Graph& graph, std::vector<NodeId> open);

/// The graph with only these nodes, which must hold all that they read, and with the functions that they call.
/// Each function comes before those that it calls, and those behind the first output come first.
Graph keepingOnly(Graph graph, const std::vector<bool>& isKept);

}  // namespace opscope
