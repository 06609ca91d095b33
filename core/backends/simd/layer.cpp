#include "core/backends/simd/layer.hpp"

namespace opscope::simd {

std::vector<float> Epilogue::bias(Range channels) const {
  std::vector<float> sum(channels.size());
  for (const Constant& term : biases) {
    std::ranges::transform(sum, perChannel(term.tensor(), channels), sum.begin(), std::plus());
  }
  return sum;
}

PackedRectifier::PackedRectifier(const Epilogue& epilogue, Range channels, int64_t lanes)
    : rectifier_(epilogue.rectifier) {
  if (!epilogue.slopes) return;
  slopes_ = perChannel(epilogue.slopes.tensor(), channels);
  slopes_.resize(roundUp(channels.size(), lanes));
}

bool Layer::isPointwise() const {
  const auto isIdentity = [](const ops::AxisGeometry& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.padBefore == 0 && axis.input == axis.output;
  };
  return groups == 1 && isIdentity(geometry.y) && isIdentity(geometry.x);
}

std::vector<float> perChannel(const Tensor& constant, Range channels) {
  const std::span<const float> values = constant.values<float>();
  if (values.size() == 1) return std::vector<float>(channels.size(), values[0]);
  return {values.begin() + channels.begin, values.begin() + channels.end};
}

bool isPerChannel(const Fact& fact, const Shape& shape) {
  if (!fact.constant || fact.dtype != DType::Float32 || !fact.shape || fact.shape->size() > shape.size()) return false;
  const int64_t count = elementCount(*fact.shape);
  return count == 1 || (count == fact.shape->back() && count == shape.back());
}

bool isBinary(const Op& op, ops::BinaryKind kind) {
  const auto* binary = op.as<ops::Binary>();
  return binary != nullptr && binary->kind == kind;
}

Tensor alignedFloats(int64_t count) { return {DType::Float32, {count}}; }

}  // namespace opscope::simd
