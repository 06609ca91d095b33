#include "core/frameworks/tensorflow/repair/quantized_weights.hpp"

#include <algorithm>
#include <cmath>

namespace opscope::rewrite {
namespace {

/// The line through the lowest and the highest level. Nothing where other values lie off it, as with a scale for each
/// channel.
std::optional<Quantization> lineThrough(std::span<const int32_t> levels, std::span<const float> values) {
  constexpr double kRounding = 4e-7;
  const auto [lowest, highest] = std::ranges::minmax_element(levels);
  const double first = values[lowest - levels.begin()];
  const double last = values[highest - levels.begin()];
  const double scale = *lowest == *highest ? 1 : (last - first) / (*highest - *lowest);
  const double tolerance = kRounding * std::max(std::abs(first), std::abs(last));
  for (size_t i = 0; i < levels.size(); ++i) {
    const bool isOnLine = std::abs(first + scale * (levels[i] - *lowest) - values[i]) <= tolerance;
    if (!isOnLine) return std::nullopt;
  }
  return Quantization{.scales = {static_cast<float>(scale)}, .offset = first};
}

/// The constant in as few bits as its levels need.
Node weightOf(const Tensor& stored, const Tensor& values) {
  Node weight = makeConstant("", values);
  if (values.dtype() != DType::Float32 || values.size() == 0) return weight;
  const Tensor whole = stored.converted(DType::Int32);
  const std::span<const int32_t> levels = whole.values<int32_t>();
  const auto [lowest, highest] = std::ranges::minmax(levels);
  const int64_t range = int64_t{highest} - lowest;
  const auto line = range > UINT16_MAX ? std::nullopt : lineThrough(levels, values.values<float>());
  if (!line) return weight;
  Tensor steps(DType::Int32, values.shape());
  std::ranges::transform(levels, steps.values<int32_t>().begin(),
                         [from = lowest](int32_t level) { return level - from; });
  weight.value = steps.converted(range > UINT8_MAX ? DType::UInt16 : DType::UInt8);
  weight.outputs.at(0).quantization = *line;
  return weight;
}

}  // namespace

std::optional<Patch> asQuantizedWeight(const Knowledge& known, NodeId id, const Evaluator& /*evaluator*/) {
  const Node& node = known.graph().node(id);
  if (node.op != "Dequantize" || node.inputs.empty()) return std::nullopt;
  const Constant& stored = known.certain.factOf(node.inputs[0]).constant;
  const Constant& values = known.certain.factOf({id}).constant;
  if (!stored || !values || stored.tensor().shape() != values.tensor().shape()) return std::nullopt;
  Patch patch{.label = "Dequantize folded into its weight", .node = id};
  patch.fragment.outputs = {{.tensor = {patch.fragment.add(weightOf(stored.tensor(), values.tensor()))}}};
  return patch;
}

}  // namespace opscope::rewrite
