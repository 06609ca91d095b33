#include "tests/core/frameworks/onnx/repair/models.hpp"

#include <algorithm>

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/workbench/engine/engine.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "tests/support/tensors.hpp"

namespace opscope::test {
namespace {

double toleranceFor(DType dtype) {
  if (dtype == DType::BFloat16 || dtype == DType::Float16) return 4e-3;
  return isFloating(dtype) ? 2e-5 : 0;
}

}  // namespace

OnnxModel::OnnxModel(int32_t opSet, int32_t irVersion) {
  graph.dialect = &onnx::dialect();
  graph.fileType = &onnx::kFile;
  graph.producerVersion = irVersion;
  graph.opSets = {{"", opSet}};
}

TensorRef OnnxModel::add(const Operand& operand, const std::string& name) {
  if (!operand.value) return {};
  const std::string own = name.empty() ? "t" + std::to_string(graph.nodes.size()) : name;
  Node added = operand.isFed ? makePlaceholder(own, operand.value.dtype(), operand.value.shape())
                             : makeConstant(own, operand.value);
  added.outputs[0].name = own;
  added.outputs[0].exactType = operand.exactType;
  const TensorRef tensor{graph.add(std::move(added))};
  if (!operand.isFed) return tensor;
  graph.inputs.push_back({.tensor = tensor});
  inputs_.push_back(operand.value);
  return tensor;
}

TensorRef OnnxModel::node(const std::string& op, const std::string& name, std::vector<TensorRef> inputs,
                          std::vector<Attribute> attributes, int32_t outputs) {
  const std::string_view domain = onnx::domainOf(op);
  if (onnx::opSetOf(graph, domain) == 0) graph.opSets.emplace_back(domain, 1);
  Node added{.name = name, .op = op, .inputs = std::move(inputs), .attributes = std::move(attributes)};
  added.version = static_cast<int32_t>(onnx::opSetOf(graph, domain));
  for (int32_t port = 0; port < outputs; ++port)
    added.outputs.push_back({.name = port == 0 ? name : name + '.' + std::to_string(port)});
  return {graph.add(std::move(added))};
}

void OnnxModel::function(const std::string& name, const std::string& op, std::vector<Attribute> attributes) {
  const NodeId argument = graph.add({.name = name + "/x", .op = "Placeholder", .outputs = {{.name = name + "/x"}}});
  const TensorRef result = node(op, name + "/y", {{argument}}, std::move(attributes));
  graph.nodes[argument].function = graph.nodes[result.node].function = static_cast<int32_t>(graph.functions.size());
  graph.functions.push_back({.name = name, .arguments = {argument}, .results = {result}});
}

std::vector<Tensor> OnnxModel::resultsOf(const Graph& other) const {
  const auto same = [&](const Endpoint& end) { return findTensor(other, tensorName(graph, end.tensor)); };
  std::vector<Feed> feeds;
  feeds.reserve(inputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i)
    feeds.push_back({same(graph.inputs[i]), inputs_[i].dtype(), inputs_[i].shape()});
  std::vector<TensorRef> fetches(graph.outputs.size());
  std::ranges::transform(graph.outputs, fetches.begin(), same);
  std::vector<Tensor> results =
      makeRunner(other, feeds, fetches, {.backend = "reference", .threads = 1})->run(inputs_).outputs;
  for (Tensor& result : results) result = result.clone();
  return results;
}

std::string OnnxModel::differenceOf(const Graph& other) const {
  std::string fault;
  const std::string error = errorOf([&] {
    const std::vector<Tensor> expected = resultsOf(graph);
    const std::vector<Tensor> actual = resultsOf(readBack(onnx::dialect().writer()->write(rewrite::pruned(other))));
    for (size_t i = 0; i < expected.size(); ++i)
      fault += mismatch(actual[i], expected[i], toleranceFor(expected[i].dtype()));
  });
  return error + fault;
}

}  // namespace opscope::test
