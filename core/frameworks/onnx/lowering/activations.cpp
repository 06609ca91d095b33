#include "core/frameworks/onnx/lowering/activations.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

Results named(const Call& call) {
  return activate(requiredActivation(call.node.op, call.number("alpha"), call.number("beta")), call[0]);
}

Results selu(const Call& call) {
  const auto alpha = static_cast<float>(call.node.floatOr("alpha", 1.6732632423543772));
  return activate({ops::Activation::Kind::Elu, alpha}, call[0]) * call.node.floatOr("gamma", 1.0507009873554805);
}

Results celu(const Call& call) {
  const double alpha = call.node.floatOr("alpha", 1);
  return select(call[0] < call[0].like(0), unary(UnaryKind::Expm1, call[0] / alpha) * alpha, call[0]);
}

Results shrink(const Call& call) {
  const Expr x = isFloating(call[0].dtype()) ? call[0] : cast(call[0], DType::Float64);
  const double bias = call.node.floatOr("bias", 0);
  const double width = call.node.floatOr("lambd", 0.5);
  return cast(select(x < x.like(-width), x + bias, select(x.like(width) < x, x - bias, x.like(0))), call[0].dtype());
}

Results clip(const Call& call) {
  Expr x = call[0];
  if (call.node.version < 11) return clamp(x, call.node.floatOr("min", -INFINITY), call.node.floatOr("max", INFINITY));
  const Expr low = call.nonEmpty(1);
  const Expr high = call.nonEmpty(2);
  if (x.dtype() == DType::Float32 && (!low || low.isConstant()) && (!high || high.isConstant())) {
    const double highest = high ? high.number() : INFINITY;
    return clamp(x, std::min(low ? low.number() : -INFINITY, highest), highest);
  }
  if (low) x = binary(BinaryKind::Maximum, x, reshape(low, Shape()));
  return high ? binary(BinaryKind::Minimum, x, reshape(high, Shape())) : x;
}

/// Some exporters spread a slope for each channel over the whole picture, which would keep it from being fused.
Expr withoutRepeats(Expr slopes) {
  if (!slopes.isConstant() || slopes.dtype() != DType::Float32) return slopes;
  for (int64_t axis = slopes.rank() - 1; axis >= 2 && slopes.dim(axis) > 1; --axis) {
    const Tensor values = slopes.tensor();
    const int64_t run = slopes.dim(axis);
    for (int64_t i = 0; i < values.size(); ++i) {
      if (values.data<float>()[i] != values.data<float>()[i - i % run]) return slopes;
    }
    slopes = slice(slopes, axis, 0, 1);
  }
  return slopes;
}

/// Before opset 7, a vector of slopes runs along the channels.
Results prelu(const Call& call) {
  Expr slopes = withoutRepeats(call[1]);
  if (call.node.version < 7 && slopes.rank() == 1) {
    for (int64_t axis = 2; axis < call[0].rank(); ++axis) slopes = expandDims(slopes, -1);
  }
  return binary(BinaryKind::Prelu, call[0], slopes);
}

Expr swish(const Expr& x, double alpha) { return x * unary(UnaryKind::Sigmoid, x * alpha); }

Results splitGelu(const Call& call) {
  const Exprs halves = split(call[0] + call[1], -1, 2);
  return halves[0] * unary(UnaryKind::Gelu, halves[1]);
}

Results gelu(const Call& call) {
  const bool isTanh = call.node.op.ends_with("FastGelu") || call.node.stringOr("approximate", "none") == "tanh";
  return unary(isTanh ? UnaryKind::GeluTanh : UnaryKind::Gelu, plusAny(call[0], call.optional(1)));
}

}  // namespace

ops::Activation requiredActivation(std::string_view name, std::optional<double> alpha, std::optional<double> beta) {
  using enum ops::Activation::Kind;
  static const std::map<std::string, ops::Activation> kDefaults{
      {"affine", {Affine, 1, 0}},
      {"relu", {Relu}},
      {"leakyrelu", {LeakyRelu, 0.01F}},
      {"thresholdedrelu", {Thresholded, 1}},
      {"clip", {Clip, -INFINITY, INFINITY}},
      {"sigmoid", {Sigmoid}},
      {"hardsigmoid", {HardSigmoid, 0.2F, 0.5F}},
      {"tanh", {Tanh}},
      {"scaledtanh", {ScaledTanh, 1, 1}},
      {"elu", {Elu, 1}},
      {"softsign", {Softsign}},
      {"softplus", {Softplus}},
  };
  const std::string key = lowerCase(name);
  const auto found = kDefaults.find(key);
  if (found == kDefaults.end()) fail("it has the activation '{}', which opscope does not know there", name);
  const ops::Activation& usual = found->second;
  return ops::Activation{usual.kind, static_cast<float>(alpha.value_or(usual.alpha)),
                         static_cast<float>(beta.value_or(usual.beta))};
}

void addActivations(OpRules& rules) {
  for (const char* op : {"Affine", "Relu", "LeakyRelu", "ThresholdedRelu", "Sigmoid", "HardSigmoid", "Tanh",
                         "ScaledTanh", "Elu", "Softsign", "Softplus"}) {
    rules[op] = {named};
  }
  for (const char* op : {"Gelu", "com.microsoft.Gelu", "com.microsoft.FastGelu", "com.microsoft.BiasGelu"})
    rules[op] = {gelu};
  rules["com.microsoft.BiasSplitGelu"] = keepingRank(splitGelu);
  rules["com.microsoft.BiasAdd"] = {[](const Call& call) { return call[0] + call[1] + call[2]; }};
  rules["Selu"] = {selu};
  rules["Celu"] = {celu};
  rules["Shrink"] = {shrink};
  rules["Clip"] = {clip};
  rules["PRelu"] = keepingRank(prelu);
  rules["Swish"] = {[](const Call& call) { return swish(call[0], call.node.floatOr("alpha", 1)); }};
  rules["com.microsoft.QuickGelu"] = {
      [](const Call& call) { return swish(call[0], call.node.floatOr("alpha", 1.702)); }};
  rules["Mish"] = {
      [](const Call& call) { return call[0] * unary(UnaryKind::Tanh, unary(UnaryKind::Softplus, call[0])); }};
}

}  // namespace opscope::onnx
