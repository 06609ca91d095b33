#pragma once

#include "core/program/program.hpp"

// Ops that read or write elements at places that a tensor gives. Indices may have any numeric type.
namespace opscope::ops {

/// (x, indices, axis). The first `batchDims` axes are shared by x and the indices.
struct Gather final : Operation {
  explicit Gather(int64_t sharedAxes = 0) : batchDims(sharedAxes) {}
  std::string_view name() const override { return "Gather"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  size_t batchRank(size_t indicesRank) const;

  int64_t batchDims;  ///< may count from the end of the indices' axes
};

/// (x, indices [..., depth]): each row of the indices picks a slice by the first `depth` axes of x.
struct GatherNd final : Operation {
  std::string_view name() const override { return "GatherNd"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

enum class Combine : uint8_t { Replace, Add, Subtract, Multiply, Minimum, Maximum };

/// (x, indices [..., depth], updates): x, with the slices that GatherNd would read combined with the updates, in order.
/// A scalar update serves every element. Indices of rank 0 or 1 that do not fit otherwise have a depth of 1.
struct ScatterNd final : Operation {
  explicit ScatterNd(Combine how = Combine::Replace) : combine(how) {}
  std::string_view name() const override { return "ScatterNd"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  static int64_t depth(const Shape& x, const Shape& indices, const Shape& updates);

  Combine combine;
};

/// (indices, depth, scalar on, scalar off). An index that is out of range gives a row that is all off.
struct OneHot final : Operation {
  explicit OneHot(int64_t newAxis = -1) : axis(newAxis) {}
  std::string_view name() const override { return "OneHot"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t axis;
};

enum class SegmentKind : uint8_t { Sum, Mean, Prod, Max, Min, SumOverRoot };

/// (x, ids shaped as the first axes of x, optional count). Negative ids are dropped. Without a count there are as many
/// segments as the ids need, and an empty one is 0; with one, an empty Max or Min is the type's lowest or highest
/// value.
struct SegmentReduce final : Operation {
  explicit SegmentReduce(SegmentKind function) : kind(function) {}
  std::string_view name() const override { return "SegmentReduce"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  SegmentKind kind;
};

/// (n tensors of indices, n tensors of data): row indices[k][i] of the output is data[k][i].
struct DynamicStitch final : Operation {
  std::string_view name() const override { return "DynamicStitch"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

/// (x, lengths [batch]): reverses the first lengths[b] entries of each sequence.
struct ReverseSequence final : Operation {
  ReverseSequence(int64_t sequence, int64_t batch) : sequenceAxis(sequence), batchAxis(batch) {}
  std::string_view name() const override { return "ReverseSequence"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t sequenceAxis;
  int64_t batchAxis;
};

}  // namespace opscope::ops
