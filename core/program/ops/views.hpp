#pragma once

#include "core/program/program.hpp"

// Ops that read or change only a tensor's shape.
namespace opscope::ops {

struct View : Operation {
  bool isView() const final { return true; }
};

/// (x, shape), where one size may be -1.
struct Reshape final : View {
  explicit Reshape(bool copiesForZero = false) : zeroKeepsSize(copiesForZero) {}
  std::string_view name() const override { return "Reshape"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool zeroKeepsSize;  ///< a 0 stands for the size that x has there
};

/// (x). With no axes, every axis of size 1 goes.
struct Squeeze final : View {
  explicit Squeeze(std::vector<int64_t> dropped) : axes(std::move(dropped)) {}
  std::string_view name() const override { return "Squeeze"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  std::vector<int64_t> axes;
};

/// (x, axis)
struct ExpandDims final : View {
  std::string_view name() const override { return "ExpandDims"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x) to its shape, as int32. It folds as soon as the shape is known.
struct ShapeOf final : Operation {
  std::string_view name() const override { return "Shape"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

}  // namespace opscope::ops
