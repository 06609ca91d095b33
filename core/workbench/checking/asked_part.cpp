#include "core/workbench/checking/asked_part.hpp"

#include <algorithm>

#include "core/formats/reading.hpp"
#include "core/framework/dialect.hpp"
#include "core/lower/analysis.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/engine/backends.hpp"

namespace opscope {
namespace {

/// Takes all that the request says about a tensor out of it, and gives the shape among that.
std::optional<Shape> takeShape(const Graph& graph, TensorRef tensor, RunRequest& request) {
  const auto isAboutIt = [&](const InputChoice& choice) { return findTensor(graph, choice.name) == tensor; };
  std::optional<Shape> shape;
  for (const InputChoice& choice : request.inputs) {
    if (!isAboutIt(choice)) continue;
    if (choice.fill || !choice.file.empty()) fail("it is also fed. Leave out either --pin, or its --input or --fill");
    if (choice.shape) shape = choice.shape;
  }
  std::erase_if(request.inputs, isAboutIt);
  return shape;
}

DeclaredTensor declarationOf(const Graph& graph, TensorRef tensor) {
  const Node& node = graph.node(tensor.node);
  if (node.function != kMainGraph) fail("it lies inside a function. Pin the input that is passed to it");
  if (node.isPlaceholder()) return node.outputs.at(0);
  const std::vector<Fact> facts = analyse(graph, {}, {tensor}, constantEvaluator()).nodeFacts[tensor.node];
  if (facts.size() != 1 || tensor.port != 0) fail("it is not its node's only output. Pin a tensor before or after it");
  DeclaredTensor declared = node.outputs.empty() ? DeclaredTensor{} : node.outputs[0];
  declared.dtype = facts[0].dtype;
  declared.shape = facts[0].knownShape();
  return declared;
}

Tensor filledWith(double value, DType dtype, const Shape& shape) {
  if (elementSize(dtype) == 0) fail("it is a {}, and only numbers and booleans can be pinned", dtypeName(dtype));
  if (!isFloating(dtype) && Tensor::scalar(value).converted(dtype).numberAt(0) != value)
    fail("its type, {}, cannot hold {}. Give a value of that type", dtypeName(dtype), value);
  Tensor values(DType::Float64, shape);
  std::ranges::fill(values.values<double>(), value);
  return values.converted(dtype);
}

void applyPin(Graph& graph, const Pin& pin, RunRequest& request) {
  const TensorRef tensor = findTensor(graph, pin.name);
  DeclaredTensor declared = declarationOf(graph, tensor);
  if (const std::optional<Shape> shape = takeShape(graph, tensor, request)) {
    requireFit(*shape, declared.shape);
    declared.shape = shape;
  }
  // Keras leaves the learning phase without a shape.
  const Shape shape = declared.shape.value_or(Shape{});
  if (!isFullyKnown(shape)) fail("its shape {} is open. Give it with --shape", shapeText(shape));
  declared.shape = shape;
  Node& node = graph.nodes[tensor.node];
  node = makeConstant(node.name, filledWith(pin.value, declared.dtype, shape));
  node.outputs = {declared};
  std::erase_if(graph.inputs, [&](const Endpoint& input) { return input.tensor == tensor; });
}

}  // namespace

Graph askedPart(const Graph& graph, const RunRequest& request) {
  std::vector<rewrite::CutInput> inputs;
  for (const InputChoice& choice : request.inputs) {
    const TensorRef tensor = findTensor(graph, choice.name);
    if (std::ranges::count(inputs, tensor, &rewrite::CutInput::tensor) == 0) inputs.push_back({tensor});
    if (!choice.shape) continue;
    std::ranges::find(inputs, tensor, &rewrite::CutInput::tensor)->shape = choice.shape;
    const Node& node = graph.node(tensor.node);
    if (node.isPlaceholder())
      within("the input", choice.name, [&] { requireFit(*choice.shape, node.outputs.at(0).shape); });
  }
  std::vector<TensorRef> outputs;
  outputs.reserve(request.outputs.size());
  for (const std::string& name : request.outputs) outputs.push_back(findTensor(graph, name));
  if (outputs.empty() && graph.outputs.empty())
    fail("the model has no outputs: each node feeds another, as in a cycle. Name one with --output");
  return rewrite::pruned(rewrite::cut(graph, inputs, outputs, constantEvaluator()));
}

Graph withPins(Graph graph, const std::vector<Pin>& pins, RunRequest& request) {
  for (const Pin& pin : pins) within("the pinned tensor", pin.name, [&] { applyPin(graph, pin, request); });
  return graph;
}

Graph withBranchesFolded(const Graph& graph, const RunRequest& request) {
  const rewrite::RuleBook* rules = graph.dialect->repairRules();
  if (rules == nullptr) return graph;
  return rewrite::pruned(rules->foldBranches(askedPart(graph, request), constantEvaluator()).graph);
}

}  // namespace opscope
