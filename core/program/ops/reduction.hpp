#pragma once

#include "core/program/program.hpp"

namespace opscope::ops {

enum class ReduceKind : uint8_t { Sum, Mean, Max, Min, Prod, All, Any };

/// (x, axes). With no axes nothing is reduced.
struct Reduce final : Operation {
  Reduce(ReduceKind function, bool keepsAxes) : kind(function), keepDims(keepsAxes) {}
  std::string_view name() const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  /// For each axis of the input, whether it is reduced.
  static std::vector<bool> reducedAxes(size_t rank, const Tensor& axes);

  ReduceKind kind;
  bool keepDims;
};

/// (x), along the last axis.
struct Softmax final : Operation {
  explicit Softmax(bool givesLogarithm = false) : logarithm(givesLogarithm) {}
  std::string_view name() const override { return logarithm ? "LogSoftmax" : "Softmax"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool logarithm;
};

}  // namespace opscope::ops
