#pragma once

#include <map>
#include <set>

#include "core/graph/node_names.hpp"
#include "core/lower/lower.hpp"

namespace opscope::rewrite {

/// A small graph that does the work of one node of another.
struct Patch {
  std::string label;
  NodeId node = kNoNode;
  Graph fragment;                        ///< its outputs stand for the node's, by port
  std::map<NodeId, TensorRef> sources;   ///< the fragment's nodes that stand for tensors of the other graph
  std::vector<LowerInput> likelyInputs;  ///< of the fragment
  /// Where the format names tensors: the port of the node for each output. Ports that nothing reads may be left out.
  /// The outputs must then be tensors of the fragment's own, and all different.
  std::vector<int32_t> ports;
  bool keepsNames = false;  ///< new nodes are named after the fragment's, rather than after their ops
};

/// What a patch did to a graph, by name, so that it outlasts the removal of dead nodes.
struct Change {
  std::string label;
  std::string node;
  std::string op;                     ///< what the node was
  std::vector<std::string> newNodes;  ///< the node itself first
  std::vector<std::string> newOps;    ///< without the constants
};

/// A copy of a graph that takes patches. A patched node keeps its id and its name, so all other nodes, the signature,
/// and facts about the original's tensors stay valid. Nodes that nothing reads any more stay in it.
/// Where the format names tensors, those keep their names, and the new nodes that make them may have other ids.
class PatchedGraph {
 public:
  explicit PatchedGraph(Graph original);

  Change apply(const Patch& patch);
  Graph take();

 private:
  void nameOutputs(Node& node);
  void handOver(NodeId id, const std::vector<int32_t>& ports, const std::vector<TensorRef>& results);

  Graph graph_;
  NodeNames names_;
  NodeNames tensorNames_;
  std::map<TensorRef, TensorRef> moved_;  ///< their readers follow in `take`
};

/// The nodes that a graph's outputs read, directly or not, each after its inputs. It does not pass the `stops`.
std::vector<NodeId> nodesBehindOutputs(const Graph& graph, const std::map<NodeId, TensorRef>& stops);

}  // namespace opscope::rewrite
