#include "core/frameworks/onnx/lowering/rule.hpp"

#include <algorithm>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/lower/late.hpp"

namespace opscope::onnx {
namespace {

bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// ONNX Runtime drops the casts that it has put between two nodes, so values are not rounded there. Nor are ours.
Expr widened(const Expr& half, const Graph& graph) {
  const std::vector<Op>& ops = half.builder().program().ops;
  const auto producer = std::ranges::lower_bound(
      ops, half.id(), {}, [](const Op& op) { return op.outputs.empty() ? ValueId{-1} : op.outputs.back(); });
  const bool isCast = producer != ops.end() && producer->as<ops::Cast>() && producer->outputs[0] == half.id();
  const bool isOurs = isCast && !graph.node(producer->nodes.at(0)).op.starts_with("Cast");
  return cast(isOurs ? Expr(half.builder(), producer->inputs[0]) : half, DType::Float32);
}

Promise promiseOf(const OpRule& rule, const Call& call) {
  Promise promise{.op = call.node.op};
  for (size_t port = 0; port < call.node.outputs.size(); ++port) {
    const DType type = rule.types.empty() ? DType::Unknown : rule.types[std::min(port, rule.types.size() - 1)];
    promise.types.push_back(type != DType::Unknown ? type : call[0].dtype());
  }
  if (rule.firstType) promise.types.at(0) = rule.firstType(call);
  if (const PartialShape shape = call[0].knownShape(); shape && rule.keepsRank)
    promise.shape = Shape(shape->size(), -1);
  if (rule.rank) promise.shape = Shape(*rule.rank, -1);
  return promise;
}

Exprs lowerNowOrLate(const OpRule& rule, const Call& call) {
  try {
    return rule.lower(call);
  } catch (const NotKnownYet&) {
    const auto formula = [lower = rule.lower, node = call.node](const Exprs& operands) -> Exprs {
      return lower({node, operands.at(0).builder(), operands});
    };
    return applyLate(formula, call.inputs, promiseOf(rule, call));
  }
}

}  // namespace

Expr Call::operator[](size_t index) const {
  if (!optional(index)) fail("its input {} is missing. Export the model again", index);
  return inputs[index];
}

Expr Call::nonEmpty(size_t index) const {
  const Expr input = optional(index);
  return input && input.knownShape() == Shape{0} ? Expr() : input;
}

std::optional<std::vector<int64_t>> Call::integers(size_t index, std::string_view attribute) const {
  if (const Expr input = optional(index)) return input.integers();
  if (const Attribute* stated = node.attribute(attribute)) return stated->ints;
  return std::nullopt;
}

std::optional<double> Call::number(std::string_view attribute) const {
  return node.attribute(attribute) != nullptr ? std::optional(node.floatOr(attribute, 0)) : std::nullopt;
}

int64_t Call::requiredInt(std::string_view attribute) const {
  const Attribute* stated = node.attribute(attribute);
  if (stated == nullptr || stated->ints.empty()) fail("its attribute {} is missing. Export the model again", attribute);
  return stated->ints[0];
}

DType Call::typeOr(std::string_view attribute, DType fallback) const {
  const int64_t number = node.intOr(attribute, 0);
  if (number == 0 && fallback != DType::Unknown) return fallback;
  const ElementType* type = elementTypeNumbered(number);
  if (type == nullptr) fail("its attribute {} names no type that opscope knows. Export the model again", attribute);
  if (type->bits > 0)
    fail("opscope reads weights of {}, but cannot round to it. Cut the model before this", type->name);
  return type->dtype;
}

Exprs operandsOf(NodeContext& context) {
  Exprs operands;
  for (size_t i = 0; i < context.inputCount(); ++i)
    operands.push_back(context.hasInput(i) ? Expr(context.builder, context.input(i)) : Expr());
  return operands;
}

Rule asRule(OpRule rule) {
  return [rule = std::move(rule)](NodeContext& context) {
    Exprs operands = operandsOf(context);
    // The results follow the first float: a float32 tensor with float16 weights gives float32.
    DType floatType = DType::Unknown;
    for (Expr& operand : operands) {
      if (!operand || rule.takesHalves) continue;
      if (floatType == DType::Unknown && isFloating(operand.dtype())) floatType = operand.dtype();
      if (isHalf(operand.dtype())) operand = widened(operand, context.graph);
    }
    Values values;
    for (const Expr& result : lowerNowOrLate(rule, {context.node, context.builder, operands})) {
      if (values.size() == context.node.outputs.size()) break;
      values.push_back((isHalf(floatType) && result.dtype() == DType::Float32 ? cast(result, floatType) : result).id());
    }
    return values;
  };
}

}  // namespace opscope::onnx
