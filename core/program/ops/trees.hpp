#pragma once

#include "core/program/ops/reduction.hpp"
#include "core/program/program.hpp"

namespace opscope::ops {

struct TreeNode {
  enum class Test : uint8_t { LessEqual, Less, GreaterEqual, Greater, Equal, NotEqual, Member, Leaf };
  struct Vote {
    int64_t target = 0;
    double weight = 0;
  };

  Test test = Test::Leaf;
  bool nanPasses = false;
  int64_t feature = 0;
  double threshold = 0;
  size_t whenTrue = 0;  ///< an index into the nodes
  size_t whenFalse = 0;
  std::vector<double> members;
  std::vector<Vote> votes;  ///< a leaf's
};

/// (x [rows, features]) to float64 [rows, targets]: the votes of the leaf that each tree leads to, combined.
struct TreeEnsemble final : Operation {
  std::string_view name() const override { return "TreeEnsemble"; }
  std::vector<DType> outputTypes(std::span<const Fact> /*inputs*/) const override { return {DType::Float64}; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  /// Throws unless each index is in range and no path leads in a circle. The kernel trusts that this has passed.
  void requireSound() const;

  std::vector<TreeNode> nodes;
  std::vector<size_t> roots;
  int64_t targets = 1;
  ReduceKind combination = ReduceKind::Sum;
};

}  // namespace opscope::ops
