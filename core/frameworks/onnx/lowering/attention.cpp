#include <cmath>

#include "core/frameworks/onnx/lowering/heads.hpp"

namespace opscope::onnx {
namespace {

enum Input : uint8_t { Queries, Keys, Contents, Mask, PastKeys, PastValues, KeyCounts };

Expr barredUnless(const Expr& isAllowed, const Expr& scores) {
  return select(isAllowed, scores, scores.like(-INFINITY));
}

Expr masked(const Call& call, Expr scores) {
  const Expr keyPlaces = countTo(sizeOf(scores, -1));
  if (Expr mask = call.optional(Mask)) {
    mask = mask.dtype() == DType::Bool ? barredUnless(mask, scores.like(0)) : cast(mask, scores.dtype());
    // A mask that is too short bars the keys beyond it.
    const Expr lacking = concat({slice(shapeOf(mask), 0, 0, -1), sizeOf(scores, -1) - sizeOf(mask, -1)}, 0);
    const bool isWhole = lacking.isConstant() && lacking.integers().back() == 0;
    scores = scores + (isWhole ? mask : concat({mask, broadcastTo(mask.like(-INFINITY), lacking)}, -1));
  }
  if (call.node.boolOr("is_causal", false)) {
    const Expr queryPlaces = expandDims(countTo(sizeOf(scores, -2)), 1);
    const Expr past = call.optional(PastKeys) ? sizeOf(call[PastKeys], 2) : Expr();
    scores = barredUnless(keyPlaces <= plusAny(queryPlaces, past), scores);
  }
  if (!call.optional(KeyCounts)) return scores;
  return barredUnless(keyPlaces < cast(reshape(call[KeyCounts], {-1, 1, 1, 1}), DType::Int32), scores);
}

Results attention(const Call& call) {
  const bool isJoined = call[Queries].rank() == 3;
  const auto heads = [&](Input which, const char* count) {
    return isJoined ? splitHeads(call[which], call.requiredInt(count)) : call[which];
  };
  const Expr queries = heads(Queries, "q_num_heads");
  const Expr keys = afterPast(call.optional(PastKeys), heads(Keys, "kv_num_heads"));
  const Expr values = afterPast(call.optional(PastValues), heads(Contents, "kv_num_heads"));
  Exprs stages{attentionScores(call.node, queries, sharedAmong(keys, queries))};
  stages.push_back(capped(call.node, stages.back()));
  stages.push_back(masked(call, stages.back()));
  stages.push_back(softmax(stages.back()));
  const Expr y = matMul(stages.back(), sharedAmong(values, queries));
  const int64_t shown = call.node.intOr("qk_matmul_output_mode", 0);
  if (shown < 0 || shown >= std::ssize(stages)) fail("it has the unknown qk_matmul_output_mode {}", shown);
  return {isJoined ? joinHeads(y) : y, keys, values, stages[shown]};
}

Results rotaryEmbedding(const Call& call) {
  const bool isJoined = call[0].rank() == 3;
  const Expr x = isJoined ? splitHeads(call[0], call.requiredInt("num_heads")) : call[0];
  const int64_t turned = call.node.intOr("rotary_embedding_dim", 0);
  const auto angles = [&](const Expr& cache) {
    const Expr rows = expandDims(call.optional(3) ? gather(cache, call[3], 0) : cache, 1);
    return turned > 0 ? slice(rows, -1, 0, turned / 2) : rows;
  };
  const Expr y = rotated(x, angles(call[1]), angles(call[2]), call.node.boolOr("interleaved", false));
  return isJoined ? joinHeads(y) : y;
}

}  // namespace

Expr splitHeads(const Expr& x, int64_t heads) {
  if (heads < 1) fail("it has {} heads", heads);
  const Expr features = sizeOf(x, 2) / static_cast<double>(heads);
  return transpose(reshape(x, concat({slice(shapeOf(x), 0, 0, 2), x.ints({heads}), features}, 0)), {0, 2, 1, 3});
}

Expr joinHeads(const Expr& x) {
  return reshape(transpose(x, {0, 2, 1, 3}), concat({sizeOf(x, 0), sizeOf(x, 2), sizeOf(x, 1) * sizeOf(x, 3)}, 0));
}

Expr afterPast(const Expr& past, const Expr& present) { return past ? concat({past, present}, 2) : present; }

Expr sharedAmong(const Expr& keys, const Expr& queries) {
  const int64_t heads = queries.dim(1);
  const int64_t shared = keys.dim(1);
  if (shared == heads) return keys;
  if (shared < 1 || heads % shared != 0) fail("{} heads of queries cannot share {} heads of keys", heads, shared);
  const int64_t readers = heads / shared;
  return gather(keys, countTo(keys.ints({heads})) / static_cast<double>(readers), 1);
}

Expr attentionScores(const Node& node, const Expr& queries, const Expr& keys) {
  const double stated = node.floatOr("scale", 0);
  const Expr usual = unary(ops::UnaryKind::Rsqrt, cast(sizeOf(queries, -1), queries.dtype()));
  return matMul(stated != 0 ? queries * stated : queries * usual, keys, false, true);
}

Expr capped(const Node& node, const Expr& scores) {
  const double cap = node.floatOr("softcap", 0);
  return cap > 0 ? unary(ops::UnaryKind::Tanh, scores / cap) * cap : scores;
}

Expr rotated(const Expr& x, const Expr& cosines, const Expr& sines, bool pairsNeighbours) {
  const int64_t half = std::min(cosines.dim(-1), x.dim(-1) / 2);
  const Expr a = pairsNeighbours ? slice(x, -1, 0, 2 * half, 2) : slice(x, -1, 0, half);
  const Expr b = pairsNeighbours ? slice(x, -1, 1, 2 * half, 2) : slice(x, -1, half, 2 * half);
  const Expr real = a * cosines - b * sines;
  const Expr imaginary = a * sines + b * cosines;
  const Expr turned = pairsNeighbours
                          ? regroup(concat({expandDims(real, -1), expandDims(imaginary, -1)}, -1), {0, 0, 0, 2 * half})
                          : concat({real, imaginary}, -1);
  return 2 * half == x.dim(-1) ? turned : concat({turned, slice(x, -1, 2 * half, kToTheEnd)}, -1);
}

void addAttention(OpRules& rules) {
  rules["Attention"] = {attention};
  rules["RotaryEmbedding"] = keepingRank(rotaryEmbedding);
  addFusedAttention(rules);
}

}  // namespace opscope::onnx
