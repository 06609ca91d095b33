// Batch norms, folded into the weights before them or as plain arithmetic.
#include <algorithm>

#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"

namespace opscope::rewrite {
namespace {

using lowering::tensorflow::isChannelsFirst;

const std::vector<std::string>& batchNorms() {
  static const std::vector<std::string> kOps{"BatchNormWithGlobalNormalization", "FusedBatchNorm", "FusedBatchNormV2",
                                             "FusedBatchNormV3"};
  return kOps;
}

bool isTraining(const Node& node) { return node.op != batchNorms()[0] && node.boolOr("is_training", true); }

/// The mean and the variance of each channel of the node's first input.
std::pair<Expr, Expr> momentsOf(Sketch& sketch) {
  const Expr rows = reshapeTo(sketch.input(0), {sketch.ints({-1}), shapeOf(sketch.input(1))});
  const Expr mean = reduce("Mean", rows, sketch.ints({0}));
  const Expr distances = rows - mean;
  return {mean, reduce("Mean", distances * distances, sketch.ints({0}))};
}

/// A batch norm as x * factor + shift.
std::optional<std::pair<Expr, Expr>> factorAndShift(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isOld = node.op == batchNorms()[0];
  if (isChannelsFirst(node)) return std::nullopt;
  const auto [mean, variance] =
      isTraining(node) ? momentsOf(sketch) : std::pair(sketch.input(isOld ? 1 : 3), sketch.input(isOld ? 2 : 4));
  Expr factor =
      unary("Rsqrt", variance + (isOld ? node.floatOr("variance_epsilon", 0.001) : node.floatOr("epsilon", 0.0001)));
  if (!isOld || node.boolOr("scale_after_normalization", true)) factor = factor * sketch.input(isOld ? 4 : 1);
  return std::pair(factor, sketch.input(isOld ? 3 : 2) - mean * factor);
}

bool hasOneReader(const Graph& graph, TensorRef tensor) {
  int64_t readers = std::ranges::count(graph.outputs, tensor, &Endpoint::tensor);
  for (const Node& node : graph.nodes) readers += std::ranges::count(node.inputs, tensor);
  return readers == 1;
}

Results foldBatchNorm(Sketch& sketch) {
  const Graph& graph = sketch.knowledge.graph();
  const Node& convolution = graph.node(sketch.node.inputs.at(0).node);
  const bool isDepthwise = convolution.op == "DepthwiseConv2dNative";
  if ((convolution.op != "Conv2D" && !isDepthwise) || isChannelsFirst(convolution) || convolution.inputs.size() < 2 ||
      isTraining(sketch.node))
    return {};
  const Fact& weights = sketch.knowledge.certain.factOf(convolution.inputs[1]);
  const auto terms = factorAndShift(sketch);
  if (!terms || !weights.constant || weights.shape->size() != 4 || !hasOneReader(graph, sketch.node.inputs[0]))
    return {};
  const Expr factor = isDepthwise ? reshape(terms->first, {(*weights.shape)[2], -1}) : terms->first;
  const Expr scaled =
      sketch.like(convolution, {sketch.use(convolution.inputs[0]), sketch.use(convolution.inputs[1]) * factor});
  return sketch.op("BiasAdd", {scaled, terms->second});
}

Results expandBatchNorm(Sketch& sketch) {
  const auto terms = factorAndShift(sketch);
  return terms ? Results(sketch.input(0) * terms->first + terms->second) : Results();
}

}  // namespace

Rule batchNormFoldingRule() { return {batchNorms(), "folded into the convolution before it", foldBatchNorm}; }

Rules normalizationRules() { return {{batchNorms(), "as a product and a sum", expandBatchNorm}}; }

}  // namespace opscope::rewrite
