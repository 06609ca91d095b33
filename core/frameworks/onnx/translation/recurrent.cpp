#include <algorithm>
#include <array>

#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/recurrent_layer.hpp"

namespace opscope::onnx {
namespace {

using ops::CellKind;
using ops::RecurrentLayer;

/// What an ONNX layer takes in the place of the finished sums.
struct Drive {
  ValueId x = -1;
  Tensor weights;  ///< [features, gates * cells], or the other way round
  bool isTransposed = false;
  Tensor bias;
};

/// Null where no op of this program makes the value from another and a constant.
const Op* producerWithConstant(const Program& program, ValueId value) {
  const auto found = std::ranges::find_if(program.ops, [&](const Op& op) { return op.outputs == std::vector{value}; });
  return found != program.ops.end() && found->inputs.size() == 2 && program.values[found->inputs[1]].constant ? &*found
                                                                                                              : nullptr;
}

std::optional<Drive> driveOf(const OpView& view) {
  const Program& program = view.program;
  const auto constantOf = [&](const Op* op) { return program.values[op->inputs[1]].constant.tensor(); };
  Drive drive{.bias = Tensor(DType::Float32, {view.tensor(RecurrentLayer::Weights).dim(1)})};
  const Op* op = producerWithConstant(program, view.op.inputs[RecurrentLayer::Drive]);
  if (const auto* sum = op != nullptr ? op->as<ops::Binary>() : nullptr) {
    if (sum->kind != ops::BinaryKind::Add || constantOf(op).shape() != drive.bias.shape()) return std::nullopt;
    drive.bias = constantOf(op);
    op = producerWithConstant(program, op->inputs[0]);
  }
  const auto* product = op != nullptr ? op->as<ops::MatMul>() : nullptr;
  if (product == nullptr || product->transposeA || constantOf(op).rank() != 2) return std::nullopt;
  return Drive{op->inputs[0], constantOf(op), product->transposeB, drive.bias};
}

/// Throws for one that ONNX lacks.
void addActivation(const ops::Activation& activation, std::vector<Attribute>& attributes) {
  using enum ops::Activation::Kind;
  constexpr std::array kNames{"Affine",     "Relu",    "LeakyRelu",   "ThresholdedRelu",
                              "",           "Sigmoid", "HardSigmoid", "Tanh",
                              "ScaledTanh", "Elu",     "Softsign",    "Softplus"};
  const auto [kind, alpha, beta] = activation;
  if (kind == Clip) fail("ONNX's recurrent layers cannot clip");
  attributes[0].strings.emplace_back(kNames.at(static_cast<size_t>(kind)));
  const bool takesBeta = kind == Affine || kind == HardSigmoid || kind == ScaledTanh;
  if (takesBeta || kind == LeakyRelu || kind == Thresholded || kind == Elu) attributes[1].floats.push_back(alpha);
  if (takesBeta) attributes[2].floats.push_back(beta);
}

std::vector<Attribute> attributesOf(const ops::CellRules& rules, int64_t cells) {
  std::vector attributes{Attribute::ofStrings("activations", {}), Attribute::ofFloats("activation_alpha", {}),
                         Attribute::ofFloats("activation_beta", {})};
  if (rules.kind != CellKind::Plain) addActivation(rules.gate, attributes);
  addActivation(rules.candidate, attributes);
  if (rules.kind == CellKind::Lstm) addActivation(rules.output, attributes);
  std::erase_if(attributes,
                [](const Attribute& attribute) { return attribute.strings.empty() && attribute.floats.empty(); });
  attributes.push_back(Attribute::ofInt("hidden_size", cells));
  if (rules.backward) attributes.push_back(Attribute::ofString("direction", "reverse"));
  if (rules.clip > 0) attributes.push_back(Attribute::ofFloat("clip", rules.clip));
  if (rules.kind == CellKind::Gru)
    attributes.push_back(Attribute::ofInt("linear_before_reset", rules.resetsProduct ? 1 : 0));
  if (rules.couplesForget) attributes.push_back(Attribute::ofInt("input_forget", 1));
  return attributes;
}

/// ONNX has an axis for the directions in front of everything.
TensorRef oneWay(Emitter& out, const Tensor& tensor) {
  Shape shape = tensor.shape();
  shape.insert(shape.begin(), 1);
  return tensor.size() == 0 ? TensorRef() : out.constant(tensor.reshaped(shape));
}

Tensor bothBiases(const Tensor& ofInput, const Tensor& ofState) {
  Tensor both(DType::Float32, {2 * ofInput.size()});
  std::ranges::copy(ofInput.values<float>(), both.data<float>());
  std::ranges::copy(ofState.values<float>(), both.data<float>() + ofInput.size());
  return both;
}

}  // namespace

Emit recurrentFor(const OpView& view) {
  const auto* op = view.as<RecurrentLayer>();
  const std::optional<Drive> found =
      op != nullptr && view.tensor(RecurrentLayer::Mask).size() == 0 ? driveOf(view) : std::nullopt;
  if (!found || !view.isConstant(RecurrentLayer::StateBias) || !view.isConstant(RecurrentLayer::Peepholes)) return {};
  const CellKind kind = op->rules.kind;
  const std::vector<Attribute> attributes = attributesOf(op->rules, view.tensor(RecurrentLayer::Weights).dim(0));
  return [drive = *found, kind, attributes](Emitter& out, const OpView& own) {
    const auto first = [&](size_t which) {
      return out.add("Unsqueeze", {out.in(own.op.inputs[which]), out.longs({0})});
    };
    std::vector inputs{out.in(drive.x),
                       oneWay(out, drive.isTransposed ? drive.weights : out.transposed(drive.weights, {1, 0})),
                       oneWay(out, out.transposed(own.tensor(RecurrentLayer::Weights), {1, 0})),
                       oneWay(out, bothBiases(drive.bias, own.tensor(RecurrentLayer::StateBias))),
                       TensorRef(),
                       first(RecurrentLayer::State)};
    if (kind == CellKind::Lstm)
      inputs.insert(inputs.end(), {first(RecurrentLayer::Cell), oneWay(out, own.tensor(RecurrentLayer::Peepholes))});
    const char* name = kind == CellKind::Gru ? "GRU" : "RNN";
    const int32_t ports = kind == CellKind::Lstm ? 3 : 2;
    const NodeId layer = out.add(kind == CellKind::Lstm ? "LSTM" : name, inputs, attributes, ports).node;
    for (int32_t port = 0; port < ports; ++port)
      out.set(own.op.outputs[port], out.add("Squeeze", {{layer, port}, out.longs({port == 0 ? 1 : 0})}));
  };
}

}  // namespace opscope::onnx
