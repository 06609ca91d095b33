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
class PatchedGraph {
 public:
  explicit PatchedGraph(Graph original);

  Change apply(const Patch& patch);
  Graph take() { return std::move(graph_); }

 private:
  Graph graph_;
  NodeNames names_;
};

/// The nodes that a graph's outputs read, directly or not, each after its inputs. It does not pass the `stops`.
std::vector<NodeId> nodesBehindOutputs(const Graph& graph, const std::map<NodeId, TensorRef>& stops);

}  // namespace opscope::rewrite
