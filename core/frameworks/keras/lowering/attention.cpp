#include <algorithm>
#include <cmath>

#include "core/frameworks/keras/lowering/layer.hpp"

namespace opscope::keras {
namespace {

/// A query, a value and a key, each given by place or by name.
struct Operands {
  explicit Operands(const Layer& layer) {
    const std::vector<std::string> roles = layer.node.strings(kOperands);
    const Exprs placed = layer.all(kInput);
    for (const std::string name : {"query", "value", "key"}) {
      const size_t own = tensors.size();
      const size_t at = own < placed.size() ? own : std::ranges::find(roles, name) - roles.begin();
      const Expr tensor = own < placed.size() ? placed[own] : layer.optional(name);
      const Expr stated = layer.optional(name + "_mask");
      tensors.push_back(tensor || own < 2 ? cast(tensor, DType::Float32) : tensors[1]);
      masks.push_back(stated ? stated : layer.optional(fmt::format("{} {}", kMask, at)));
    }
  }

  Exprs tensors;
  Exprs masks;
};

Expr bothAny(const Expr& a, const Expr& b) {
  if (!a || !b) return a ? a : b;
  return both(cast(a, DType::Bool), cast(b, DType::Bool));
}

/// Which keys each query may see: [batch or 1, queries or 1, keys]. Empty for all.
Expr visibleKeys(const Layer& layer, const Operands& operands) {
  Expr visible;
  for (const Expr& mask : {operands.masks[1], operands.masks[2]})
    visible = bothAny(visible, mask ? expandDims(mask, 1) : mask);
  if (!layer.node.boolOr("call.use_causal_mask", layer.node.boolOr("causal", false))) return visible;
  const Expr queries = expandDims(countTo(sizeOf(operands.tensors[0], 1)), 1);
  return bothAny(visible, expandDims(countTo(sizeOf(operands.tensors[1], 1)) <= queries, 0));
}

Expr weightsOf(const Expr& scores, const Expr& visible) {
  return softmax(visible ? scores + (cast(visible, DType::Float32) - 1) * 1e9 : scores);
}

/// To [batch, heads, steps, features], by a kernel of [inputs, heads, features].
Expr projected(const Layer& layer, const Expr& x, const std::string& role) {
  const Expr kernel = layer.weight(role + "/kernel");
  const Expr bias = layer.weightIf("use_bias", role + "/bias");
  const Expr sums = plusAny(matMul(x, regroup(kernel, {0, -1})), bias ? reshape(bias, {-1}) : bias);
  return transpose(regroup(sums, {0, 0, kernel.dim(1), kernel.dim(2)}), {0, 2, 1, 3});
}

Results multiHead(const Layer& layer) {
  const Operands operands(layer);
  const Expr& x = operands.tensors[0];
  const Expr kernel = layer.weight("output/kernel");
  layer.refuseIf(x.rank() != 3 || kernel.rank() != 3, "several axes of steps or of outputs");
  layer.refuseIf(layer.node.boolOr("use_gate", false) || layer.node.attribute("sliding_window") != nullptr,
                 "a gate or a sliding window");
  const Expr queries = projected(layer, x, "query");
  const Expr scores = matMul(queries / std::sqrt(static_cast<double>(queries.dim(3))),
                             projected(layer, operands.tensors[2], "key"), false, true);
  Expr visible = bothAny(visibleKeys(layer, operands), operands.masks[0] ? expandDims(operands.masks[0], -1) : Expr());
  visible = bothAny(visible, layer.optional("attention_mask"));
  const Expr weights = weightsOf(scores, visible && visible.rank() == 3 ? expandDims(visible, 1) : visible);
  const Expr heads = transpose(matMul(weights, projected(layer, operands.tensors[1], "value")), {0, 2, 1, 3});
  const int64_t width = kernel.dim(0) * kernel.dim(1);
  return {plusAny(matMul(regroup(heads, {0, 0, width}), reshape(kernel, {width, -1})),
                  layer.weightIf("use_bias", "output/bias")),
          weights};
}

Expr scoresOf(const Layer& layer, const Expr& queries, const Expr& keys) {
  const bool isAdditive = layer.node.op == "AdditiveAttention";
  const Expr scale = layer.node.boolOr("use_scale", isAdditive) ? layer.weight("scale") : Expr();
  if (!isAdditive && layer.node.stringOr("score_mode", "dot") == "dot")
    return timesAny(matMul(queries, keys, false, true), scale);
  const Expr pairs = expandDims(queries, -2) + expandDims(keys, -3);
  const auto total = [](const Expr& x) { return reduce(ops::ReduceKind::Sum, x, {-1}, false); };
  if (isAdditive) return total(timesAny(unary(ops::UnaryKind::Tanh, pairs), scale));
  return total(unary(ops::UnaryKind::Tanh, timesAny(pairs, scale))) * layer.weight("concat_score_weight");
}

Results singleHead(const Layer& layer) {
  Operands operands(layer);
  operands.masks[2] = {};
  const Expr weights =
      weightsOf(scoresOf(layer, operands.tensors[0], operands.tensors[2]), visibleKeys(layer, operands));
  return {
      timesAny(matMul(weights, operands.tensors[1]), operands.masks[0] ? expandDims(operands.masks[0], -1) : Expr()),
      weights};
}

}  // namespace

void addAttention(LayerRules& rules) {
  rules["MultiHeadAttention"] = multiHead;
  rules["Attention"] = rules["AdditiveAttention"] = singleHead;
}

}  // namespace opscope::keras
