#include "core/frameworks/tfjs/formats/loadable.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/frameworks/tensorflow/formats/writing.hpp"
#include "core/frameworks/tensorflow/repair/defaults.hpp"
#include "core/graph/node_names.hpp"

namespace opscope::tfjs {
namespace {

bool canShareName(const Node& a, const Node& b) {
  if (!a.isConstant() || !b.isConstant()) return a.isConstant() == b.isConstant();
  return a.value.bytes() == b.value.bytes() && a.value.shape() == b.value.shape() && a.value.dtype() == b.value.dtype();
}

void renameClashes(Graph& graph, NodeNames& names) {
  std::unordered_map<std::string, const Node*> owners;
  for (const Node& node : graph.nodes) {
    if (node.function == kMainGraph) owners.emplace(node.name, &node);
  }
  for (Node& node : graph.nodes) {
    if (node.function == kMainGraph || canShareName(node, *owners.emplace(node.name, &node).first->second)) continue;
    node.name = names.fresh(fmt::format("{}/{}", graph.functions[node.function].name, node.name));
  }
}

TensorRef aliasOf(Graph& graph, TensorRef tensor, NodeNames& names) {
  const Node& source = graph.node(tensor.node);
  Node alias{.name = names.fresh(fmt::format("{}_{}", source.name, tensor.port)),
             .op = "Identity",
             .inputs = {tensor},
             .function = source.function};
  if (const DType dtype = tensorflow::statedType(graph, tensor); dtype != DType::Unknown) {
    alias.set(Attribute::ofType("T", dtype));
  }
  return {graph.add(std::move(alias))};
}

}  // namespace

Graph loadable(Graph graph, const std::set<std::string>& keptKeys) {
  for (Node& node : graph.nodes) rewrite::addDefaults(node);
  NodeNames names(graph);
  renameClashes(graph, names);
  std::unordered_map<NodeId, int32_t> portOf;
  for (Function& function : graph.functions) {
    for (TensorRef& result : function.results) {
      if (portOf.emplace(result.node, result.port).first->second != result.port) result = aliasOf(graph, result, names);
    }
  }
  // The first port keeps the node, so that no alias is named "node_0".
  for (const Endpoint& output : graph.outputs) {
    int32_t& port = portOf.emplace(output.tensor.node, output.tensor.port).first->second;
    port = std::min(port, output.tensor.port);
  }
  for (Endpoint& output : graph.outputs) {
    int32_t& port = portOf.at(output.tensor.node);
    if (port == output.tensor.port) {
      port = -1;
    } else if (!keptKeys.contains(output.key)) {
      if (output.key.empty()) output.key = tensorName(graph, output.tensor);
      output.tensor = aliasOf(graph, output.tensor, names);
    }
  }
  return graph;
}

}  // namespace opscope::tfjs
