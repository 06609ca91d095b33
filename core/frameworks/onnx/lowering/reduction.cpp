// Reductions, running sums, softmax and the losses.
#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::onnx {
namespace {

using ops::ReduceKind;
using ops::UnaryKind;

std::vector<int64_t> axesOf(const Call& call) {
  const std::vector<int64_t> axes = call.integers(1, "axes").value_or(Shape());
  return !axes.empty() || call.node.boolOr("noop_with_empty_axes", false) ? axes : axesBetween(0, call[0].rank());
}

Expr reduced(ReduceKind kind, const Expr& x, const Call& call) {
  if (x.dtype() == DType::Bool) kind = kind == ReduceKind::Max ? ReduceKind::Any : ReduceKind::All;
  return reduce(kind, x, axesOf(call), call.node.boolOr("keepdims", true));
}

Expr sum(const Expr& x, const Call& call) { return reduced(ReduceKind::Sum, x, call); }

/// The largest is taken out first, so that no exponential overflows.
Results logSumExp(const Call& call) {
  const Expr x = isFloating(call[0].dtype()) ? call[0] : cast(call[0], DType::Float64);
  Expr largest = reduce(ReduceKind::Max, x, axesOf(call));
  largest = select(unary(UnaryKind::IsFinite, largest), largest, x.like(0));
  return cast(unary(UnaryKind::Log, sum(unary(UnaryKind::Exp, x - largest), call)) + sum(largest, call),
              call[0].dtype());
}

Results placeOfExtreme(const Call& call) {
  const int64_t axis = call.node.intOr("axis", 0);
  const bool takesLast = call.node.boolOr("select_last_index", false);
  const Expr x = takesLast ? slice(call[0], axis, -1, -kToTheEnd, -1) : call[0];
  Expr place = compute(ops::ArgExtreme(call.node.op == "ArgMax"), {x, x.ints({axis})});
  if (takesLast) place = reshape(sizeOf(x, axis), Shape()) - 1 - place;
  return cast(call.node.boolOr("keepdims", true) ? expandDims(place, axis) : place, DType::Int64);
}

Results running(const Call& call) {
  const Node& node = call.node;
  return compute(ops::Cumulative(node.op == "CumProd", node.boolOr("exclusive", false), node.boolOr("reverse", false)),
                 {call[0], call[1]});
}

Expr alongAxis(const std::string& op, const Expr& x, int64_t axis) {
  if (op != "Hardmax") return softmax(x, axis, op == "LogSoftmax");
  const Expr place = compute(ops::ArgExtreme(true), {x, x.ints({axis})});
  return compute(ops::OneHot(axis), {place, sizeOf(x, axis), x.like(1), x.like(0)});
}

/// Before opset 13, all the axes from the named one on count as one.
Results softmaxLike(const Call& call) {
  const Expr x = call[0];
  const int64_t axis = call.node.intOr("axis", call.node.version >= 13 ? -1 : 1);
  if (call.node.version >= 13 || axis == -1 || x.axis(axis) == x.rank() - 1) return alongAxis(call.node.op, x, axis);
  return reshape(alongAxis(call.node.op, flattened(x, axis), -1), shapeOf(x));
}

Expr likelihoodLoss(const Expr& logarithms, const Call& call) {
  Expr targets = call[1];
  Expr weights = broadcastTo(logarithms.like(1), shapeOf(targets));
  Expr isIgnored = targets.constant(Tensor::scalar(false));
  if (call.node.attribute("ignore_index") != nullptr) {
    isIgnored = equal(targets, targets.like(static_cast<double>(call.requiredInt("ignore_index"))));
    targets = select(isIgnored, targets.like(0), targets);
  }
  if (call.optional(2)) weights = gather(call[2], targets, 0);
  weights = select(isIgnored, weights.like(0), weights);
  const Expr losses = squeeze(gatherElements(logarithms, expandDims(targets, 1), 1), {1}) * weights * -1;
  const std::string reduction = call.node.stringOr("reduction", "mean");
  if (reduction == "none") return losses;
  const auto total = [](const Expr& x) { return reduce(ReduceKind::Sum, reshape(x, {-1}), {0}, false); };
  return reduction == "sum" ? total(losses) : total(losses) / total(weights);
}

Results crossEntropy(const Call& call) {
  const Expr logarithms = softmax(call[0], 1, true);
  return {likelihoodLoss(logarithms, call), logarithms};
}

}  // namespace

void addReduction(OpRules& rules) {
  using enum ReduceKind;
  const std::map<std::string, ReduceKind> plain{
      {"ReduceSum", Sum}, {"ReduceMean", Mean}, {"ReduceMax", Max}, {"ReduceMin", Min}, {"ReduceProd", Prod}};
  for (const auto& entry : plain)
    rules[entry.first] = {[kind = entry.second](const Call& call) { return reduced(kind, call[0], call); }};
  rules["ReduceL1"] = {[](const Call& call) { return sum(unary(UnaryKind::Abs, call[0]), call); }};
  rules["ReduceL2"] = {[](const Call& call) { return unary(UnaryKind::Sqrt, sum(call[0] * call[0], call)); }};
  rules["ReduceSumSquare"] = {[](const Call& call) { return sum(call[0] * call[0], call); }};
  rules["ReduceLogSum"] = {[](const Call& call) { return unary(UnaryKind::Log, sum(call[0], call)); }};
  rules["ReduceLogSumExp"] = {logSumExp};
  rules["ArgMax"] = rules["ArgMin"] = {placeOfExtreme};
  rules["CumSum"] = rules["CumProd"] = {running};
  rules["Softmax"] = rules["LogSoftmax"] = rules["Hardmax"] = keepingRank(softmaxLike);
  rules["NegativeLogLikelihoodLoss"] = {[](const Call& call) { return likelihoodLoss(call[0], call); }};
  rules["SoftmaxCrossEntropyLoss"] = {crossEntropy};
}

}  // namespace opscope::onnx
