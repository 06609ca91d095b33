#include "core/frameworks/onnx/lowering/activations.hpp"
#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/recurrent_layer.hpp"

namespace opscope::onnx {
namespace {

using ops::CellKind;

enum Input : uint8_t { X, Weights, StateWeights, Biases, Lengths, FirstState, FirstCell, Peepholes };

/// The alphas and the betas go, in order, to those activations that take one.
std::vector<ops::Activation> activationsOf(const Node& node) {
  using enum ops::Activation::Kind;
  size_t alphas = 0;
  size_t betas = 0;
  const auto next = [&](const char* name, size_t& used) {
    const Attribute* values = node.attribute(name);
    return values != nullptr && used < values->floats.size() ? std::optional(values->floats[used++]) : std::nullopt;
  };
  std::vector<ops::Activation> activations;
  for (const std::string& name : node.strings("activations")) {
    const ops::Activation::Kind kind = requiredActivation(name).kind;
    const bool takesBeta = kind == Affine || kind == HardSigmoid || kind == ScaledTanh;
    const bool takesAlpha = takesBeta || kind == LeakyRelu || kind == Thresholded || kind == Elu;
    const std::optional<double> alpha = takesAlpha ? next("activation_alpha", alphas) : std::nullopt;
    activations.push_back(requiredActivation(name, alpha, takesBeta ? next("activation_beta", betas) : std::nullopt));
  }
  return activations;
}

ops::CellRules rulesOf(const Node& node, CellKind kind, size_t direction) {
  ops::CellRules rules{.kind = kind,
                       .clip = static_cast<float>(node.floatOr("clip", 0)),
                       .backward = direction == 1 || node.stringOr("direction", "") == "reverse",
                       .resetsProduct = node.boolOr("linear_before_reset", false),
                       .couplesForget = node.boolOr("input_forget", false)};
  std::vector<ops::Activation*> places{&rules.candidate};
  if (kind != CellKind::Plain) places.insert(places.begin(), &rules.gate);
  if (kind == CellKind::Lstm) places.push_back(&rules.output);
  const std::vector<ops::Activation> stated = activationsOf(node);
  if (stated.empty()) return rules;
  if (stated.size() < (direction + 1) * places.size()) fail("it names too few activations. Export the model again");
  for (size_t i = 0; i < places.size(); ++i) *places[i] = stated[direction * places.size() + i];
  return rules;
}

/// `x` is [time, batch, features].
Exprs oneDirection(const Call& call, CellKind kind, const Expr& x, size_t direction) {
  const Expr none = x.constant(Tensor(DType::Float32, {0}));
  const auto own = [&](Input which, int64_t axis = 0) {
    const Expr index = x.constant(Tensor::scalar(static_cast<int32_t>(direction)));
    return cast(gather(call[which], index, axis), DType::Float32);
  };
  const Expr zeros = broadcastTo(x.like(0), concat({sizeOf(x, 1), sizeOf(call[StateWeights], 2)}, 0));
  const auto first = [&](Input which) {
    return call.optional(which) ? own(which, call.node.intOr("layout", 0)) : zeros;
  };
  const Exprs biases = call.optional(Biases) ? split(own(Biases), 0, 2) : Exprs{{}, none};
  Expr mask = none;
  if (call.optional(Lengths))
    mask = cast(expandDims(countTo(sizeOf(x, 0)), 1) < cast(call[Lengths], DType::Int32), DType::Float32);
  return computeAll(
      ops::RecurrentLayer(rulesOf(call.node, kind, direction)),
      {plusAny(matMul(x, own(Weights), false, true), biases[0]), transpose(own(StateWeights), {1, 0}),
       first(FirstState), first(FirstCell), biases[1], call.optional(Peepholes) ? own(Peepholes) : none, mask});
}

Results recurrent(const Call& call, CellKind kind) {
  const bool isBatchFirst = call.node.boolOr("layout", false);
  const Expr x = cast(isBatchFirst ? transpose(call[X], {1, 0, 2}) : call[X], DType::Float32);
  const size_t directions = call.node.stringOr("direction", "") == "bidirectional" ? 2 : 1;
  std::vector<Exprs> parts(3);
  for (size_t direction = 0; direction < directions; ++direction) {
    const Exprs outputs = oneDirection(call, kind, x, direction);
    for (size_t port = 0; port < parts.size(); ++port) parts[port].push_back(expandDims(outputs[port], -3));
  }
  Exprs results;
  for (size_t port = 0; port < parts.size(); ++port) {
    const Expr joined = cast(concat(parts[port], -3), call[X].dtype());
    results.push_back(isBatchFirst ? transpose(joined, port == 0 ? Shape{2, 0, 1, 3} : Shape{1, 0, 2}) : joined);
  }
  return results;
}

}  // namespace

void addRecurrent(OpRules& rules) {
  rules["RNN"] = {[](const Call& call) { return recurrent(call, CellKind::Plain); }};
  rules["GRU"] = {[](const Call& call) { return recurrent(call, CellKind::Gru); }};
  rules["LSTM"] = {[](const Call& call) { return recurrent(call, CellKind::Lstm); }};
}

}  // namespace opscope::onnx
