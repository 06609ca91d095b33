#include "core/frameworks/tflite/targets/kernel_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/targets/litert.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tflite {
namespace {

using Words = std::set<std::string>;

constexpr size_t kUsualRank = 4;
/// A list of axes, sizes or paddings is no longer.
constexpr int64_t kLongestSetting = 16;

const Words kBroadcasting{"ADD",
                          "ATAN2",
                          "BITWISE_XOR",
                          "DIV",
                          "EQUAL",
                          "FLOOR_DIV",
                          "FLOOR_MOD",
                          "GREATER",
                          "GREATER_EQUAL",
                          "LESS",
                          "LESS_EQUAL",
                          "LOGICAL_AND",
                          "LOGICAL_OR",
                          "MAXIMUM",
                          "MINIMUM",
                          "MUL",
                          "NOT_EQUAL",
                          "POW",
                          "PRELU",
                          "RIGHT_SHIFT",
                          "SELECT",
                          "SELECT_V2",
                          "SQUARED_DIFFERENCE",
                          "SUB"};
const Words kRarelyRescaling{"CONCATENATION", "MAXIMUM", "MINIMUM", "PACK", "PAD", "RELU", "RELU6", "SUM"};
const Words kVariadic{"ADD_N", "CONCATENATION", "PACK"};
const Words kWithOptionalOperands{"CONV_2D",           "CONV_3D",         "CONV_3D_TRANSPOSE",
                                  "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"};
const Words kWithAxes{"MEAN",       "REDUCE_ALL",  "REDUCE_ANY", "REDUCE_MAX",
                      "REDUCE_MIN", "REDUCE_PROD", "REVERSE_V2", "SUM"};

struct Operand {
  size_t slot;
  TensorRef tensor;
  const Node* source;
  const DeclaredTensor* declared;
  Shape shape;
};

std::vector<Operand> operandsOf(const NodeView& view) {
  std::vector<Operand> operands;
  for (size_t slot = 0; slot < view.node().inputs.size(); ++slot) {
    const TensorRef input = view.node().inputs[slot];
    if (!input) continue;
    const Node& source = view.graph().node(input.node);
    operands.push_back({slot, input, &source, &source.outputs.at(input.port), shapeOf(view.subject, input)});
  }
  return operands;
}

bool canBeTriedAlone(const Node& node, const std::vector<Operand>& operands) {
  const auto isResource = [](const Operand& operand) { return operand.declared->dtype == DType::Resource; };
  return !operands.empty() && !node.outputs.empty() && std::ranges::none_of(operands, isResource) &&
         std::ranges::count(node.attributes, Attribute::Kind::Function, &Attribute::kind) == 0;
}

Shape withoutMatrix(Shape shape) {
  shape.resize(std::max<size_t>(shape.size(), 2) - 2);
  return shape;
}

void addShapeTraits(const NodeView& view, const std::vector<Operand>& operands, Words& traits) {
  const std::string& op = view.node().op;
  const Shape result = shapeOf(view.subject, {view.id, 0});
  const Shape& first = operands.front().shape;
  size_t rank = result.size();
  for (const Operand& operand : operands) {
    rank = std::max(rank, operand.shape.size());
    if (kBroadcasting.contains(op) && operand.shape != first) traits.insert("broadcast");
    if (op == "BATCH_MATMUL" && withoutMatrix(operand.shape) != withoutMatrix(first)) traits.insert("broadcast");
  }
  if (op == "FULLY_CONNECTED") rank = result.size();  // it flattens its input
  traits.insert(rank < kUsualRank ? "rank0-3" : fmt::format("rank{}", rank));
  if (result.empty() && op == "UNPACK") traits.insert("to-scalars");
  if (std::ranges::count(result, 0) > 0) traits.insert("empty");
  if (operands.size() < 2 || operands[1].shape.empty()) return;
  const int64_t size = operands[1].shape.back();
  if (kWithAxes.contains(op) && size > 1) traits.insert("several-axes");
  const bool endsInBias = op == "Convolution2DTransposeBias" || (op == "TRANSPOSE_CONV" && operands.size() == 4);
  if (endsInBias && operands.back().shape != Shape{operands[1].shape.front()}) traits.insert("broadcast");
  if (first.empty() || first.back() <= 0) return;
  if (op == "CONV_2D" && first.back() != size) traits.insert("grouped");
  if (op == "DEPTHWISE_CONV_2D" && size / first.back() != view.node().intOr("depth_multiplier", 0))
    traits.insert("unstated-multiplier");
}

bool hasNegativeSetting(const Operand& operand) {
  const Tensor& value = operand.source->value;
  const bool isIndex = value.dtype() == DType::Int32 || value.dtype() == DType::Int64;
  return isIndex && value.size() <= kLongestSetting && !operand.declared->quantization &&
         std::ranges::any_of(value.integers(), [](int64_t number) { return number < 0; });
}

void addOperandTraits(const NodeView& view, const std::vector<Operand>& operands, Words& traits) {
  const Node& node = view.node();
  const bool areAllData = kBroadcasting.contains(node.op) || kVariadic.contains(node.op);
  bool isAfterData = false;
  for (const Operand& operand : operands) {
    const Quantization& quantization = operand.declared->quantization;
    if (quantization.scales.size() > 1) traits.insert("per-channel");
    if (kRarelyRescaling.contains(node.op) && quantization && quantization != node.outputs[0].quantization)
      traits.insert("rescaling");
    if (operand.source->boolOr("is_sparse", false)) traits.insert("sparse");
    if (operand.source->isConstant() && operand.source->attribute("block_size") != nullptr) traits.insert(kBlockwise);
    if (const int64_t bits = operand.source->intOr("stored_bits", 0)) traits.insert(fmt::format("{}-bit", bits));
    if (areAllData) continue;
    if (hasNegativeSetting(operand)) traits.insert("negative");
    if (isComputed(view.graph(), operand.tensor) && std::exchange(isAfterData, true))
      traits.insert(fmt::format("computed-operand-{}", operand.slot));
  }
  const DType type = node.outputs[0].dtype;
  if ((type == DType::Int8 || type == DType::UInt8 || type == DType::Int16) && !node.outputs[0].quantization)
    traits.insert("unquantised");
  if (kWithOptionalOperands.contains(node.op) || node.op.ends_with("LSTM"))
    traits.insert(fmt::format("{}-of-{}-operands", operands.size(), node.inputs.size()));
}

/// An older kernel ignores an option that it does not know, so each one that is on counts.
void addOptionTraits(const Node& node, Words& traits) {
  for (const Attribute& option : node.attributes) {
    const std::string& name = option.name;
    const int64_t number = option.ints.size() == 1 ? option.ints[0] : 0;
    const std::string word = option.strings.size() == 1 ? option.strings[0] : "";
    if (name == "pot_scale_int16") {
      if (number == 0 && node.outputs[0].dtype == DType::Int16) traits.insert("any-scale");
    } else if (name == "fused_activation_function") {
      if (word != "NONE") traits.insert(word.starts_with("RELU") ? "fused-RELU" : "fused-" + word);
    } else if (name == "weights_format" || name == "kernel_type" || name == "mode") {
      if (word != "DEFAULT") traits.insert(word);
    } else if (name.starts_with("dilation_")) {
      if (number != 1) traits.insert("dilated");
    } else if (name == "axis") {
      if (number < 0) traits.insert("negative");
    } else if (option.kind == Attribute::Kind::Bool || name == "batch_dims" || name == "ellipsis_mask" ||
               name.ends_with("_axis_mask")) {
      if (number != 0) traits.insert(name);
    }
  }
}

}  // namespace

