#include "core/workbench/explore/tracing.hpp"

#include <algorithm>
#include <unordered_map>

namespace opscope {
namespace {

using Links = std::vector<std::vector<NodeId>>;

/// The links in the direction of the stream. A function is one more place after the nodes, so that many calls of a
/// function with many arguments cost their sum, not their product.
struct Routes {
  Links within;   ///< along edges
  Links inward;   ///< from a call into its function
  Links outward;  ///< from a function to its callers
};

class RouteFinder {
 public:
  RouteFinder(const Graph& graph, Stream stream) : graph_(graph), stream_(stream) {
    const size_t places = graph.nodes.size() + graph.functions.size();
    routes_ = {Links(places), Links(places), Links(places)};
  }

  Routes find() {
    for (NodeId place = std::ssize(graph_.nodes); const Function& function : graph_.functions)
      addFunction(function, place++);
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      addEdges(id);
      addCalls(id);
    }
    return std::move(routes_);
  }

 private:
  void addFunction(const Function& function, NodeId place) {
    placeOf_.emplace(function.name, place);
    const auto addEnd = [&](NodeId node, bool isEntrance) {
      if (node == kNoNode) return;
      isEntrance ? routes_.inward[place].push_back(node) : routes_.outward[node].push_back(place);
    };
    for (const NodeId argument : function.arguments) addEnd(argument, stream_ == Stream::Down);
    for (const TensorRef result : function.results) addEnd(result.node, stream_ == Stream::Up);
  }

  void addEdges(NodeId id) {
    const auto addEdge = [&](NodeId source) {
      if (source == kNoNode) return;
      stream_ == Stream::Up ? routes_.within[id].push_back(source) : routes_.within[source].push_back(id);
    };
    for (const TensorRef input : graph_.node(id).inputs) addEdge(input.node);
    std::ranges::for_each(graph_.node(id).controlInputs, addEdge);
  }

  void addCalls(NodeId id) {
    for (const Attribute& attribute : graph_.node(id).attributes) {
      if (attribute.kind != Attribute::Kind::Function) continue;
      for (const std::string& name : attribute.strings) {
        const auto found = placeOf_.find(name);
        if (found == placeOf_.end()) continue;
        routes_.inward[id].push_back(found->second);
        routes_.outward[found->second].push_back(id);
      }
    }
  }

  const Graph& graph_;
  Stream stream_;
  Routes routes_;
  std::unordered_map<std::string_view, NodeId> placeOf_;
};

/// Marks all that the two kinds of link lead to from `open`.
void flood(std::vector<NodeId> open, const Links& first, const Links& second, std::vector<bool>& isReached) {
  while (!open.empty()) {
    const NodeId place = open.back();
    open.pop_back();
    if (isReached[place]) continue;
    isReached[place] = true;
    open.insert(open.end(), first[place].begin(), first[place].end());
    open.insert(open.end(), second[place].begin(), second[place].end());
  }
}

}  // namespace

std::vector<bool> traceFrom(const Graph& graph, NodeId start, Stream stream) {
  const Routes routes = RouteFinder(graph, stream).find();
  // First outwards, to the callers. Then inwards, from the calls that an edge reaches: a call that was only returned
  // through does not lead to the rest of its function.
  std::vector<bool> isOutside(routes.within.size());
  flood({start}, routes.within, routes.outward, isOutside);
  std::vector<NodeId> seeds{start};
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (isOutside[id]) seeds.insert(seeds.end(), routes.within[id].begin(), routes.within[id].end());
  }
  std::vector<bool> isReached(routes.within.size());
  flood(std::move(seeds), routes.within, routes.inward, isReached);
  isReached.resize(graph.nodes.size());
  for (size_t id = 0; id < isReached.size(); ++id) isReached[id] = isReached[id] || isOutside[id];
  return isReached;
}

}  // namespace opscope
