#include "core/lower/normalization.hpp"

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::onnx {
namespace {

using ops::ReduceKind;
using ops::UnaryKind;

double epsilonOf(const Call& call, double usual = 1e-5) { return call.node.floatOr("epsilon", usual); }

/// So that it broadcasts from axis 1 of `x` on.
Expr byChannel(const Expr& values, const Expr& x) {
  Expr result = cast(values, x.dtype());
  while (result.rank() < x.rank() - 1) result = expandDims(result, -1);
  return result;
}

Results batchNorm(const Call& call) {
  const Expr x = call[0];
  Expr mean = cast(call[3], x.dtype());
  Expr variance = cast(call[4], x.dtype());
  Exprs running;
  if (call.node.boolOr("training_mode", false)) {
    std::vector<int64_t> axes = axesBetween(1, x.rank());
    axes.at(0) = 0;
    const Normalized seen = standardize(x, axes, 0);
    const double momentum = call.node.floatOr("momentum", 0.9);
    running = {mean * momentum + reshape(seen.mean, {-1}) * (1 - momentum),
               variance * momentum + reshape(seen.variance, {-1}) * (1 - momentum)};
    mean = reshape(seen.mean, {-1});
    variance = reshape(seen.variance, {-1});
  }
  const Line line = batchNormLine(mean, variance, epsilonOf(call), call[1], call[2]);
  running.insert(running.begin(), x * byChannel(line.factor, x) + byChannel(line.shift, x));
  return running;
}

Results instanceNorm(const Call& call) {
  const Expr x = call[0];
  return standardize(x, axesBetween(2, x.rank()), epsilonOf(call)).values * byChannel(call[1], x) +
         byChannel(call[2], x);
}

/// Before opset 21 there is a scale for each group, and not for each channel.
Results groupNorm(const Call& call) {
  const Expr x = call[0];
  const Expr groups = standardize(regroup(x, {0, call.requiredInt("num_groups"), -1}), {2}, epsilonOf(call)).values;
  const Expr scaled = call.node.version < 21 ? groups : reshape(groups, shapeOf(x));
  return reshape(scaled * byChannel(call[1], scaled) + byChannel(call[2], scaled), shapeOf(x));
}

std::vector<int64_t> lastAxes(const Call& call) {
  const int64_t axis = call.node.intOr("axis", -1);
  return axis == -1 ? Shape{-1} : axesBetween(call[0].axis(axis), call[0].rank());
}

Results layerNorm(const Call& call) {
  const Normalized result = standardize(call[0], lastAxes(call), epsilonOf(call));
  return {plusAny(timesAny(result.values, call[1]), call.optional(2)), result.mean, result.inverseDeviation};
}

Results rmsNorm(const Call& call) {
  const Normalized result = normalizeSquares(call[0], lastAxes(call), epsilonOf(call));
  return {timesAny(result.values, call[1]), result.inverseDeviation};
}

Results skipLayerNorm(const Call& call) {
  const bool isSimplified = call.node.op.find("Simplified") != std::string::npos;
  const Expr sum = plusAny(call[0] + call[1], call.optional(isSimplified ? 3 : 4));
  const Normalized result = (isSimplified ? normalizeSquares : standardize)(sum, {-1}, epsilonOf(call, 1e-12));
  return {plusAny(timesAny(result.values, call[2]), isSimplified ? Expr() : call.optional(3)),
          isSimplified ? result.variance * 0 : result.mean, result.inverseDeviation, sum};
}

Results embedAndNormalize(const Call& call) {
  const Expr ids = call[0];
  const Expr positions = call.optional(8) ? call[8] : countTo(sizeOf(ids, 1));
  Expr sum = gather(call[2], ids, 0) + gather(call[3], positions, 0);
  if (call.optional(1)) sum = sum + gather(call[4], call[1], 0);
  const Expr normalized = standardize(sum, {-1}, epsilonOf(call, 1e-12)).values * call[5] + call[6];
  // Without a mask, the count of kept positions is 0.
  const Expr mask = call.optional(7) ? call[7] : ids * ids.like(0);
  const Expr isKept = equal(mask, mask.like(1));
  return {normalized, reduce(ReduceKind::Sum, cast(isKept, DType::Int32), {1}, false), sum};
}

Results lpNorm(const Call& call) {
  const Expr x = call[0];
  const Shape axes{call.node.intOr("axis", -1)};
  const Expr norm = call.node.intOr("p", 2) == 1 ? reduce(ReduceKind::Sum, unary(UnaryKind::Abs, x), axes)
                                                 : unary(UnaryKind::Sqrt, reduce(ReduceKind::Sum, x * x, axes));
  return binary(ops::BinaryKind::DivNoNan, x, norm);
}

Results meanVarianceNorm(const Call& call) {
  const Shape usual = call.node.boolOr("across_channels", false) ? Shape{0, 1, 2, 3} : Shape{0, 2, 3};
  const Normalized result = standardize(call[0], call.node.intsOr("axes", usual), 0);
  if (!call.node.boolOr("normalize_variance", true)) return call[0] - result.mean;
  return (call[0] - result.mean) / (unary(UnaryKind::Sqrt, result.variance) + 1e-9);
}

Results responseNorm(const Call& call) {
  const Node& node = call.node;
  const int64_t size = call.requiredInt("size");
  if (size < 1 || size % 2 == 0 || size > INT16_MAX)
    fail("its size {} is no odd number, as ONNX Runtime needs too", size);
  const ops::LocalResponseNorm norm(size / 2, node.floatOr("bias", 1),
                                    node.floatOr("alpha", 1e-4) / static_cast<double>(size),
                                    node.floatOr("beta", 0.75));
  return moveAxis(compute(norm, {moveAxis(call[0], 1, -1)}), -1, 1);
}

}  // namespace

void addNormalization(OpRules& rules) {
  rules["BatchNormalization"] = {batchNorm};
  rules["InstanceNormalization"] = keepingRank(instanceNorm);
  rules["GroupNormalization"] = keepingRank(groupNorm);
  rules["LayerNormalization"] = keepingRank(layerNorm);
  rules["RMSNormalization"] = rules["SimplifiedLayerNormalization"] = keepingRank(rmsNorm);
  rules["com.microsoft.SkipLayerNormalization"] =
      rules["com.microsoft.SkipSimplifiedLayerNormalization"] = {skipLayerNorm};
  rules["com.microsoft.EmbedLayerNormalization"] = {embedAndNormalize};
  rules["LpNormalization"] = {lpNorm};
  rules["MeanVarianceNormalization"] = {meanVarianceNorm};
  rules["LRN"] = keepingRank(responseNorm);
}

}  // namespace opscope::onnx
