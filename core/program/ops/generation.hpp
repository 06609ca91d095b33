#pragma once

#include "core/program/program.hpp"

// Ops that make more elements than they are given.
namespace opscope::ops {

/// (x, shape). With a scalar x this is Fill; with a ShapeOf it is ZerosLike.
struct BroadcastTo final : Operation {
  std::string_view name() const override { return "BroadcastTo"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (shape, shape) to the shape that they broadcast to.
struct BroadcastArgs final : Operation {
  std::string_view name() const override { return "BroadcastArgs"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x, multiples [rank])
struct Tile final : Operation {
  std::string_view name() const override { return "Tile"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (start, limit, step), of one type.
struct Range final : Operation {
  std::string_view name() const override { return "Range"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

enum class Distribution : uint8_t { Uniform, Normal, TruncatedNormal };

/// (shape) to float32: uniform in [0, 1), or normal about 0 with a deviation of 1. Each run gives other numbers.
struct Random final : Operation {
  explicit Random(Distribution kind) : distribution(kind) {}
  std::string_view name() const override { return "Random"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  bool isPure() const override { return false; }

  Distribution distribution;
};

/// (logits [batch, classes], count) to int64 [batch, count].
struct Multinomial final : Operation {
  std::string_view name() const override { return "Multinomial"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  bool isPure() const override { return false; }
};

}  // namespace opscope::ops
