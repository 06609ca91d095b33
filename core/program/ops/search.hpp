#pragma once

#include "core/program/program.hpp"

// Ops that scan, sort or search. The places that they give are int32; cast them where a model wants int64.
namespace opscope::ops {

/// (x, axis) to the first place of the largest or smallest element. The axis goes.
struct ArgExtreme final : Operation {
  explicit ArgExtreme(bool findsLargest) : largest(findsLargest) {}
  std::string_view name() const override { return largest ? "ArgMax" : "ArgMin"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool largest;
};

/// (x, k) to (values, places) along the last axis, largest first, and of equals the earliest first.
struct TopK final : Operation {
  std::string_view name() const override { return "TopK"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x, axis): running sums or products.
struct Cumulative final : Operation {
  Cumulative(bool multiplies, bool leavesOwnOut, bool runsBackward)
      : product(multiplies), exclusive(leavesOwnOut), reverse(runsBackward) {}
  std::string_view name() const override { return product ? "Cumprod" : "Cumsum"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool product;
  bool exclusive;
  bool reverse;
};

/// (x) to the coordinates [count, rank] of the elements that are not zero.
struct Where final : Operation {
  std::string_view name() const override { return "Where"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x, axis) to (the distinct slices in the order in which they first come, the place among those of each slice of x).
struct Unique final : Operation {
  std::string_view name() const override { return "Unique"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (sorted [..., n], values [..., m]) to where each value would be inserted: before its equals, or after them.
struct SearchSorted final : Operation {
  explicit SearchSorted(bool afterEquals) : upper(afterEquals) {}
  std::string_view name() const override { return upper ? "UpperBound" : "LowerBound"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool upper;
};

/// (values [n] or [rows, n], size, weights shaped as the values or empty) to [size] or [rows, size], in the type of the
/// weights. Values from `size` up are dropped.
struct Bincount final : Operation {
  explicit Bincount(bool marksOnly = false) : binary(marksOnly) {}
  std::string_view name() const override { return "Bincount"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  bool binary;
};

}  // namespace opscope::ops
