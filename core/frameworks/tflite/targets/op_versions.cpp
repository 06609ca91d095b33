#include "core/frameworks/tflite/targets/op_versions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/frameworks/tflite/targets/litert.hpp"

namespace opscope::tflite {
namespace {

using enum DType;

/// Where a type that is not quantised came later than its op.
const std::map<std::pair<std::string_view, DType>, int32_t> kVersionsByType{{{"ABS", Int32}, 5},
                                                                            {{"ADD", Int64}, 4},
                                                                            {{"ARG_MAX", Bool}, 3},
                                                                            {{"ARG_MIN", Bool}, 3},
                                                                            {{"FILL", Bool}, 2},
                                                                            {{"FLOOR_DIV", Float32}, 2},
                                                                            {{"GATHER", Bool}, 3},
                                                                            {{"GATHER_ND", Bool}, 5},
                                                                            {{"MUL", Int64}, 5},
                                                                            {{"RANGE", Int64}, 2},
                                                                            {{"REVERSE_V2", Bool}, 2},
                                                                            {{"SIGN", Int32}, 2},
                                                                            {{"SPARSE_TO_DENSE", Int64}, 2},
                                                                            {{"SPLIT", Int32}, 3},
                                                                            {{"STRIDED_SLICE", Bool}, 3},
                                                                            {{"SUB", Int64}, 4},
                                                                            {{"TRANSPOSE", Bool}, 3},
                                                                            {{"UNPACK", Bool}, 3}};

const std::map<std::string_view, int32_t> kVersionsAboveRank4{
    {"DIV", 2},    {"MAXIMUM", 3}, {"MINIMUM", 3},       {"PAD", 4}, {"PADV2", 4},
    {"SELECT", 3}, {"SLICE", 5},   {"STRIDED_SLICE", 4}, {"SUB", 3}, {"TRANSPOSE", 4}};

const std::map<DType, int32_t> kCastVersions{{UInt32, 2},  {Int8, 3},    {UInt16, 4},
                                             {Float16, 5}, {Float64, 5}, {BFloat16, 7}};

/// Their versions also depend on what is not looked at here.
bool hasOtherVersions(std::string_view op) {
  static const std::set<std::string_view> kOps{"DYNAMIC_UPDATE_SLICE", "FAKE_QUANT", "RNN", "SVDF"};
  return kOps.contains(op) || op.ends_with("LSTM") || op.ends_with("_RNN") || op.starts_with("BUILTIN_");
}

const DeclaredTensor& operandOf(const Graph& graph, const Node& node, size_t slot) {
  static const DeclaredTensor kNone;
  if (slot >= node.inputs.size() || !node.inputs[slot]) return kNone;
  return graph.node(node.inputs[slot].node).outputs.at(node.inputs[slot].port);
}

int64_t channelsOf(const DeclaredTensor& tensor) {
  return tensor.shape && !tensor.shape->empty() ? tensor.shape->back() : -1;
}

int32_t versionOfLayer(const Graph& graph, const Node& node) {
  const std::string& op = node.op;
  const int64_t channels = channelsOf(operandOf(graph, node, 0));
  if (op == "CONV_2D") return channels > 0 && channels != channelsOf(operandOf(graph, node, 1)) ? 6 : 1;
  if (op == "DEPTHWISE_CONV_2D")
    return node.intOr("dilation_w_factor", 1) != 1 || node.intOr("dilation_h_factor", 1) != 1 ? 2 : 1;
  if (op == "TRANSPOSE_CONV" && node.stringOr("fused_activation_function", "NONE") != "NONE") return 4;
  if (op == "TRANSPOSE_CONV") return node.inputs.size() > 3 ? 3 : 1;
  if (op == "FULLY_CONNECTED" && node.inputs.size() < 3) return 6;
  return op == "FULLY_CONNECTED" && node.boolOr("keep_num_dims", false) ? 5 : 1;
}

int32_t versionOfOptions(const Graph& graph, const Node& node) {
  const std::string& op = node.op;
  const auto isOn = [&](std::string_view option) {
    const Attribute* attribute = node.attribute(option);
    return attribute != nullptr && !attribute->ints.empty() && attribute->ints[0] != 0;
  };
  if (op == "BROADCAST_TO") return 2;
  if (op == "BATCH_TO_SPACE_ND" || op == "SPACE_TO_BATCH_ND") return highestRankOf(graph, node) == 4 ? 1 : 3;
  if (op == "GATHER" && isOn("batch_dims")) return 5;
  if (op == "STRIDED_SLICE" && isOn("offset")) return 8;
  if (op == "STRIDED_SLICE" && (isOn("ellipsis_mask") || isOn("new_axis_mask"))) return 6;
  if (op == "TRANSPOSE" && highestRankOf(graph, node) > 5) return 6;
  if (op == "WHERE") return operandOf(graph, node, 0).dtype == Bool ? 1 : 2;
  if (isOn("half_pixel_centers") || (op == "RESIZE_NEAREST_NEIGHBOR" && isOn("align_corners"))) return 3;
  return versionOfLayer(graph, node);
}

std::optional<int32_t> versionOfDequantize(const DeclaredTensor& stored) {
  if (stored.dtype == Float16) return 3;
  if (stored.dtype == UInt8 && stored.quantization.scales.size() == 1) return 1;
  if (stored.dtype != Int8) return std::nullopt;
  return stored.quantization.scales.size() > 1 ? 5 : 2;
}

template <typename Key>
int32_t versionIn(const std::map<Key, int32_t>& versions, const std::type_identity_t<Key>& key) {
  const auto found = versions.find(key);
  return found == versions.end() ? 1 : found->second;
}

}  // namespace

std::optional<int32_t> lowestVersionOf(const Graph& graph, const Node& node) {
  if (node.isCustom || node.outputs.empty() || hasOtherVersions(node.op)) return std::nullopt;
  const auto isPacked = [&](TensorRef input) { return input && graph.node(input.node).intOr("stored_bits", 0) != 0; };
  if (std::ranges::any_of(node.inputs, isPacked)) return std::nullopt;
  const DType from = operandOf(graph, node, 0).dtype;
  const DType to = node.outputs[0].dtype;
  if (node.op == "DEQUANTIZE") return versionOfDequantize(operandOf(graph, node, 0));
  if (node.op == "CAST") return std::max(versionIn(kCastVersions, from), versionIn(kCastVersions, to));
  const auto isPlain = [](DType type) { return type == Float32 || type == Int32 || type == Int64 || type == Bool; };
  for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
    if (node.inputs[slot] && !isPlain(operandOf(graph, node, slot).dtype)) return std::nullopt;
  }
  if (!isPlain(to)) return std::nullopt;
  const DType type = node.op.starts_with("ARG_") ? from : to;
  const int32_t byRank = highestRankOf(graph, node) > 4 ? versionIn(kVersionsAboveRank4, node.op) : 1;
  return std::max({versionIn(kVersionsByType, {node.op, type}), byRank, versionOfOptions(graph, node)});
}

}  // namespace opscope::tflite
