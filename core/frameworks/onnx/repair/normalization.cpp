// The norms, and what else scales a tensor by figures of its own.
#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

struct Normalized {
  Expr x;
  Expr mean;  ///< empty where it is not taken off
  Expr inverseDeviation;
};

Normalized normalized(Expr x, const Ints& axes, double epsilon, bool isCentred = true) {
  const Expr mean = isCentred ? reduce("ReduceMean", x, axes) : Expr();
  const Expr centred = isCentred ? x - mean : x;
  const Expr inverse = unary("Reciprocal", unary("Sqrt", reduce("ReduceMean", centred * centred, axes) + epsilon));
  return {centred * inverse, mean, inverse};
}

double epsilonOf(const Sketch& sketch, double usual = 1e-5) { return sketch.node.floatOr("epsilon", usual); }

/// A vector, laid along axis 1 of a tensor of that rank.
Expr alongChannels(Expr vector, int64_t rank) { return unsqueeze(vector, axesBetween(1, rank - 1)); }

Exprs layerNorm(Sketch& sketch) {
  const int64_t axis = sketch.node.intOr("axis", -1);
  const bool isCentred = sketch.node.op == "LayerNormalization";
  const Ints axes = axesBetween(axis, axis < 0 ? 0 : sketch.rank(0));
  const Normalized norm = normalized(sketch.input(0), axes, epsilonOf(sketch), isCentred);
  const Expr scale = sketch.input(1);
  const Expr y = plusAny(cast(norm.x, scale.dtype) * scale, sketch.optional(2));
  return isCentred ? Exprs{y, norm.mean, norm.inverseDeviation} : Exprs{y, norm.inverseDeviation};
}

Exprs skipLayerNorm(Sketch& sketch) {
  const bool isCentred = sketch.node.op == "com.microsoft.SkipLayerNormalization";
  const Expr sum = plusAny(sketch.input(0) + sketch.input(1), sketch.optional(isCentred ? 4 : 3));
  const Expr scaled = normalized(sum, {-1}, epsilonOf(sketch, 1e-12), isCentred).x * sketch.input(2);
  return {isCentred ? plusAny(scaled, sketch.optional(3)) : scaled, {}, {}, sum};
}

/// Before opset 21 the scale and the bias are by group, and from then on by channel.
Exprs groupNorm(Sketch& sketch) {
  const Expr x = sketch.input(0);
  const int64_t groups = sketch.node.intOr("num_groups", 1);
  Expr y = normalized(reshape(x, Ints{0, groups, -1}), {2}, epsilonOf(sketch)).x;
  if (sketch.node.version >= 21) y = reshape(y, concat({slice(shapeOf(x), 0, 0, 2), sketch.ints({-1})}, 0));
  return reshape(y * alongChannels(sketch.input(1), 3) + alongChannels(sketch.input(2), 3), shapeOf(x));
}

Exprs instanceNorm(Sketch& sketch) {
  const int64_t rank = sketch.rank(0);
  const Expr y = normalized(sketch.input(0), axesBetween(2, rank), epsilonOf(sketch)).x;
  return y * alongChannels(sketch.input(1), rank) + alongChannels(sketch.input(2), rank);
}

/// A batch norm as x * factor + shift.
std::pair<Expr, Expr> factorAndShift(Sketch& sketch, DType dtype) {
  const Node& node = sketch.node;
  if (node.boolOr("training_mode", false) || !node.boolOr("spatial", true) || node.outputs.size() > 1)
    fail("it is in training mode");
  const auto operand = [&](size_t index) { return cast(sketch.input(index), dtype); };
  const Expr factor = operand(1) / unary("Sqrt", operand(4) + epsilonOf(sketch));
  return {factor, operand(2) - operand(3) * factor};
}

Exprs batchNorm(Sketch& sketch) {
  const Expr x = sketch.input(0);
  const auto [factor, shift] = factorAndShift(sketch, x.dtype);
  return x * alongChannels(factor, sketch.rank(0)) + alongChannels(shift, sketch.rank(0));
}

