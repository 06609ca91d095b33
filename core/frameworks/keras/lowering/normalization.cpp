#include "core/lower/normalization.hpp"

#include <algorithm>
#include <cmath>

#include "core/frameworks/keras/lowering/layer.hpp"

namespace opscope::keras {
namespace {

Shape axesOf(const Layer& layer) {
  Shape axes = layer.node.intsOr("axis", {-1});
  for (int64_t& axis : axes) axis = layer.x().axis(axis);
  std::ranges::sort(axes);
  return axes;
}

/// So that values which run along these axes broadcast against `x`.
Expr along(const Expr& values, const Expr& x, const Shape& axes) {
  if (!values || axes.empty() || values.rank() == 0 || axes == Shape{x.rank() - 1}) return values;
  Shape shape(x.rank() - axes[0], 1);
  for (const int64_t axis : axes) shape[axis - axes[0]] = axes.size() == 1 ? -1 : x.dim(axis);
  return reshape(values, shape);
}

double epsilonOf(const Layer& layer) { return layer.node.floatOr("epsilon", 1e-3); }

Expr scaledAndShifted(const Layer& layer, const Expr& x, const Shape& axes) {
  return plusAny(timesAny(x, along(layer.weightIf("scale", "gamma"), x, axes)),
                 along(layer.weightIf("center", "beta"), x, axes));
}

Results batchNorm(const Layer& layer) {
  const Expr x = layer.x();
  const Line line = batchNormLine(layer.weight("moving_mean"), layer.weight("moving_variance"), epsilonOf(layer),
                                  layer.weightIf("scale", "gamma"), layer.weightIf("center", "beta"));
  return x * along(line.factor, x, axesOf(layer)) + along(line.shift, x, axesOf(layer));
}

Results layerNorm(const Layer& layer) {
  const Shape axes = axesOf(layer);
  const Normalized result = standardize(layer.x(), axes, epsilonOf(layer));
  if (!layer.node.boolOr("rms_scaling", false)) return scaledAndShifted(layer, result.values, axes);
  return layer.x() * result.inverseDeviation * along(layer.weight("gamma"), layer.x(), axes);
}

Results rmsNorm(const Layer& layer) {
  const Shape axes = axesOf(layer);
  return normalizeSquares(layer.x(), axes, epsilonOf(layer)).values * along(layer.weight("scale"), layer.x(), axes);
}

Results groupNorm(const Layer& layer) {
  const int64_t axis = layer.node.intOr("axis", -1);
  const Expr x = moveAxis(layer.x(), axis, -1);
  const int64_t groups = layer.node.intOr("groups", 32) == -1 ? x.dim(-1) : layer.node.intOr("groups", 32);
  if (groups < 1) fail("it has {} groups", groups);
  const Expr grouped = regroup(x, {0, -1, groups, x.dim(-1) / groups});
  const Expr y = reshape(standardize(grouped, {1, 3}, epsilonOf(layer)).values, shapeOf(x));
  return moveAxis(scaledAndShifted(layer, y, {}), -1, axis);
}

/// An option that is one number, or one for each channel.
Expr numbersOf(const Layer& layer, const char* option, double usual) {
  const Attribute* stated = layer.node.attribute(option);
  std::vector<double> numbers = stated != nullptr ? stated->floats : std::vector{usual};
  if (stated != nullptr) numbers.insert(numbers.end(), stated->ints.begin(), stated->ints.end());
  return layer.x().constant(
      Tensor::of(numbers.size() == 1 ? Shape() : Shape{std::ssize(numbers)}, numbers).converted(DType::Float32));
}

/// Its statistics are options where they were given, and weights where they were learnt.
Results featureNorm(const Layer& layer) {
  const Expr x = layer.x();
  const auto statistic = [&](const char* name) {
    return along(layer.node.attribute(name) != nullptr ? numbersOf(layer, name, 0) : layer.weight(name), x,
                 axesOf(layer));
  };
  const Expr deviation = clamp(unary(ops::UnaryKind::Sqrt, statistic("variance")), 1e-7, INFINITY);
  if (layer.node.boolOr("invert", false)) return x * deviation + statistic("mean");
  return (x - statistic("mean")) * unary(ops::UnaryKind::Reciprocal, deviation);
}

}  // namespace

void addNormalization(LayerRules& rules) {
  rules["BatchNormalization"] = batchNorm;
  rules["LayerNormalization"] = layerNorm;
  rules["RMSNormalization"] = rmsNorm;
  rules["GroupNormalization"] = groupNorm;
  rules["Normalization"] = featureNorm;
  rules["Rescaling"] = [](const Layer& layer) {
    const Expr offset = numbersOf(layer, "offset", 0);
    const Expr scaled = layer.x() * numbersOf(layer, "scale", 1);
    return offset.rank() == 0 ? scaled + offset.number() : scaled + offset;
  };
}

}  // namespace opscope::keras
