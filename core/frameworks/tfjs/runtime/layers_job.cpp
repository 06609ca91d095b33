#include "core/frameworks/tfjs/runtime/layers_job.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/frameworks/keras/layers.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

using Json = nlohmann::json;

Json portOf(const Graph& graph, TensorRef tensor) {
  return {{"node", graph.node(tensor.node).name}, {"index", tensor.port}};
}

Json portsOf(const Graph& graph, const std::vector<Endpoint>& endpoints) {
  Json ports = Json::array();
  for (const Endpoint& endpoint : endpoints) ports.push_back(portOf(graph, endpoint.tensor));
  return ports;
}

std::vector<WrittenFile> filesOf(const Graph& graph) {
  Json weights = Json::array();
  Json calls = Json::array();
  std::string bytes;
  for (const Node& node : graph.nodes) {
    if (node.isConstant() && !node.unparsed.empty()) {
      const Tensor stored = decodedValue(node);
      const Tensor value = stored.converted(isFloating(stored.dtype()) ? DType::Float32 : DType::Int32);
      weights.push_back({{"name", node.unparsed},
                         {"node", node.name},
                         {"shape", value.shape()},
                         {"dtype", dtypeName(value.dtype())}});
      bytes.append(reinterpret_cast<const char*>(value.bytes()), value.byteSize());
    } else if (!node.inputs.empty() && node.op != keras::kJoinTime) {
      calls.push_back({{"name", node.name}, {"input", portOf(graph, node.inputs[0])}});
    }
  }
  const Json wiring{{"weights", weights},
                    {"calls", calls},
                    {"inputs", portsOf(graph, graph.inputs)},
                    {"outputs", portsOf(graph, graph.outputs)}};
  return {{"layers.json", graph.unparsed},
          {"wiring.json", wiring.dump(-1, ' ', false, Json::error_handler_t::replace)},
          {"weights.bin", std::move(bytes)}};
}

}  // namespace

hosts::Job layersJobOf(const Graph& graph, const std::vector<TensorRef>& feeds, const std::vector<TensorRef>& fetches) {
  if (!std::ranges::is_permutation(feeds, graph.inputs, {}, {}, &Endpoint::tensor)) {
    fail(
        "TF.js runs a Layers model only from all of its own inputs. Feed those, or write it as a graph model with "
        "`opscope-cli fix`");
  }
  hosts::Job job{.files = filesOf(graph)};
  for (const TensorRef feed : feeds) job.feeds.push_back({graph.node(feed.node).name, feed.port});
  for (const TensorRef fetch : fetches) job.fetches.push_back({graph.node(fetch.node).name, fetch.port});
  return job;
}

}  // namespace opscope::tfjs
