// Activations and other ops that work element by element.
#include <cmath>
#include <numbers>

#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

Expr exactGelu(Expr x) { return x * (unary("Erf", x / std::numbers::sqrt2) + 1) * 0.5; }

Expr tanhGelu(Expr x) {
  const Expr inner = (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi);
  return x * (unary("Tanh", inner) + 1) * 0.5;
}

Exprs gelu(Sketch& sketch) {
  const Expr x = plusAny(sketch.input(0), sketch.optional(1));
  const bool isTanh = sketch.node.op.ends_with("FastGelu") || sketch.node.stringOr("approximate", "none") == "tanh";
  return isTanh ? tanhGelu(x) : exactGelu(x);
}

Exprs splitGelu(Sketch& sketch) {
  const Expr x = sketch.input(0) + sketch.input(1);
  const int64_t half = sketch.size(1, 0) / 2;
  return slice(x, -1, 0, half) * exactGelu(slice(x, -1, half, kToTheEnd));
}

Exprs swish(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return x * unary("Sigmoid", x * sketch.node.floatOr("alpha", sketch.node.op == "Swish" ? 1 : 1.702));
}

Expr onePlusExpOfMinus(Expr x) { return unary("Exp", unary("Neg", x)) + 1; }

Exprs sigmoid(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return numberLike(x, 1) / onePlusExpOfMinus(x);
}

Exprs softplus(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return binary("Max", x, numberLike(x, 0)) + unary("Log", onePlusExpOfMinus(unary("Abs", x)));
}

Exprs mish(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return x * unary("Tanh", unary("Softplus", x));
}

Exprs hardSigmoid(Sketch& sketch) {
  return clamped(sketch.input(0) * sketch.node.floatOr("alpha", 0.2) + sketch.node.floatOr("beta", 0.5), 0, 1);
}

Exprs hardSwish(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return x * clamped(x / 6 + 0.5, 0, 1);
}

Exprs softsign(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return x / (unary("Abs", x) + 1);
}

Exprs exponentialUnit(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool isSelu = node.op == "Selu";
  const Expr x = sketch.input(0);
  const double alpha = node.floatOr("alpha", isSelu ? 1.6732632423543772 : 1);
  const Expr below = (unary("Exp", node.op == "Celu" ? x / alpha : x) + -1) * alpha;
  return where(less(x, numberLike(x, 0)), below, x) * (isSelu ? node.floatOr("gamma", 1.0507009873554805) : 1);
}

Exprs leakyUnit(Sketch& sketch) {
  const Expr x = sketch.input(0);
  const Expr slope = sketch.node.op == "PRelu" ? sketch.input(1) : numberLike(x, sketch.node.floatOr("alpha", 0.01));
  return sketch.node.version < 7 ? Exprs() : Exprs(where(less(x, numberLike(x, 0)), x * slope, x));
}

Exprs thresholded(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return where(less(numberLike(x, sketch.node.floatOr("alpha", 1)), x), x, numberLike(x, 0));
}

Exprs relu(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return binary("Max", x, numberLike(x, 0));
}

Exprs clip(Sketch& sketch) {
  Expr x = sketch.input(0);
  if (sketch.node.version < 11)
    return clamped(x, sketch.node.floatOr("min", -INFINITY), sketch.node.floatOr("max", INFINITY));
  if (sketch.has(1)) x = binary("Max", x, sketch.input(1));
  return sketch.has(2) ? binary("Min", x, sketch.input(2)) : x;
}

Exprs affine(Sketch& sketch) {
  return sketch.input(0) * sketch.node.floatOr("alpha", 1) + sketch.node.floatOr("beta", 0);
}

Exprs tangent(Sketch& sketch) { return unary("Sin", sketch.input(0)) / unary("Cos", sketch.input(0)); }

Exprs cosine(Sketch& sketch) {
  const Expr half = unary("Sin", sketch.input(0) * 0.5);
  return half * half * -2 + 1;
}

Exprs sum(Sketch& sketch) {
  Expr total = sketch.input(0);
  for (size_t i = 1; i < sketch.node.inputs.size(); ++i) total = total + sketch.input(i);
  return sketch.node.op == "Mean" ? total / static_cast<double>(sketch.node.inputs.size()) : total;
}

Exprs orEqual(Sketch& sketch) {
  const Expr a = sketch.input(0);
  const Expr b = sketch.input(1);
  return binary("Or", sketch.node.op == "LessOrEqual" ? less(a, b) : less(b, a), equal(a, b));
}

Exprs castLike(Sketch& sketch) { return cast(sketch.operands().at(0), sketch.fact(1).dtype); }

}  // namespace

Rules activationRules() {
  return {
      {{"Gelu", "com.microsoft.Gelu", "com.microsoft.FastGelu", "com.microsoft.BiasGelu"}, "as its formula", gelu},
      {{"com.microsoft.BiasSplitGelu"}, "as one half times the Gelu of the other", splitGelu},
      {{"Swish", "com.microsoft.QuickGelu"}, "as a product with a sigmoid", swish},
      {{"Sigmoid"}, "through Exp", sigmoid},
      {{"Softplus"}, "through Exp and Log", softplus},
      {{"Mish"}, "through Softplus and Tanh", mish},
      {{"HardSigmoid"}, "through Max and Min", hardSigmoid},
      {{"HardSwish"}, "through Max and Min", hardSwish},
      {{"Softsign"}, "as a division", softsign},
      {{"Elu", "Selu", "Celu"}, "through Exp", exponentialUnit},
      {{"LeakyRelu", "PRelu"}, "through Where", leakyUnit},
      {{"ThresholdedRelu"}, "through Where", thresholded},
      {{"Relu"}, "as Max", relu},
      {{"Clip"}, "as Max and Min", clip},
      {{"Affine"}, "as Mul and Add", affine},
      {{"Tan"}, "as Sin over Cos", tangent},
      {{"Cos"}, "through Sin", cosine},
      {{"Sum", "Mean", "com.microsoft.BiasAdd"}, "as a chain of Add", sum},
      {{"LessOrEqual", "GreaterOrEqual"}, "as Less or Equal", orEqual},
      {{"CastLike"}, "as Cast", castLike},
  };
}

}  // namespace opscope::onnx::repair
