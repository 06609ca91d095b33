#pragma once

#include "core/program/rules.hpp"

// Ops that only this backend's passes make. They stand for patterns that are not a simple chain.
namespace opscope::simd {

/// (x) to x * sigmoid(x)
struct Swish final : Operation {
  std::string_view name() const override { return "Swish"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override { return ops::oneShape(ops::shapeOf(inputs, 0)); }
};

/// (x), along the last axis: (x - mean) / sqrt(variance + epsilon) * gains + offsets.
struct LayerNorm final : Operation {
  LayerNorm(bool takesMeanAway, float floor, std::vector<float> factors, std::vector<float> terms)
      : centres(takesMeanAway), epsilon(floor), gains(std::move(factors)), offsets(std::move(terms)) {}
  std::string_view name() const override { return centres ? "LayerNorm" : "RmsNorm"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override { return ops::oneShape(ops::shapeOf(inputs, 0)); }

  bool centres;  ///< otherwise the mean counts as 0
  float epsilon;
  std::vector<float> gains;
  std::vector<float> offsets;
};

/// (a, b), where b has fewer channels and is added to the first of a's.
struct AddToFirstChannels final : Operation {
  std::string_view name() const override { return "Add"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override { return ops::oneShape(ops::shapeOf(inputs, 0)); }
};

}  // namespace opscope::simd
