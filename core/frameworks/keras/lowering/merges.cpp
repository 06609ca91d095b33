// Layers that join tensors, and the functions of arithmetic that are used as layers.
#include <algorithm>
#include <cmath>

#include "core/frameworks/keras/lowering/layer.hpp"

namespace opscope::keras {
namespace {

using ops::BinaryKind;
using ops::ReduceKind;

Exprs floatInputs(const Layer& layer) {
  Exprs inputs = layer.all(kInput);
  if (inputs.empty()) fail("it has no inputs. Save the model again");
  for (Expr& input : inputs) input = cast(input, DType::Float32);
  return inputs;
}

/// A step counts where it does in any input for Keras 3, and where it does in all for the others.
Results withMask(const Layer& layer, const Expr& result) {
  Expr mask;
  for (size_t i = 0; i < layer.all(kInput).size(); ++i) {
    const Expr own = layer.maskOf(i);
    if (!own) continue;
    const bool joinsSteps = layer.node.op == "Concatenate" && result.axis(layer.node.intOr("axis", -1)) < own.rank();
    layer.refuseIf(joinsSteps && layer.node.outputs.size() > 1, "masks along its axis");
    mask = mask && !joinsSteps
               ? binary(layer.library() == Library::Keras3 ? BinaryKind::LogicalOr : BinaryKind::LogicalAnd, mask, own)
               : own;
  }
  return mask ? Results{result, mask} : result;
}

/// A merge layer puts the axes that an input lacks after its batch. A constant broadcasts as usual.
Expr folded(BinaryKind kind, const Layer& layer) {
  Exprs inputs = floatInputs(layer);
  int64_t rank = 0;
  for (const Expr& input : inputs) rank = std::max(rank, input.rank());
  Expr result;
  for (Expr input : inputs) {
    while (!input.isConstant() && input.rank() < rank) input = expandDims(input, 1);
    result = result ? binary(kind, result, input) : input;
  }
  return result;
}

Expr unitLength(const Expr& x, int64_t axis) {
  return x * unary(ops::UnaryKind::Rsqrt, clamp(reduce(ReduceKind::Sum, x * x, {axis}), 1e-12, INFINITY));
}

/// Sums over one axis of each, batch by batch.
Results dot(const Layer& layer) {
  Exprs inputs = floatInputs(layer);
  Shape axes = layer.node.intsOr("axes", {-1});
  axes.resize(2, axes[0]);
  layer.refuseIf(inputs.size() != 2 || std::max(inputs[0].rank(), inputs[1].rank()) > 3,
                 "inputs of more than three axes");
  Shape added;
  for (int64_t i = 0; i < 2; ++i) {
    Expr& input = inputs[i];
    if (layer.node.boolOr("normalize", false)) input = unitLength(input, axes[i]);
    input = moveAxis(input, axes[i], -1);
    if (input.rank() == 3) continue;
    input = expandDims(input, 1);
    added = {i + 1};
  }
  const Expr products = matMul(inputs[0], inputs[1], false, true);
  return added.empty() ? products : squeeze(products, added);
}

void addFunctions(LayerRules& rules) {
  using enum BinaryKind;
  const std::vector<std::pair<BinaryKind, std::vector<std::string>>> functions{
      {Add, {"ops.Add", "tf.__operators__.add", "tf.math.add"}},
      {Sub, {"ops.Subtract", "tf.math.subtract"}},
      {Mul, {"ops.Multiply", "tf.math.multiply"}},
      {Div, {"ops.TrueDivide", "ops.Divide", "TrueDivide", "tf.math.truediv"}},
      {NotEqual, {"ops.NotEqual", "NotEqual"}},
      {LogicalOr, {"ops.LogicalOr", "LogicalOr"}},
  };
  for (const auto& function : functions) {
    for (const std::string& name : function.second) {
      rules[name] = [kind = function.first](const Layer& layer) {
        const Exprs inputs = floatInputs(layer);
        return binary(kind, inputs.front(), inputs.size() == 2 ? inputs[1] : Expr());
      };
    }
  }
  // An .h5 file does not tell a function from a layer.
  rules["ops.Any"] = rules["Any"] = [](const Layer& layer) {
    return reduce(ReduceKind::Any, cast(layer.optional(kInput), DType::Bool),
                  layer.node.intsOr("axis", axesBetween(0, layer.x().rank())), layer.node.boolOr("keepdims", false));
  };
}

}  // namespace

void addMerges(LayerRules& rules) {
  using enum BinaryKind;
  const std::map<std::string, BinaryKind> kinds{
      {"Add", Add}, {"Subtract", Sub}, {"Multiply", Mul}, {"Maximum", Maximum}, {"Minimum", Minimum}};
  for (const auto& entry : kinds)
    rules[entry.first] = [kind = entry.second](const Layer& layer) { return withMask(layer, folded(kind, layer)); };
  rules["Average"] = [](const Layer& layer) {
    return withMask(layer, folded(Add, layer) / static_cast<double>(layer.all(kInput).size()));
  };
  rules["Concatenate"] = [](const Layer& layer) {
    return withMask(layer, concat(floatInputs(layer), layer.node.intOr("axis", -1)));
  };
  rules["Dot"] = dot;
  rules["UnitNormalization"] = [](const Layer& layer) {
    layer.refuseIf(layer.node.intsOr("axis").size() > 1, "several axes");
    return unitLength(layer.x(), layer.node.intOr("axis", -1));
  };
  addFunctions(rules);
}

}  // namespace opscope::keras
