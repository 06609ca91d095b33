// The functions of graph.hpp that name tensors.
#include <algorithm>
#include <charconv>

#include "core/graph/graph.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

std::pair<std::string_view, int32_t> splitPort(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return {name, 0};
  int32_t port = 0;
  const auto [end, error] = std::from_chars(name.data() + colon + 1, name.data() + name.size(), port);
  if (error != std::errc() || end != name.data() + name.size() || port < 0) return {name, 0};
  return {name.substr(0, colon), port};
}

TensorRef findDeclared(const Graph& graph, std::string_view name) {
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    if (node.function != kMainGraph || name.empty()) continue;
    const auto found = std::ranges::find(node.outputs, name, &DeclaredTensor::name);
    if (found != node.outputs.end()) return {id, static_cast<int32_t>(found - node.outputs.begin())};
  }
  return {};
}

TensorRef findByNode(const Graph& graph, std::string_view name) {
  const auto [nodeName, port] = splitPort(name);
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (graph.nodes[id].function == kMainGraph && graph.nodes[id].name == nodeName) return {id, port};
  }
  return {};
}

/// A conversion from a format that names nodes drops the ":0".
TensorRef findWithoutPort(const Graph& graph, std::string_view name) {
  return name.ends_with(":0") ? findDeclared(graph, name.substr(0, name.size() - 2)) : TensorRef();
}

TensorRef findByKey(const Graph& graph, std::string_view name) {
  for (const auto* endpoints : {&graph.outputs, &graph.inputs}) {
    const auto found = std::ranges::find(*endpoints, name, &Endpoint::key);
    if (found != endpoints->end() && !name.empty()) return found->tensor;
  }
  return {};
}

[[noreturn]] void failNotFound(const Graph& graph, std::string_view name) {
  std::vector<std::string> candidates;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (graph.nodes[id].function == kMainGraph) candidates.push_back(tensorName(graph, {id, 0}));
  }
  const auto namesOf = [&](const std::vector<Endpoint>& endpoints) {
    std::vector<std::string> names;
    names.reserve(endpoints.size());
    for (const Endpoint& endpoint : endpoints) names.push_back(tensorName(graph, endpoint.tensor));
    return names.empty() ? "none" : abridged(names, 12);
  };
  fail("the model has no tensor '{}'. The nearest names: {}. Its inputs: {}. Its outputs: {}", name,
       joined(nearestNames(name, candidates)), namesOf(graph.inputs), namesOf(graph.outputs));
}

}  // namespace

std::string tensorName(const Graph& graph, TensorRef tensor) {
  const Node& node = graph.node(tensor.node);
  if (tensor.port < std::ssize(node.outputs) && !node.outputs[tensor.port].name.empty()) {
    return node.outputs[tensor.port].name;
  }
  return fmt::format("{}:{}", node.name, tensor.port);
}

TensorRef findTensor(const Graph& graph, std::string_view name) {
  for (const auto find : {findDeclared, findByKey, findWithoutPort, findByNode}) {
    if (const TensorRef found = find(graph, name)) return found;
  }
  failNotFound(graph, name);
}

}  // namespace opscope
