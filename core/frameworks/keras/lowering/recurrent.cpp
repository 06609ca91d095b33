#include <array>

#include "core/frameworks/keras/lowering/layer.hpp"
#include "core/program/ops/recurrent_layer.hpp"

namespace opscope::keras {
namespace {

using ops::CellKind;

CellKind kindOf(const Layer& layer) {
  const std::string& op = layer.node.op;
  layer.refuseIf(op != "LSTM" && op != "GRU" && op != "SimpleRNN", "two directions");
  if (op == "SimpleRNN") return CellKind::Plain;
  return op == "GRU" ? CellKind::Gru : CellKind::Lstm;
}

ops::CellRules rulesOf(const Layer& layer) {
  const ops::Activation activation = cellActivation(layer, "activation", "tanh");
  return {.kind = kindOf(layer),
          .gate = cellActivation(layer, "recurrent_activation", "sigmoid"),
          .candidate = activation,
          .output = activation,
          .backward = layer.node.boolOr("go_backwards", false),
          .resetsProduct = layer.node.boolOr("reset_after", false),
          .repeatsWhenMasked = !layer.node.boolOr("zero_output_for_mask", false)};
}

/// Keras has an LSTM's gates as input, forget, candidate and output.
Expr inOurOrder(const Expr& gates, CellKind kind) {
  if (kind != CellKind::Lstm) return gates;
  const Exprs parts = split(gates, -1, 4);
  return concat({parts[0], parts[3], parts[1], parts[2]}, -1);
}

Expr reversedInTime(const Expr& x) { return slice(x, 1, -1, -kToTheEnd, -1); }

/// The output, whose steps are in the order of the input's, and then the states.
Exprs oneDirection(const Layer& layer, const Expr& mask, Exprs states) {
  const ops::CellRules rules = rulesOf(layer);
  const Expr x = transpose(layer.x(), {1, 0, 2});
  const Expr weights = inOurOrder(layer.weight("recurrent_kernel"), rules.kind);
  const Expr none = x.constant(Tensor(DType::Float32, {0}));
  Exprs biases{layer.weightIf("use_bias", "bias"), none};
  if (biases[0] && biases[0].rank() == 2) biases = split(reshape(biases[0], {-1}), 0, 2);
  const Expr drive = plusAny(matMul(x, inOurOrder(layer.weight("kernel"), rules.kind)),
                             biases[0] ? inOurOrder(biases[0], rules.kind) : Expr());
  states.resize(2, broadcastTo(x.like(0), concat({sizeOf(x, 1), sizeOf(weights, 0)}, 0)));
  Exprs results = computeAll(ops::RecurrentLayer(rules), {drive, weights, states[0], states[1], biases[1], none,
                                                          mask ? transpose(cast(mask, DType::Float32), {1, 0}) : none});
  results[0] = layer.node.boolOr("return_sequences", false) ? transpose(results[0], {1, 0, 2}) : results[1];
  results.resize(rules.kind == CellKind::Lstm ? 3 : 2);
  return results;
}

/// They are a keyword, or follow the input.
Exprs firstStatesOf(const Layer& layer) {
  const Exprs inputs = layer.all(kInput);
  return inputs.size() > 1 ? Exprs(inputs.begin() + 1, inputs.end()) : layer.all("initial_state");
}

Results recurrent(const Layer& layer) {
  layer.refuseIf(layer.node.boolOr("time_major", false), "time_major");
  Exprs results = oneDirection(layer, layer.maskOf(0), firstStatesOf(layer));
  if (layer.node.boolOr("go_backwards", false) && layer.node.boolOr("return_sequences", false))
    results[0] = reversedInTime(results[0]);
  return results;
}

Exprs merged(const std::string& mode, const Expr& forward, const Expr& backward) {
  if (mode == "concat") return {concat({forward, backward}, -1)};
  if (mode == "sum" || mode == "ave") return {(forward + backward) / (mode == "ave" ? 2 : 1)};
  return mode == "mul" ? Exprs{forward * backward} : Exprs{forward, backward};
}

Results bidirectional(const Layer& layer) {
  const bool hasOwnBackward = layer.node.attribute("backward_layer") != nullptr;
  std::array ways{layer.inner("layer", "forward/", layer.x()),
                  layer.inner(hasOwnBackward ? "backward_layer" : "layer", "backward/", layer.x())};
  layer.refuseIf(ways[0].node.boolOr("go_backwards", false), "a first layer that goes backwards");
  ways[1].node.set(Attribute::ofBool("go_backwards", true));
  const Exprs states = firstStatesOf(layer);
  const auto middle = states.begin() + std::ssize(states) / 2;
  const Expr mask = layer.maskOf(0);
  for (Layer& way : ways)
    way.node.set(Attribute::ofBool("zero_output_for_mask", layer.library() != Library::TensorFlowJs));
  const Exprs forward = oneDirection(ways[0], mask, {states.begin(), middle});
  const Exprs backward = oneDirection(ways[1], mask, {middle, states.end()});
  Exprs results = merged(layer.node.stringOr("merge_mode", ""), forward[0], backward[0]);
  results.insert(results.end(), forward.begin() + 1, forward.end());
  results.insert(results.end(), backward.begin() + 1, backward.end());
  return results;
}

}  // namespace

void addRecurrent(LayerRules& rules) {
  rules["SimpleRNN"] = rules["GRU"] = rules["LSTM"] = recurrent;
  rules["Bidirectional"] = bidirectional;
}

}  // namespace opscope::keras
