#pragma once

#include <fmt/core.h>

#include "core/frameworks/tensorflow/formats/endpoints.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/workbench/repair/exporting.hpp"

namespace opscope {

/// Blocks of five ops with a skip connection, ten blocks to a stage, in name scopes such as "stage_0/block_3/".
inline Graph residualNetwork(int blockCount) {
  constexpr int64_t kChannels = 4;
  Graph graph{.dialect = &tfjsDialect()};
  const auto convolve = [&](const std::string& name, NodeId input) {
    const NodeId filter =
        graph.add(makeConstant(name + "/kernel", Tensor(DType::Float32, {3, 3, kChannels, kChannels})));
    Node node{.name = name, .op = "Conv2D", .inputs = {{input}, {filter}}};
    node.set(Attribute::ofInts("strides", {1, 1, 1, 1}));
    node.set(Attribute::ofInts("dilations", {1, 1, 1, 1}));
    node.set(Attribute::ofString("padding", "SAME"));
    return graph.add(std::move(node));
  };
  NodeId last = graph.add(makePlaceholder("image", DType::Float32, Shape{1, 16, 16, kChannels}));
  for (int block = 0; block < blockCount; ++block) {
    const std::string scope = fmt::format("stage_{}/block_{}/", block / 10, block % 10);
    const NodeId inner =
        graph.add({.name = scope + "relu", .op = "Relu", .inputs = {{convolve(scope + "conv_1", last)}}});
    const NodeId sum =
        graph.add({.name = scope + "add", .op = "AddV2", .inputs = {{convolve(scope + "conv_2", inner)}, {last}}});
    last = graph.add({.name = scope + "out", .op = "Relu", .inputs = {{sum}}});
  }
  guessEndpoints(graph);
  return graph;
}

/// Returns the path of its model.json.
inline std::string saveAsTfjs(const Graph& graph, const std::string& folder) {
  return exportFiles(writeTfjs(graph), {.path = folder, .mayReplace = true}).front();
}

}  // namespace opscope
