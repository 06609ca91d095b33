#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/graph/fed_constant.hpp"
#include "core/graph/named_shape.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/engine/node_outputs.hpp"

namespace opscope::cli {
namespace {

struct Summary {
  struct Tensor {
    std::string name;
    std::string key;
    DType dtype = DType::Unknown;
    DeclaredShape shape;
    Quantization quantization;
    DeclaredTensor declared;
  };
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::map<std::string, int64_t> opCounts;
  std::map<std::string, std::string> problems;  ///< by op, the first
  int64_t weights = 0;
  int64_t weightBytes = 0;
  int64_t multiplyAdds = 0;
  bool hasOpenSizes = false;
};

Summary::Tensor describe(const Graph& graph, const std::vector<NodeReport>& reports, const Endpoint& endpoint) {
  const auto [id, port] = endpoint.tensor;
  Summary::Tensor tensor{tensorName(graph, endpoint.tensor), endpoint.key};
  const Fact fact = port < std::ssize(reports[id].outputs) ? reports[id].outputs[port] : Fact{};
  tensor.dtype = fact.dtype;
  tensor.shape = fact.knownShape();
  if (const Node& node = graph.node(id); port < std::ssize(node.outputs) && (node.isPlaceholder() || !fact.shape)) {
    if (node.outputs[port].dtype != DType::Unknown) tensor.dtype = node.outputs[port].dtype;
    tensor.shape = node.isPlaceholder() ? node.outputs[port].shape : shapeToShow(fact, node.outputs[port].shape);
  }
  if (const Node& node = graph.node(id); port < std::ssize(node.outputs) && isInteger(tensor.dtype)) {
    tensor.quantization = node.outputs[port].quantization;
    if (tensor.quantization && tensor.quantization.zeroPoints.empty()) tensor.quantization.zeroPoints = {0};
  }
  if (port < std::ssize(graph.node(id).outputs)) tensor.declared = graph.node(id).outputs[port];
  return tensor;
}

/// Scales have all the digits that a float32 needs, since people copy them into their programs.
std::string quantizationText(const Quantization& quantization) {
  if (!quantization) return {};
  const auto listed = [](const auto& numbers) {
    std::vector<std::string> parts;
    parts.reserve(numbers.size());
    for (const auto number : numbers) parts.push_back(fmt::format("{}", number));
    return abridged(parts, 8);
  };
  const std::string scales = listed(quantization.scales);
  const std::string zeroPoints = listed(quantization.zeroPoints);
  if (quantization.scales.size() == 1) return fmt::format("  scale {}, zero point {}", scales, zeroPoints);
  return fmt::format("  on axis {}: scales {}; zero points {}", quantization.axis, scales, zeroPoints);
}

Summary summarize(const Graph& graph, const std::vector<NodeReport>& reports) {
  Summary summary;
  for (const Endpoint& input : graph.inputs) summary.inputs.push_back(describe(graph, reports, input));
  for (const Endpoint& output : graph.outputs) summary.outputs.push_back(describe(graph, reports, output));
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    ++summary.opCounts[node.op];
    summary.weights += node.value.size();
    summary.weightBytes += static_cast<int64_t>(node.value.byteSize());
    summary.multiplyAdds += reports[id].multiplyAdds;
    summary.hasOpenSizes = summary.hasOpenSizes || reports[id].isDeferred();
    if (!reports[id].problem.empty()) summary.problems.emplace(node.op, reports[id].problem);
  }
  return summary;
}

Json jsonOf(const std::vector<Summary::Tensor>& tensors) {
  Json list = Json::array();
  for (const auto& [name, key, dtype, shape, quantization, declared] : tensors) {
    list.push_back({{"name", name}, {"dtype", dtypeName(dtype)}, {"shape", shape ? Json(*shape) : Json()}});
    if (!key.empty()) list.back()["key"] = key;
    if (!declared.sizeNames.empty()) list.back()["size_names"] = declared.sizeNames;
    if (!declared.exactType.empty()) list.back()["exact_type"] = declared.exactType;
    if (quantization) {
      list.back()["quantization"] = {
          {"scales", quantization.scales}, {"zero_points", quantization.zeroPoints}, {"axis", quantization.axis}};
    }
  }
  return list;
}

bool inputsAreGuessed(const Graph& graph) {
  return std::ranges::any_of(graph.inputs,
                             [&](const Endpoint& input) { return isFedConstant(graph, input.tensor.node); });
}

std::string multiplyAddsText(const Summary& summary) {
  if (summary.hasOpenSizes && summary.multiplyAdds == 0) return "depend on the sizes of the inputs";
  return fmt::format("{:.1f} million{}", static_cast<double>(summary.multiplyAdds) / 1e6,
                     summary.hasOpenSizes ? " where shapes are known" : "");
}

void printSummary(const Graph& graph, const Summary& summary) {
  std::vector<std::vector<std::string>> rows{
      {"format", graph.formatName()},
      {"nodes", std::to_string(graph.nodes.size())},
      {"weights", fmt::format("{} in {:.2f} MB", summary.weights, static_cast<double>(summary.weightBytes) / 1e6)},
      {"multiply-adds", multiplyAddsText(summary)}};
  const auto addTensors = [&](const char* role, const std::vector<Summary::Tensor>& tensors) {
    for (const auto& [name, key, dtype, shape, quantization, declared] : tensors) {
      rows.push_back(
          {role, fmt::format("{}{}  {} {}{}", name, key.empty() || key == name ? "" : " (" + key + ")",
                             declared.exactType.empty() ? dtypeName(dtype) : declared.exactType,
                             shape ? namedShapeText(*shape, declared, declared.sizeNames.empty() ? "x" : " x ")
                                   : "of unknown shape",
                             quantizationText(quantization))});
    }
  };
  addTensors(inputsAreGuessed(graph) ? "input (guessed, with a default)" : "input", summary.inputs);
  addTensors(graph.outputsAreGuessed ? "output (guessed)" : "output", summary.outputs);
  printTable(rows);
  printLine();
  rows = {{"count", "op"}};
  for (const auto& [op, count] : summary.opCounts) {
    rows.push_back(
        {std::to_string(count), op, summary.problems.contains(op) ? "cannot run: " + summary.problems.at(op) : ""});
  }
  printTable(rows);
}

Status run(const Arguments& arguments) {
  const auto graph = openModel(arguments, arguments.text("MODEL"));
  const std::vector<Feed> feeds =
      arguments.has("--shape") ? bindRequest(*graph, runRequestOf(arguments)).feeds : std::vector<Feed>{};
  const Summary summary = summarize(*graph, reportNodes(*graph, feeds));
  if (!arguments.has("--json")) {
    printSummary(*graph, summary);
    return Status::Yes;
  }
  printLine(jsonText({{"format", graph->formatName()},
                      {"nodes", graph->nodes.size()},
                      {"inputs", jsonOf(summary.inputs)},
                      {"outputs", jsonOf(summary.outputs)},
                      {"inputs_guessed", inputsAreGuessed(*graph)},
                      {"outputs_guessed", graph->outputsAreGuessed},
                      {"ops", summary.opCounts},
                      {"cannot_run", summary.problems},
                      {"weights", summary.weights},
                      {"weight_bytes", summary.weightBytes},
                      {"multiply_adds", summary.multiplyAdds}}));
  return Status::Yes;
}

}  // namespace

Command infoCommand() {
  return Command{"info",
                 "Show a model's format, inputs, outputs, ops and size",
                 "info model.json",
                 {modelArgument(), repeated("--shape", "NAME=1,256,256,3", "Fix a dynamic shape"), jsonFlag()},
                 run}
      .with(limitOptions());
}

}  // namespace opscope::cli
