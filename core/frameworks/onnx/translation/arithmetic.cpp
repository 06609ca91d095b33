// Element-wise ops, reductions and searches.
#include <algorithm>
#include <cmath>

#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::onnx {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

/// That of the first operand that has one, unless another would have to be reshaped for it in each run.
Order sharedLayout(const Emitter& out, const OpView& view) {
  Order layout;
  for (const ValueId input : view.op.inputs) layout = layout.empty() ? out.layoutOf(input) : layout;
  for (size_t i = 0; i < view.inputCount() && !layout.empty(); ++i) {
    const PartialShape& shape = view.input(i).knownShape();
    const bool fits = shape && (view.isConstant(i) ? shape->size() <= layout.size()
                                                   : shape->empty() || shape->size() == layout.size());
    if (!fits) return {};
  }
  return layout;
}

Emit elementwise(std::string op, const std::vector<Attribute>& attributes = {}, int64_t opSet = 0) {
  return [op = std::move(op), attributes, opSet](Emitter& out, const OpView& view) {
    const Order layout = sharedLayout(out, view);
    std::vector<TensorRef> inputs(view.inputCount());
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = out.in(view.op.inputs[i], view.input(i).knownShape() == Shape() ? Order() : layout);
    out.needOpSet(opSet);
    out.set(view.op.outputs[0], out.add(op, inputs, attributes), layout);
  };
}

Emit unaryFor(const ops::Unary& op, const OpView& view) {
  using enum UnaryKind;
  switch (op.kind) {
    case Expm1:
    case Gelu:
    case GeluTanh:
    case IsFinite:
    case Log1p:
    case Rsqrt:
    case Square: return {};
    case Erf: return view.input(0).dtype == DType::Float64 ? Emit() : elementwise("Erf");
    case IsNan: return elementwise("IsNaN");
    case LogicalNot: return elementwise("Not");
    case HardSwish: return elementwise("HardSwish", {}, 14);
    case LeakyRelu: return elementwise("LeakyRelu", {Attribute::ofFloat("alpha", op.alpha)});
    default: return elementwise(std::string(op.name()));
  }
}

/// PRelu's slopes may not enlarge its input.
bool keepsShape(const OpView& view) {
  return view.isConstant(1) && view.rank(1) <= view.rank(0) && view.input(0).knownShape() == view.output().knownShape();
}

Emit binaryFor(const ops::Binary& op, const OpView& view) {
  using enum BinaryKind;
  const bool isFloat = isFloating(view.input(0).dtype);
  switch (op.kind) {
    case Add:
    case Sub:
    case Mul:
    case Div:
    case Pow:
    case Equal:
    case Less:
    case Greater: return elementwise(std::string(op.name()));
    case Maximum: return elementwise("Max");
    case Minimum: return elementwise("Min");
    case LessEqual: return elementwise("LessOrEqual");
    case GreaterEqual: return elementwise("GreaterOrEqual");
    case LogicalAnd: return elementwise("And");
    case LogicalOr: return elementwise("Or");
    case TruncateMod: return elementwise("Mod", {Attribute::ofInt("fmod", 1)});
    case FloorMod: return isFloat ? Emit() : elementwise("Mod");
    case Prelu: return isFloat && keepsShape(view) ? elementwise("PRelu") : Emit();
    default: return {};
  }
}

void clamp(Emitter& out, const OpView& view) {
  const ops::Clamp& op = *view.as<ops::Clamp>();
  const Order layout = out.layoutOf(view.op.inputs[0]);
  const TensorRef x = out.in(view.op.inputs[0], layout);
  const auto bound = [&](float value) {
    return std::isinf(value) ? TensorRef() : out.constant(Tensor::scalar(value).converted(view.input(0).dtype));
  };
  const bool isRelu = op.low == 0 && std::isinf(op.high) && isFloating(view.input(0).dtype);
  out.set(view.op.outputs[0], isRelu ? out.add("Relu", {x}) : out.add("Clip", {x, bound(op.low), bound(op.high)}),
          layout);
}

void cast(Emitter& out, const OpView& view) {
  const Order layout = out.layoutOf(view.op.inputs[0]);
  out.set(view.op.outputs[0], out.cast(out.in(view.op.inputs[0], layout), view.output().dtype), layout);
}

/// What is left of a layout without these axes of the value.
Order withoutAxes(Order layout, const std::vector<bool>& isGone) {
  std::erase_if(layout, [&](int64_t axis) { return isGone[axis]; });
  for (int64_t& axis : layout) axis -= std::count(isGone.begin(), isGone.begin() + axis, true);
  return layout;
}

