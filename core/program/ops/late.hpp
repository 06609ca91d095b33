#pragma once

#include <functional>

#include "core/program/program.hpp"

namespace opscope::ops {

/// A node that cannot be lowered until its operands are there, such as a pad whose axes are computed. It carries its
/// own way to the results.
struct Late final : Operation {
  std::string_view name() const override { return op; }
  std::vector<DType> outputTypes(std::span<const Fact> /*inputs*/) const override { return types; }
  Shapes outputShapes(std::span<const Fact> /*inputs*/) const override { return std::nullopt; }

  std::string op;
  std::vector<DType> types;
  PartialShape shape;  ///< what is known of each result
  std::function<std::vector<Tensor>(std::span<const Tensor>)> evaluate;
};

}  // namespace opscope::ops
