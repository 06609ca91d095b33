// The attention ops that ONNX Runtime's optimiser writes into transformers.
#include <cmath>

#include "core/frameworks/onnx/lowering/heads.hpp"
#include "core/frameworks/onnx/lowering/quantization.hpp"
#include "core/program/ops/indexing.hpp"

namespace opscope::onnx {
namespace {

void refuseIf(bool isUsed, std::string_view what) {
  if (isUsed) fail("opscope does not run it with {}. Use one of the ort- backends", what);
}

/// Whether each key counts: [batch, 1, 1 or queries, keys]. A vector has where each sequence ends, and then may have
/// where it starts.
Expr keptKeys(const Expr& mask, const Expr& scores) {
  if (mask.rank() == 2) return mask.like(0) < expandDims(expandDims(mask, 1), 1);
  if (mask.rank() == 3) return mask.like(0) < expandDims(mask, 1);
  refuseIf(mask.rank() != 1 || (mask.dim(0) != scores.dim(0) && mask.dim(0) != 2 * scores.dim(0)),
           "a mask of this shape");
  const Exprs bounds = split(reshape(mask, {-1, 1, 1, 1}), 0, mask.dim(0) == scores.dim(0) ? 1 : 2);
  const Expr places = cast(countTo(sizeOf(scores, -1)), mask.dtype());
  return bounds.size() == 1 ? places < bounds[0] : both(bounds[1] <= places, places < bounds[0]);
}

/// A key that is masked out only gets a low score, so a row without any key still has an answer.
Expr attended(const Node& node, const Exprs& heads, const Expr& mask, const Expr& bias) {
  Expr scores = plusAny(attentionScores(node, heads[0], heads[1]), bias);
  if (mask)
    scores =
        scores + select(keptKeys(mask, scores), scores.like(0), scores.like(node.floatOr("mask_filter_value", -10000)));
  if (node.boolOr("unidirectional", false)) {
    const Expr newest = expandDims(countTo(sizeOf(scores, -2)), 1) + sizeOf(scores, -1) - sizeOf(scores, -2);
    scores = select(countTo(sizeOf(scores, -1)) <= newest, scores, scores.like(-INFINITY));
  }
  return joinHeads(matMul(softmax(scores), heads[2]));
}

/// From the queries, keys and values side by side. The past and the present are the keys and the values stacked.
Results selfAttention(const Node& node, const Expr& projected, const Expr& mask, const Expr& past, const Expr& bias) {
  refuseIf(node.boolOr("do_rotary", false), "do_rotary");
  refuseIf(node.boolOr("past_present_share_buffer", false), "past_present_share_buffer");
  const Shape widths = node.intsOr("qkv_hidden_sizes", Shape(3, projected.dim(-1) / 3));
  if (widths.size() != 3 || elementCount(widths) == 0) fail("its qkv_hidden_sizes are not three sizes");
  Exprs heads;
  for (int64_t i = 0, first = 0; i < 3; first += widths[i++]) {
    const Expr own = splitHeads(slice(projected, -1, first, first + widths[i]), node.intOr("num_heads", 0));
    heads.push_back(past && i > 0 ? afterPast(squeeze(slice(past, 0, i - 1, i), {0}), own) : own);
  }
  const Expr y = attended(node, heads, mask, bias);
  if (node.outputs.size() < 2) return y;
  return {y, concat({expandDims(heads[1], 0), expandDims(heads[2], 0)}, 0)};
}

Results projectedAttention(const Call& call) {
  return selfAttention(call.node, plusAny(matMul(call[0], call[1]), call.optional(2)), call.optional(3),
                       call.optional(4), call.optional(5));
}

Results quantizedAttention(const Call& call) {
  const Expr sums = matMul(centred(call[0], call.optional(6)), centred(call[1], call.optional(7)));
  return selfAttention(call.node, sums * (call[3] * call[4]) + call[2], call.optional(5), call.optional(8), {});
}

Results multiHeadAttention(const Call& call) {
  refuseIf(!call.optional(2) || call[0].rank() != 3, "packed queries, keys or values");
  refuseIf(call.optional(8) || call.optional(9), "a shared buffer for its past");
  Exprs heads;
  int64_t first = 0;
  for (size_t i = 0; i < 3; ++i) {
    // Keys and values that come as heads already have their bias.
    const bool isJoined = call[i].rank() == 3;
    const int64_t width = isJoined ? call[i].dim(2) : 0;
    const Expr bias = call.optional(3) && isJoined ? slice(call[3], 0, first, first + width) : Expr();
    first += width;
    const Expr own = isJoined ? splitHeads(plusAny(call[i], bias), call.requiredInt("num_heads")) : call[i];
    heads.push_back(i > 0 ? afterPast(call.optional(5 + i), own) : own);
  }
  return {attended(call.node, heads, call.optional(4), call.optional(5)), heads[1], heads[2]};
}

/// A single position is where the sequence starts.
Results rotaryEmbedding(const Call& call) {
  const bool isJoined = call[0].rank() == 3;
  const int64_t stated = call.node.intOr("num_heads", 0);
  const int64_t heads = stated > 0 || !isJoined ? stated : call[0].dim(2) / std::max<int64_t>(2 * call[2].dim(1), 1);
  const Expr x = isJoined ? splitHeads(call[0], heads) : call[0];
  const Expr positions = call[1].rank() == 2 ? call[1] : expandDims(plusAny(countTo(sizeOf(x, 2)), call[1]), 0);
  const int64_t turned = call.node.intOr("rotary_embedding_dim", 0);
  const auto angles = [&](const Expr& cache) {
    return slice(expandDims(gather(cache, positions, 0), 1), -1, 0, turned > 0 ? turned / 2 : kToTheEnd);
  };
  const Expr y = rotated(x, angles(call[2]), angles(call[3]), call.node.boolOr("interleaved", false));
  return isJoined ? joinHeads(y) : y;
}

Exprs groupedHeads(const Call& call) {
  const int64_t queries = call.requiredInt("num_heads");
  const int64_t keys = call.requiredInt("kv_num_heads");
  if (std::max(queries, keys) > INT16_MAX || std::min(queries, keys) < 1) fail("its numbers of heads are out of range");
  if (call.optional(1)) return {splitHeads(call[0], queries), splitHeads(call[1], keys), splitHeads(call[2], keys)};
  const Expr all = splitHeads(call[0], queries + 2 * keys);
  return {slice(all, 1, 0, queries), slice(all, 1, queries, queries + keys), slice(all, 1, queries + keys, kToTheEnd)};
}

/// Each sequence's past up to its own length, then its new entries, then zeros.
Expr cacheOf(const Expr& past, const Expr& fresh, const Expr& pastLengths, int64_t length) {
  const Expr places = countTo(fresh.ints({length}));
  const Expr zeros = slice(fresh, 2, 0, 1) * 0;
  const Expr all = afterPast(past, concat({fresh, zeros}, 2));
  const Expr firstFresh = fresh.ints({past ? past.dim(2) : 0});
  const Expr later = binary(ops::BinaryKind::Minimum, places - pastLengths, sizeOf(fresh, 2)) + firstFresh;
  return compute(ops::Gather(1), {all, select(places < pastLengths, places, later), fresh.ints({2})});
}

Results groupQueryAttention(const Call& call) {
  const Node& node = call.node;
  refuseIf(call.optional(10) || call.optional(11) || node.intOr("smooth_softmax", 0) > 0,
           "a bias, a sink or a smooth softmax");
  refuseIf(call.optional(12) || call.optional(13), "a quantised cache");
  Exprs heads = groupedHeads(call);
  const int64_t total = call[6].tensor().integerAt(0);
  const Expr lengths = reshape(call[5], {-1, 1}) + 1;
  const Expr pastLengths = heads[0].dim(2) == total ? lengths * 0 : lengths - sizeOf(heads[0], 2);
  const Expr positions = pastLengths + countTo(sizeOf(heads[0], 2));
  for (size_t i = 0; i < 2 && node.boolOr("do_rotary", false); ++i) {
    const auto angles = [&](const Expr& cache) {
      return expandDims(gather(cache, call.optional(9) ? call[9] : positions, 0), 1);
    };
    heads[i] = rotated(heads[i], angles(call[7]), angles(call[8]), node.boolOr("rotary_interleaved", false));
  }
  const int64_t length = std::max(total, call.optional(3) ? call[3].dim(2) : 0);
  const Expr keys = cacheOf(call.optional(3), heads[1], pastLengths, length);
  const Expr values = cacheOf(call.optional(4), heads[2], pastLengths, length);
  const Expr scores = capped(node, attentionScores(node, heads[0], sharedAmong(keys, heads[0])));
  const Expr age = regroup(positions, {0, 1, -1, 1}) - countTo(sizeOf(keys, 2));
  const int64_t window = node.intOr("local_window_size", -1);
  const Expr isSeen = both(age.like(0) <= age, age < age.like(static_cast<double>(window > 0 ? window : kToTheEnd)));
  return {joinHeads(matMul(softmax(select(isSeen, scores, scores.like(-INFINITY))), sharedAmong(values, heads[0]))),
          keys, values};
}

}  // namespace

void addFusedAttention(OpRules& rules) {
  rules["com.microsoft.Attention"] = {projectedAttention};
  rules["com.microsoft.QAttention"] = {quantizedAttention, {DType::Float32}};
  rules["com.microsoft.MultiHeadAttention"] = {multiHeadAttention};
  rules["com.microsoft.GroupQueryAttention"] = {groupQueryAttention};
  rules["com.microsoft.RotaryEmbedding"] = keepingRank(rotaryEmbedding);
}

}  // namespace opscope::onnx