Exprs batchNormInWeights(Sketch& sketch) {
  const Subject& known = sketch.knowledge.certain;
  if (!sketch.has(0)) return {};
  const Node& conv = known.graph->node(sketch.node.inputs[0].node);
  const bool hasBias = conv.inputs.size() > 2 && conv.inputs[2];
  if (conv.op != "Conv" || conv.inputs.size() < 2 || !conv.inputs[0] || conv.outputs.size() != 1) return {};
  const Fact& filter = known.factOf(conv.inputs[1]);
  if (!filter.constant || (hasBias && !known.factOf(conv.inputs[2]).constant)) return {};
  for (size_t i = 1; i < 5; ++i) {
    if (!sketch.fact(i).constant) return {};
  }
  const DType wide = isHalf(filter.dtype) ? DType::Float32 : filter.dtype;
  const auto [factor, shift] = factorAndShift(sketch, wide);
  const Expr weights =
      cast(sketch.use(conv.inputs[1]), wide) * unsqueeze(factor, axesBetween(1, std::ssize(*filter.shape)));
  const Expr bias = hasBias ? cast(sketch.use(conv.inputs[2]), wide) * factor + shift : shift;
  return sketch.like(conv, {sketch.use(conv.inputs[0]), cast(weights, filter.dtype), cast(bias, filter.dtype)});
}

Expr lpNorm(Expr x, const Ints& axes, int64_t p) {
  if (p == 1) return reduce("ReduceSum", unary("Abs", x), axes);
  if (p == 2) return unary("Sqrt", reduce("ReduceSum", x * x, axes));
  const auto power = static_cast<double>(p);
  const Expr sum = reduce("ReduceSum", binary("Pow", unary("Abs", x), numberLike(x, power)), axes);
  return binary("Pow", sum, numberLike(x, 1 / power));
}

Exprs lpNormalization(Sketch& sketch) {
  const Expr x = sketch.input(0);
  const Expr norm = lpNorm(x, {sketch.node.intOr("axis", -1)}, sketch.node.intOr("p", 2));
  return x / where(less(numberLike(x, 0), norm), norm, numberLike(x, 1));
}

Exprs globalPool(Sketch& sketch) {
  const Ints axes = axesBetween(2, sketch.rank(0));
  if (sketch.node.op == "GlobalLpPool") return lpNorm(sketch.input(0), axes, sketch.node.intOr("p", 2));
  return reduce(sketch.node.op == "GlobalMaxPool" ? "ReduceMax" : "ReduceMean", sketch.input(0), axes);
}

/// Before opset 13, these work on all the axes from theirs on, as one.
Exprs overFlattenedAxes(Sketch& sketch) {
  if (sketch.node.version >= 13 || sketch.opSet < 13) return {};
  const Expr x = sketch.operands().at(0);
  const Expr rows = sketch.op("Flatten", {x}, {Attribute::ofInt("axis", sketch.node.intOr("axis", 1))});
  return reshape(sketch.op(sketch.node.op, {rows}, {Attribute::ofInt("axis", -1)}), shapeOf(x));
}

}  // namespace

Rule batchNormFoldingRule() { return {{"BatchNormalization"}, "folded into its convolution", batchNormInWeights}; }

Rules normalizationRules() {
  return {
      {{"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"}, "through means", layerNorm},
      {{"com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization"},
       "through means",
       skipLayerNorm},
      {{"GroupNormalization"}, "through means", groupNorm},
      {{"InstanceNormalization"}, "through means", instanceNorm},
      {{"BatchNormalization"}, "as Mul and Add", batchNorm},
      {{"LpNormalization"}, "through ReduceSum", lpNormalization},
      {{"GlobalLpPool", "GlobalMaxPool", "GlobalAveragePool"}, "as a reduction", globalPool},
      {{"Softmax", "LogSoftmax", "Hardmax"}, "over its flattened axes", overFlattenedAxes},
  };
}

}  // namespace opscope::onnx::repair
