// Element-wise builtins, conversions and reductions.
#include "core/program/ops/elementwise.hpp"

#include "core/lower/tflite/families.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::lowering::tflite {
namespace {

using ops::BinaryKind;
using ops::ReduceKind;
using ops::UnaryKind;

constexpr std::pair<const char*, UnaryKind> kUnary[] = {{"ABS", UnaryKind::Abs},
                                                        {"CEIL", UnaryKind::Ceil},
                                                        {"COS", UnaryKind::Cos},
                                                        {"ELU", UnaryKind::Elu},
                                                        {"EXP", UnaryKind::Exp},
                                                        {"FLOOR", UnaryKind::Floor},
                                                        {"HARD_SWISH", UnaryKind::HardSwish},
                                                        {"LOG", UnaryKind::Log},
                                                        {"LOGICAL_NOT", UnaryKind::LogicalNot},
                                                        {"LOGISTIC", UnaryKind::Sigmoid},
                                                        {"NEG", UnaryKind::Neg},
                                                        {"ROUND", UnaryKind::Round},
                                                        {"RSQRT", UnaryKind::Rsqrt},
                                                        {"SIGN", UnaryKind::Sign},
                                                        {"SIN", UnaryKind::Sin},
                                                        {"SQRT", UnaryKind::Sqrt},
                                                        {"SQUARE", UnaryKind::Square},
                                                        {"TANH", UnaryKind::Tanh}};

constexpr std::pair<const char*, BinaryKind> kBinary[] = {{"ADD", BinaryKind::Add},
                                                          {"ATAN2", BinaryKind::Atan2},
                                                          {"BITWISE_XOR", BinaryKind::BitwiseXor},
                                                          {"DIV", BinaryKind::Div},
                                                          {"EQUAL", BinaryKind::Equal},
                                                          {"FLOOR_DIV", BinaryKind::FloorDiv},
                                                          {"FLOOR_MOD", BinaryKind::FloorMod},
                                                          {"GREATER", BinaryKind::Greater},
                                                          {"GREATER_EQUAL", BinaryKind::GreaterEqual},
                                                          {"LESS", BinaryKind::Less},
                                                          {"LESS_EQUAL", BinaryKind::LessEqual},
                                                          {"LOGICAL_AND", BinaryKind::LogicalAnd},
                                                          {"LOGICAL_OR", BinaryKind::LogicalOr},
                                                          {"MAXIMUM", BinaryKind::Maximum},
                                                          {"MINIMUM", BinaryKind::Minimum},
                                                          {"MUL", BinaryKind::Mul},
                                                          {"NOT_EQUAL", BinaryKind::NotEqual},
                                                          {"POW", BinaryKind::Pow},
                                                          {"PRELU", BinaryKind::Prelu},
                                                          {"RIGHT_SHIFT", BinaryKind::RightShift},
                                                          {"SQUARED_DIFFERENCE", BinaryKind::SquaredDifference},
                                                          {"SUB", BinaryKind::Sub}};

constexpr std::pair<const char*, ReduceKind> kReductions[] = {
    {"MEAN", ReduceKind::Mean},      {"SUM", ReduceKind::Sum},          {"REDUCE_MAX", ReduceKind::Max},
    {"REDUCE_MIN", ReduceKind::Min}, {"REDUCE_PROD", ReduceKind::Prod}, {"REDUCE_ALL", ReduceKind::All},
    {"REDUCE_ANY", ReduceKind::Any}};

template <typename T>
ValueId applyToReal(NodeContext& context, T operation) {
  return finished(context, context.add(std::move(operation), {realInput(context, 0)}));
}

template <typename T>
Rule onReal(T operation) {
  return [operation](NodeContext& context) -> Values { return applyToReal(context, operation); };
}

Rule binary(BinaryKind kind) {
  return [kind](NodeContext& context) -> Values {
    return finished(context, context.add(ops::Binary(kind), {realInput(context, 0), realInput(context, 1)}));
  };
}

Rule reduction(ReduceKind kind) {
  return [kind](NodeContext& context) -> Values {
    const ops::Reduce reduce(kind, context.node.boolOr("keep_dims", false));
    return finished(context, context.add(reduce, {realInput(context, 0), context.input(1)}));
  };
}

Values leakyRelu(NodeContext& context) {
  return applyToReal(context, ops::Unary(UnaryKind::LeakyRelu, static_cast<float>(context.node.floatOr("alpha", 0))));
}

Values gelu(NodeContext& context) {
  return applyToReal(context,
                     ops::Unary(context.node.boolOr("approximate", false) ? UnaryKind::GeluTanh : UnaryKind::Gelu));
}

Values softmax(NodeContext& context) {
  ValueId logits = realInput(context, 0);
  const double beta = context.node.floatOr("beta", 1);
  if (beta != 1) logits = context.add(ops::Binary(BinaryKind::Mul), {logits, context.scalar(beta)});
  return finished(context, context.add(ops::Softmax(), {logits}));
}

/// Between float16, float32 and quantised integers, in any direction.
Values requantize(NodeContext& context) {
  return finished(context, context.cast(realInput(context, 0), DType::Float32));
}

Values cast(NodeContext& context) { return context.cast(context.input(0), context.declaredOutput().dtype); }

}  // namespace

void addElementwise(RuleTable& rules) {
  for (const auto& [name, kind] : kUnary) rules[name] = onReal(ops::Unary(kind));
  for (const auto& [name, kind] : kBinary) rules[name] = binary(kind);
  for (const auto& [name, kind] : kReductions) rules[name] = reduction(kind);
  rules["RELU"] = onReal(ops::Clamp::relu());
  rules["RELU6"] = onReal(ops::Clamp::relu6());
  rules["RELU_N1_TO_1"] = onReal(ops::Clamp(-1, 1));
  rules["RELU_0_TO_1"] = onReal(ops::Clamp(0, 1));
  rules["LEAKY_RELU"] = leakyRelu;
  rules["GELU"] = gelu;
  rules["SOFTMAX"] = softmax;
  rules["LOG_SOFTMAX"] = onReal(ops::Softmax(true));
  rules["DEQUANTIZE"] = requantize;
  rules["QUANTIZE"] = requantize;
  rules["CAST"] = cast;
}

}  // namespace opscope::lowering::tflite
