#include "core/rewrite/callers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::rewrite {
namespace {

class FunctionCopier {
 public:
  explicit FunctionCopier(Graph graph)
      : original_(graph), graph_(std::move(graph)), bodies_(graph_.functions.size()), depths_(graph_.nodes.size()) {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (graph_.node(id).function != kMainGraph) bodies_[graph_.node(id).function].push_back(id);
    }
    for (const Function& function : graph_.functions) names_.insert(function.name);
  }

  Graph run() {
    // Copies go to the end, so the callers among them are reached too.
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (std::ranges::count(graph_.node(id).attributes, Attribute::Kind::Function, &Attribute::kind) == 0) continue;
      std::vector<Attribute> attributes = graph_.node(id).attributes;
      for (Attribute& attribute : attributes) {
        if (attribute.kind != Attribute::Kind::Function) continue;
        for (std::string& name : attribute.strings) name = ownName(name, depths_[id]);
      }
      graph_.nodes[id].attributes = std::move(attributes);
    }
    return std::move(graph_);
  }

 private:
  std::string ownName(const std::string& name, int64_t depth) {
    const Function* function = original_.function(name);
    if (function == nullptr || uses_[name]++ == 0) return name;
    if (depth >= limits().nesting)
      fail("the function '{}' calls itself, or calls are nested deeper than --max-nesting allows", name);
    Function copy = *function;
    for (int64_t number = uses_[name]; !names_.insert(copy.name).second; ++number)
      copy.name = fmt::format("{}_{}", name, number);
    copyBody(copy, bodies_[function - original_.functions.data()]);
    depths_.resize(graph_.nodes.size(), depth + 1);
    return graph_.functions.emplace_back(std::move(copy)).name;
  }

  void copyBody(Function& copy, const std::vector<NodeId>& body) {
    std::map<NodeId, NodeId> copies;
    for (const NodeId member : body) copies[member] = graph_.add(original_.node(member));
    const auto move = [&](NodeId& id) { id = copies.contains(id) ? copies.at(id) : id; };
    for (const auto& entry : copies) {
      Node& node = graph_.nodes[entry.second];
      node.function = static_cast<int32_t>(graph_.functions.size());
      for (TensorRef& input : node.inputs) move(input.node);
      std::ranges::for_each(node.controlInputs, move);
    }
    std::ranges::for_each(copy.arguments, move);
    for (TensorRef& result : copy.results) move(result.node);
  }

  const Graph original_;
  Graph graph_;
  std::vector<std::vector<NodeId>> bodies_;
  std::vector<int64_t> depths_;
  std::set<std::string> names_;
  std::map<std::string, int64_t> uses_;
};

}  // namespace

std::vector<NodeId> callersOf(const Graph& graph, int32_t function) {
  const std::string& name = graph.functions.at(function).name;
  const auto namesIt = [&](const Attribute& attribute) {
    return attribute.kind == Attribute::Kind::Function && std::ranges::count(attribute.strings, name) > 0;
  };
  std::vector<NodeId> callers;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (std::ranges::any_of(graph.node(id).attributes, namesIt)) callers.push_back(id);
  }
  return callers;
}

Graph withOwnFunctions(Graph graph) { return FunctionCopier(std::move(graph)).run(); }

}  // namespace opscope::rewrite
