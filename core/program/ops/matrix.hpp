#pragma once

#include "core/program/program.hpp"

// Ops on the matrices that the last two axes hold, and Einsum.
namespace opscope::ops {

/// (x, diagonals kept below, diagonals kept above), where a negative count keeps all.
struct BandPart final : Operation {
  std::string_view name() const override { return "BandPart"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (diagonals [..., n], optional matrices to write them into, which are otherwise zeros [..., n, n])
struct SetDiagonal final : Operation {
  std::string_view name() const override { return "SetDiagonal"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (matrices) to their main diagonals.
struct Diagonal final : Operation {
  std::string_view name() const override { return "Diagonal"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// An Einsum's equation, with each ellipsis spelled out. A label is an index into `sizes`.
struct EinsumLabels {
  std::vector<std::vector<size_t>> inputs;
  std::vector<size_t> output;
  Shape sizes;
};

/// (x...), by an equation such as "...ij,jk->...ik".
struct Einsum final : Operation {
  explicit Einsum(std::string text) : equation(std::move(text)) {}
  std::string_view name() const override { return "Einsum"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  /// Throws where the equation does not fit the shapes.
  EinsumLabels labels(const std::vector<Shape>& shapes) const;

  std::string equation;
};

}  // namespace opscope::ops