std::string KernelForm::text() const { return signature + ' ' + joined({traits.begin(), traits.end()}, " "); }

std::optional<KernelForm> kernelFormOf(const NodeView& view) {
  const Node& node = view.node();
  const std::vector<Operand> operands = operandsOf(view);
  if (!isOperator(node) || !canBeTriedAlone(node, operands)) return std::nullopt;
  KernelForm form{.signature = formOf(view.graph(), node)};
  addShapeTraits(view, operands, form.traits);
  addOperandTraits(view, operands, form.traits);
  addOptionTraits(node, form.traits);
  return form;
}

Shape shapeOf(const Subject& subject, TensorRef tensor) {
  const DeclaredShape& declared = subject.graph->node(tensor.node).outputs.at(tensor.port).shape;
  return (declared ? declared : subject.factOf(tensor).knownShape()).value_or(Shape{});
}

bool isComputed(const Graph& graph, TensorRef operand) {
  // Sparse float16 weights are unpacked in two steps.
  for (const char* unpacking : {"DEQUANTIZE", "DENSIFY", "DEQUANTIZE"}) {
    const Node& source = graph.node(operand.node);
    if (source.op == unpacking && !source.inputs.empty() && source.inputs[0]) operand = source.inputs[0];
  }
  return !graph.node(operand.node).isConstant();
}

}  // namespace opscope::tflite
