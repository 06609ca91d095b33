// Attention and rotary embeddings. Heads lie as [batch, head, token, feature] here.
#include <cmath>

#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

Expr splitHeads(Expr x, int64_t heads) {
  if (heads <= 0) fail("its number of heads is missing");
  return transpose(reshape(x, Ints{0, 0, heads, -1}), {0, 2, 1, 3});
}

Expr joinHeads(Expr x) { return reshape(transpose(x, {0, 2, 1, 3}), Ints{0, 0, -1}); }

Expr afterPast(Expr past, Expr x) { return past ? concat({past, x}, 2) : x; }

/// Repeats each head of keys or values for its group of the queries' heads.
Expr headsFor(Expr queries, Expr x) {
  const Expr wanted = sizeOf(queries, 1);
  return gather(x, countTo(wanted) / (wanted / sizeOf(x, 1)), 1);
}

Expr scoresOf(Expr queries, Expr keys, double scale) {
  const Expr products = binary("MatMul", queries, transpose(keys, {0, 1, 3, 2}));
  return scale != 0 ? products * scale : products / unary("Sqrt", cast(sizeOf(queries, 3), queries.dtype));
}

Expr biasOf(Expr isSeen, DType dtype, double hidden = -INFINITY) {
  return where(isSeen, isSeen.sketch->number(0, dtype), isSeen.sketch->number(hidden, dtype));
}

/// By query and key: whether the key comes no later.
Expr isNoLater(Expr queries, Expr keys, Expr past) {
  const Expr limits = plusAny(countTo(sizeOf(queries, 2)) + 1, past ? sizeOf(past, 2) : Expr());
  return less(countTo(sizeOf(keys, 2)), unsqueeze(limits, {1}));
}

Expr softmax(Expr x) { return x.sketch->op("Softmax", {x}, {Attribute::ofInt("axis", -1)}); }

/// A mask that is shorter than the keys hides the rest.
Expr maskBias(Sketch& sketch, Expr keys) {
  const Expr mask = sketch.input(3);
  const Expr bias = mask.dtype == DType::Bool ? biasOf(mask, keys.dtype) : cast(mask, keys.dtype);
  const Expr missing = sizeOf(keys, 2) - sizeOf(bias, -1);
  const Expr pads = concat({sketch.ints(Ints(2 * std::max<int64_t>(sketch.rank(3), 1) - 1, 0)), missing}, 0);
  return sketch.op("Pad", {bias, pads, numberLike(bias, -INFINITY)});
}

bool sharesHeads(const Sketch& sketch, bool isFlat) {
  if (isFlat) return sketch.node.intOr("q_num_heads", 0) != sketch.node.intOr("kv_num_heads", 0);
  const auto heads = [&](size_t index) {
    const PartialShape& shape = sketch.fact(index).knownShape();
    return shape && shape->size() == 4 ? (*shape)[1] : -1;
  };
  return heads(0) < 0 || heads(0) != heads(1);
}

Exprs attention(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isFlat = sketch.knownRank(0).value_or(node.attribute("q_num_heads") != nullptr ? 3 : 0) == 3;
  if (!isFlat && sketch.knownRank(0).value_or(4) != 4) return {};
  const auto headsOf = [&](size_t index, const char* count) {
    return isFlat ? splitHeads(sketch.input(index), node.intOr(count, 0)) : sketch.input(index);
  };
  const Expr queries = headsOf(0, "q_num_heads");
  const Expr keys = afterPast(sketch.optional(4), headsOf(1, "kv_num_heads"));
  const Expr values = afterPast(sketch.optional(5), headsOf(2, "kv_num_heads"));
  const auto forQueries = [&](Expr x) { return sharesHeads(sketch, isFlat) ? headsFor(queries, x) : x; };

  const Expr raw = scoresOf(queries, forQueries(keys), node.floatOr("scale", 0));
  const double cap = node.floatOr("softcap", 0);
  const Expr capped = cap > 0 ? unary("Tanh", raw / cap) * cap : raw;
  Expr masked = sketch.has(3) ? capped + maskBias(sketch, keys) : capped;
  if (node.boolOr("is_causal", false))
    masked = masked + biasOf(isNoLater(queries, keys, sketch.optional(4)), raw.dtype);
  if (sketch.has(6))
    masked = masked + biasOf(less(countTo(sizeOf(keys, 2)), unsqueeze(sketch.input(6), {1, 2, 3})), raw.dtype);
  const Expr weights = softmax(masked);
  const Expr y = binary("MatMul", cast(weights, values.dtype), forQueries(values));
  const Exprs stages{raw, capped, masked, weights};
  return {isFlat ? joinHeads(y) : y, keys, values, stages[normalizeAxis(node.intOr("qk_matmul_output_mode", 0), 4)]};
}

