// Ops that gather, scatter, search or generate.
#include "core/program/ops/indexing.hpp"

#include <algorithm>
#include <map>

#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::tflite {
namespace {

using enum DType;

Refs broadcastTo(Emitter& out, const ops::BroadcastTo& /*op*/) {
  const OpView view = out.view();
  out.requireType({Float32, Int32, Int64, Bool});
  if (view.input(0).shape == Shape()) return out.finish("FILL", {out.indices(1), out.input(0)});
  return out.finish("BROADCAST_TO", {out.input(0), out.indices(1)});
}

Refs broadcastArgs(Emitter& out, const ops::BroadcastArgs& /*op*/) {
  out.requireType({Int32});
  return out.finish("BROADCAST_ARGS", out.inputs());
}

Refs tile(Emitter& out, const ops::Tile& /*op*/) {
  out.requireType({Float32, Int32, Int64, Bool});
  return out.finish("TILE", {out.input(0), out.indices(1)});
}

Refs range(Emitter& out, const ops::Range& /*op*/) {
  out.requireType({Float32, Int32});
  return out.finish("RANGE", {out.reshapedInput(0, {}), out.reshapedInput(1, {}), out.reshapedInput(2, {})});
}

Refs randomNumbers(Emitter& out, const ops::Random& op) {
  require(op.distribution != ops::Distribution::TruncatedNormal);
  return out.finish(op.distribution == ops::Distribution::Uniform ? "RANDOM_UNIFORM" : "RANDOM_STANDARD_NORMAL",
                    {out.indices(0)}, {Attribute::ofInt("seed", 0), Attribute::ofInt("seed2", 0)});
}

Refs gather(Emitter& out, const ops::Gather& op) {
  const OpView view = out.view();
  out.requireType({Float32, Int32, Int64, Bool});
  const size_t shared = op.batchDims == 0 ? 0 : op.batchRank(view.rank(1));
  return out.finish("GATHER", {out.input(0), out.indices(1)},
                    {Attribute::ofInt("axis", out.axisOf(view.integers(2).at(0))),
                     Attribute::ofInt("batch_dims", static_cast<int64_t>(shared))});
}

Refs gatherNd(Emitter& out, const ops::GatherNd& /*op*/) {
  out.requireType({Float32, Int32, Int64, Bool});
  return out.finish("GATHER_ND", {out.input(0), out.indices(1)});
}

/// The kernel adds its updates to zeros.
Refs scatterNd(Emitter& out, const ops::ScatterNd& op) {
  const OpView view = out.view();
  out.requireType({Float32, Int32, Int64});
  require(op.combine == ops::Combine::Add && view.rank(1) >= 2 && view.rank(2) >= 1);
  const Tensor& start = view.tensor(0);
  require(std::all_of(start.bytes(), start.bytes() + start.byteSize(), [](std::byte b) { return b == std::byte{0}; }));
  return out.finish("SCATTER_ND", {out.indices(1), out.input(2), out.ints(start.shape())});
}

Refs oneHot(Emitter& out, const ops::OneHot& op) {
  out.requireType({Float32, Int32, Int64}, 2);
  require(op.axis >= -1);
  return out.finish("ONE_HOT", {out.indices(0), out.scalarIndex(1), out.reshapedInput(2, {}), out.reshapedInput(3, {})},
                    {Attribute::ofInt("axis", op.axis)});
}

Refs segments(Emitter& out, const ops::SegmentReduce& op) {
  using enum ops::SegmentKind;
  static const std::map<ops::SegmentKind, const char*> kNames{{Sum, "SUM"}, {Prod, "PROD"}, {Max, "MAX"}, {Min, "MIN"}};
  out.requireType({Float32, Int32});
  require(kNames.contains(op.kind) && out.view().inputCount() > 2);
  return out.finish(fmt::format("UNSORTED_SEGMENT_{}", kNames.at(op.kind)),
                    {out.input(0), out.indices(1), out.scalarIndex(2)});
}

Refs reverseSequence(Emitter& out, const ops::ReverseSequence& op) {
  out.requireType({Float32, Int32, Int64});
  return out.finish("REVERSE_SEQUENCE", {out.input(0), out.indices(1)},
                    {Attribute::ofInt("seq_dim", out.axisOf(op.sequenceAxis)),
                     Attribute::ofInt("batch_dim", out.axisOf(op.batchAxis))});
}

Refs where(Emitter& out, const ops::Where& /*op*/) {
  const Fact& result = out.view().output();
  require(out.view().rank(0) > 0);
  const TensorRef places = out.step("WHERE", {out.cast(out.input(0), Bool)}, {}, Int64, Shape{-1, out.view().rank(0)});
  return {out.cast(places, result.dtype)};
}

Refs unique(Emitter& out, const ops::Unique& /*op*/) {
  out.requireType({Float32, Int32, Int64});
  require(out.view().rank(0) == 1);
  return out.finish("UNIQUE", {out.input(0)}, {Attribute::ofType("idx_out_type", Int32)});
}

Refs suppression(Emitter& out, const ops::NonMaxSuppression& op) {
  out.requireType({Float32});
  require(op.padded);
  return out.finish("NON_MAX_SUPPRESSION_V5", {out.input(0), out.input(1), out.scalarIndex(2), out.reshapedInput(3, {}),
                                               out.reshapedInput(4, {}), out.reshapedInput(5, {})});
}

}  // namespace

void addIndexing(OpTable& table) {
  table.add(broadcastTo);
  table.add(broadcastArgs);
  table.add(tile);
  table.add(range);
  table.add(randomNumbers);
  table.add(gather);
  table.add(gatherNd);
  table.add(scatterNd);
  table.add(oneHot);
  table.add(segments);
  table.add(reverseSequence);
  table.add(where);
  table.add(unique);
  table.add(suppression);
}

}  // namespace opscope::tflite