void reduce(Emitter& out, const OpView& view) {
  const ops::Reduce& op = *view.as<ops::Reduce>();
  const Order layout = out.layoutOf(view.op.inputs[0]);
  const TensorRef x = out.in(view.op.inputs[0], layout);
  std::vector<int64_t> axes = view.integers(1);
  for (int64_t& axis : axes) axis = placeIn(layout, axis);
  std::ranges::sort(axes);
  const Attribute keeps = Attribute::ofInt("keepdims", op.keepDims ? 1 : 0);
  const std::string name = "Reduce" + std::string(op.name());
  TensorRef y;
  if (op.kind == ops::ReduceKind::Mean && op.keepDims && layout.size() == 4 && axes == Order{2, 3}) {
    y = out.add("GlobalAveragePool", {x});
  } else {
    y = op.kind == ops::ReduceKind::Sum ? out.add(name, {x, out.longs(axes)}, {keeps})
                                        : out.add(name, {x}, {Attribute::ofInts("axes", axes), keeps});
  }
  const bool keepsLayout = op.keepDims || layout.empty();
  out.set(view.op.outputs[0], y,
          keepsLayout ? layout : withoutAxes(layout, ops::Reduce::reducedAxes(layout.size(), view.tensor(1))));
}

void softmax(Emitter& out, const OpView& view) {
  const Order layout = out.layoutOf(view.op.inputs[0]);
  const TensorRef y = out.add(std::string(view.op.operation->name()), {out.in(view.op.inputs[0], layout)},
                              {Attribute::ofInt("axis", placeIn(layout, -1))});
  out.set(view.op.outputs[0], y, layout);
}

void placeOfExtreme(Emitter& out, const OpView& view) {
  const TensorRef places = out.add(std::string(view.op.operation->name()), {out.in(view.op.inputs[0])},
                                   {Attribute::ofInt("axis", view.integers(1).at(0)), Attribute::ofInt("keepdims", 0)});
  out.set(view.op.outputs[0], out.cast(places, DType::Int32));
}

void topK(Emitter& out, const OpView& view) {
  const TensorRef count = view.isConstant(1) ? out.longs(view.integers(1))
                                             : out.add("Reshape", {out.longsIn(view.op.inputs[1]), out.longs({1})});
  const TensorRef best = out.add("TopK", {out.in(view.op.inputs[0]), count}, {}, 2);
  out.set(view.op.outputs[0], best);
  out.set(view.op.outputs[1], out.cast({best.node, 1}, DType::Int32));
}

void runningSum(Emitter& out, const OpView& view) {
  const ops::Cumulative& op = *view.as<ops::Cumulative>();
  out.set(view.op.outputs[0], out.add("CumSum", {out.in(view.op.inputs[0]), out.longsIn(view.op.inputs[1])},
                                      {Attribute::ofInt("exclusive", op.exclusive ? 1 : 0),
                                       Attribute::ofInt("reverse", op.reverse ? 1 : 0)}));
}

void nonZero(Emitter& out, const OpView& view) {
  out.set(view.op.outputs[0], out.cast(out.add("NonZero", {out.in(view.op.inputs[0])}), DType::Int32), {1, 0});
}

}  // namespace

Emit arithmeticFor(const OpView& view) {
  if (const auto* op = view.as<ops::Unary>()) return unaryFor(*op, view);
  if (const auto* op = view.as<ops::Binary>()) return binaryFor(*op, view);
  if (const auto* op = view.as<ops::Select>()) return op->picksRows ? Emit() : elementwise("Where");
  if (const auto* op = view.as<ops::Reduce>()) {
    const bool isLogical = op->kind == ops::ReduceKind::All || op->kind == ops::ReduceKind::Any;
    return isLogical || view.integers(1).empty() ? Emit() : reduce;
  }
  if (const auto* op = view.as<ops::Cumulative>()) return op->product ? Emit() : runningSum;
  if (view.as<ops::Clamp>()) return clamp;
  if (view.as<ops::Cast>()) return cast;
  if (view.as<ops::Softmax>()) return softmax;
  if (view.as<ops::ArgExtreme>() && view.isConstant(1)) return placeOfExtreme;
  if (view.as<ops::TopK>()) return topK;
  return view.as<ops::Where>() ? nonZero : Emit();
}

}  // namespace opscope::onnx