/// For queries, keys and values that come apart, and a mask with an entry for each key.
Exprs multiHeadAttention(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isPlain = sketch.rank(0) == 3 && sketch.rank(1) == 3 && sketch.rank(2) == 3 && !sketch.has(8);
  if (!isPlain || (sketch.has(4) && sketch.rank(4) != 2)) return {};
  Exprs parts;
  Expr start = sketch.ints({0});
  for (size_t i = 0; i < 3; ++i) {
    const Expr x = sketch.input(i);
    const Expr end = start + sizeOf(x, 2);
    parts.push_back(
        splitHeads(sketch.has(3) ? x + slice(sketch.input(3), 0, start, end) : x, node.intOr("num_heads", 0)));
    start = end;
  }
  const Expr keys = afterPast(sketch.optional(6), parts[1]);
  const Expr values = afterPast(sketch.optional(7), parts[2]);
  Expr scores = plusAny(scoresOf(parts[0], keys, node.floatOr("scale", 0)), sketch.optional(5));
  if (sketch.has(4)) {
    const Expr mask = unsqueeze(sketch.input(4), {1, 2});
    scores = scores + biasOf(less(numberLike(mask, 0), mask), scores.dtype, node.floatOr("mask_filter_value", -10000));
  }
  if (node.boolOr("unidirectional", false))
    scores = scores + biasOf(isNoLater(parts[0], keys, sketch.optional(6)), scores.dtype);
  return {joinHeads(binary("MatMul", softmax(scores), values)), keys, values};
}

/// The cosines and sines are by batch, token and pair of features. Features beyond those pairs stay as they are.
Expr rotated(Expr x, Expr cosines, Expr sines, int64_t pairs, bool isInterleaved) {
  const Expr first = isInterleaved ? slice(x, 3, 0, 2 * pairs, 2) : slice(x, 3, 0, pairs);
  const Expr second = isInterleaved ? slice(x, 3, 1, 2 * pairs, 2) : slice(x, 3, pairs, 2 * pairs);
  cosines = unsqueeze(cosines, {1});
  sines = unsqueeze(sines, {1});
  const Expr real = first * cosines - second * sines;
  const Expr imaginary = first * sines + second * cosines;
  if (!isInterleaved) return concat({real, imaginary}, 3);
  return reshape(concat({unsqueeze(real, {4}), unsqueeze(imaginary, {4})}, 4), Ints{0, 0, 0, -1});
}

Exprs rotary(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isStandard = node.op == "RotaryEmbedding";
  if (node.boolOr("is_packed_batching", false) || node.floatOr("scale", 1) != 1) return {};
  const size_t cache = isStandard ? 1 : 2;
  const int64_t turned = node.intOr("rotary_embedding_dim", 0);
  const int64_t pairs = turned > 0 ? turned / 2 : sketch.size(cache, -1);
  const bool isFlat = sketch.rank(0) == 3;
  Expr x = sketch.input(0);
  if (isFlat) {
    const int64_t heads = node.intOr("num_heads", 0);
    x = splitHeads(x, heads > 0 || pairs == 0 ? heads : sketch.size(0, 2) / (2 * pairs));
  }
  Expr positions = sketch.optional(isStandard ? 3 : 1);
  // One number is the first token's position.
  if (!isStandard && sketch.rank(1) < 2) positions = unsqueeze(countTo(sizeOf(x, 2)) + positions, {0});
  const auto angles = [&](size_t index) {
    return slice(positions ? gather(sketch.input(index), positions, 0) : sketch.input(index), 2, 0, pairs);
  };
  Expr y = rotated(x, angles(cache), angles(cache + 1), pairs, node.boolOr("interleaved", false));
  if (turned > 0) y = concat({y, slice(x, 3, 2 * pairs, kToTheEnd)}, 3);
  return isFlat ? joinHeads(y) : y;
}

}  // namespace

Rules attentionRules() {
  return {
      {{"Attention"}, "as products and a softmax", attention},
      {{"com.microsoft.MultiHeadAttention"}, "as products and a softmax", multiHeadAttention},
      {{"RotaryEmbedding", "com.microsoft.RotaryEmbedding"}, "as slices and products", rotary},
  };
}

}  // namespace opscope::onnx::repair
