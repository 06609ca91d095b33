#pragma once

#include "core/program/program.hpp"

// Ops that trade blocks of space for images or channels.
namespace opscope::ops {

/// (x [batch, spatial..., rest...], block [spatial], paddings [spatial, 2])
struct SpaceToBatch final : Operation {
  std::string_view name() const override { return "SpaceToBatch"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x [batch, spatial..., rest...], block [spatial], crops [spatial, 2])
struct BatchToSpace final : Operation {
  std::string_view name() const override { return "BatchToSpace"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x NHWC)
struct SpaceToDepth final : Operation {
  explicit SpaceToDepth(int64_t side) : block(side) {}
  std::string_view name() const override { return "SpaceToDepth"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t block;
};

/// (x NHWC)
struct DepthToSpace final : Operation {
  explicit DepthToSpace(int64_t side) : block(side) {}
  std::string_view name() const override { return "DepthToSpace"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t block;
};

}  // namespace opscope::ops
