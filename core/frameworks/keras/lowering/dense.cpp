#include "core/frameworks/keras/lowering/layer.hpp"
#include "core/program/ops/matrix.hpp"

namespace opscope::keras {
namespace {

Results dense(const Layer& layer) {
  return activated(layer, plusAny(matMul(layer.x(), layer.weight("kernel")), layer.weightIf("use_bias", "bias")));
}

Results einsumDense(const Layer& layer) {
  const Expr sums = compute(ops::Einsum(layer.node.stringOr("equation", "")), {layer.x(), layer.weight("kernel")});
  return activated(layer, plusAny(sums, layer.node.attribute("bias_axes") != nullptr ? layer.weight("bias") : Expr()));
}

Results embedding(const Layer& layer) {
  const Expr tokens = cast(layer.optional(kInput), DType::Int32);
  return {gather(layer.weight("embeddings"), tokens, 0), binary(ops::BinaryKind::NotEqual, tokens, tokens.like(0))};
}

Results masking(const Layer& layer) {
  const Expr x = layer.x();
  const Expr differs = binary(ops::BinaryKind::NotEqual, x, x.like(layer.node.floatOr("mask_value", 0)));
  const Expr counts = reduce(ops::ReduceKind::Any, differs, {-1}, false);
  return {x * expandDims(cast(counts, DType::Float32), -1), counts};
}

}  // namespace

void addDense(LayerRules& rules) {
  rules["Dense"] = dense;
  rules["EinsumDense"] = einsumDense;
  rules["Embedding"] = embedding;
  rules["Masking"] = masking;
}

}  // namespace opscope::keras
