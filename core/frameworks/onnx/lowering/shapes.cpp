// Ops that read or change only a shape, and those that make a tensor from one.
#include <algorithm>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::onnx {
namespace {

using ops::ReduceKind;

Results dropout(const Call& call) {
  const Expr ratio = call.optional(1);
  if (const Expr training = call.optional(2); training && training.number() != 0 && (!ratio || ratio.number() != 0))
    fail("it is in training mode, and would drop values at random. Export the model for inference");
  if (!call.wants(1)) return call[0];
  const Expr kept = call.node.version >= 10 ? call[0].constant(Tensor::scalar(true)) : call[0].like(1);
  return {call[0], broadcastTo(kept, shapeOf(call[0]))};
}

Results reshaped(const Call& call) {
  const Expr shape = call.optional(1) ? call[1] : call[0].ints(call.node.intsOr("shape"));
  const bool mayHoldZero = !shape.isConstant() || std::ranges::count(shape.integers(), 0) > 0;
  return compute(ops::Reshape(mayHoldZero && !call.node.boolOr("allowzero", false)), {call[0], shape});
}

Results unsqueeze(const Call& call) {
  std::vector<int64_t> axes = call.integers(1, "axes").value_or(Shape());
  if (axes.size() > 1) {
    for (int64_t& axis : axes) {
      if (axis < 0) axis = static_cast<int64_t>(normalizeAxis(axis, call[0].rank() + axes.size()));
    }
  }
  std::ranges::sort(axes);
  Expr x = call[0];
  for (const int64_t axis : axes) x = expandDims(x, axis);
  return x;
}

Results shape(const Call& call) {
  const Expr whole = shapeOf(call[0]);
  const bool isWhole = call.node.attribute("start") == nullptr && call.node.attribute("end") == nullptr;
  return cast(isWhole ? whole : slice(whole, 0, call.node.intOr("start", 0), call.node.intOr("end", kToTheEnd)),
              DType::Int64);
}

Results size(const Call& call) { return reduce(ReduceKind::Prod, cast(shapeOf(call[0]), DType::Int64), {0}, false); }

Results expand(const Call& call) {
  return broadcastTo(call[0], compute(ops::BroadcastArgs(), {cast(shapeOf(call[0]), DType::Int64), call[1]}));
}

Results constantOfShape(const Call& call) {
  const Attribute* value = call.node.attribute("value");
  const Tensor fill = value != nullptr && !value->tensors.empty() ? value->tensors[0] : Tensor::scalar(0.0F);
  return broadcastTo(call[0].constant(fill.reshaped({})), call[0]);
}

Results range(const Call& call) {
  const Expr start = reshape(call[0], Shape());
  const Expr step = reshape(call[2], Shape());
  // Steps that lead away from the limit give nothing.
  const Expr limit = reshape(call[1], Shape());
  const Expr end = select(step.like(0) < step, binary(ops::BinaryKind::Maximum, start, limit),
                          binary(ops::BinaryKind::Minimum, start, limit));
  return compute(ops::Range(), {start, end, step});
}

/// For each element of the matrices in the last two axes: how far it lies above the main diagonal.
Expr diagonalOf(const Expr& x) {
  return cast(countTo(sizeOf(x, -1)) - expandDims(countTo(sizeOf(x, -2)), 1), DType::Int64);
}

Results eyeLike(const Call& call) {
  const Expr diagonal = diagonalOf(call[0]);
  return cast(equal(diagonal, diagonal.like(static_cast<double>(call.node.intOr("k", 0)))),
              call.typeOr("dtype", call[0].dtype()));
}

Results triangle(const Call& call) {
  const Expr diagonal = diagonalOf(call[0]);
  const Expr edge = call.optional(1) ? reshape(call[1], Shape()) : diagonal.like(0);
  return select(call.node.boolOr("upper", true) ? edge <= diagonal : diagonal <= edge, call[0], call[0].like(0));
}

Results random(const Call& call) {
  const Node& node = call.node;
  const bool isLike = node.op.ends_with("Like");
  const Expr sizes = isLike ? shapeOf(call[0]) : Expr(call.builder, call.builder.ints(node.intsOr("shape")));
  const bool isNormal = node.op.starts_with("RandomNormal");
  const Expr drawn = compute(ops::Random(isNormal ? ops::Distribution::Normal : ops::Distribution::Uniform), {sizes});
  const double low = node.floatOr(isNormal ? "mean" : "low", 0);
  const double width = isNormal ? node.floatOr("scale", 1) : node.floatOr("high", 1) - low;
  return cast(drawn * width + low, call.typeOr("dtype", isLike ? call[0].dtype() : DType::Float32));
}

Results bernoulli(const Call& call) {
  const Expr drawn = compute(ops::Random(ops::Distribution::Uniform), {shapeOf(call[0])});
  return cast(drawn < cast(call[0], DType::Float32), call.typeOr("dtype", call[0].dtype()));
}

Results multinomial(const Call& call) {
  return cast(compute(ops::Multinomial(), {call[0], call[0].ints({call.node.intOr("sample_size", 1)})}),
              call.typeOr("dtype", DType::Int32));
}

}  // namespace

Expr flattened(const Expr& x, int64_t axis) {
  const Expr sizes = shapeOf(x);
  const auto product = [&](int64_t first, int64_t last) {
    return reduce(ReduceKind::Prod, slice(sizes, 0, first, last), {0});
  };
  return reshape(x, concat({product(0, axis), product(axis, kToTheEnd)}, 0));
}

void addShapes(OpRules& rules) {
  // An optional that is given at all holds its tensor.
  for (const char* op : {"Identity", "Optional", "OptionalGetElement"})
    rules[op] = {.lower = [](const Call& call) { return call[0]; }, .takesHalves = true};
  rules["OptionalHasElement"] = {[](const Call& call) {
    return Expr(call.builder, call.builder.constant(Tensor::scalar(static_cast<bool>(call.optional(0)))));
  }};
  rules["Dropout"] = keepingRank(dropout, {DType::Unknown, DType::Bool});
  rules["Reshape"] = {reshaped};
  rules["Flatten"] = {[](const Call& call) { return flattened(call[0], call.node.intOr("axis", 1)); }};
  rules["Squeeze"] = {[](const Call& call) { return squeeze(call[0], call.integers(1, "axes").value_or(Shape())); }};
  rules["Unsqueeze"] = {unsqueeze};
  rules["Shape"] = {shape};
  rules["Size"] = {size};
  rules["Expand"] = {expand};
  rules["Tile"] = {[](const Call& call) { return compute(ops::Tile(), {call[0], call[1]}); }};
  rules["ConstantOfShape"] = {constantOfShape};
  rules["Range"] = {range};
  rules["Trilu"] = rules["com.microsoft.Trilu"] = {triangle};
  rules["EyeLike"] = {.lower = eyeLike, .takesHalves = true};
  for (const char* op : {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"})
    rules[op] = {.lower = random, .takesHalves = true};
  rules["Bernoulli"] = {.lower = bernoulli, .takesHalves = true};
  rules["Multinomial"] = {multinomial};
}

}  // namespace opscope::onnx
