// Views, and the ops that move, pick or make elements.
#include "core/program/ops/movement.hpp"

#include <algorithm>
#include <numeric>

#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::onnx {
namespace {

/// For an op whose inputs from `firstLong` on are shapes or indices.
Emit plain(std::string op, size_t firstLong, const std::vector<Attribute>& attributes = {}, int64_t opSet = 0) {
  return [op = std::move(op), firstLong, attributes, opSet](Emitter& out, const OpView& view) {
    std::vector<TensorRef> inputs;
    inputs.reserve(view.inputCount());
    for (size_t i = 0; i < view.inputCount(); ++i)
      inputs.push_back(i < firstLong ? out.in(view.op.inputs[i]) : out.longsIn(view.op.inputs[i]));
    out.needOpSet(opSet);
    out.set(view.op.outputs[0], out.add(op, inputs, attributes));
  };
}

/// Only the note of the layout changes.
void transpose(Emitter& out, const OpView& view) {
  Order order = view.integers(1);
  for (int64_t& axis : order) axis = static_cast<int64_t>(normalizeAxis(axis, order.size()));
  const Order layout = out.layoutOf(view.op.inputs[0]);
  const Order places = passes::inverse(order);
  out.set(view.op.outputs[0], out.in(view.op.inputs[0], layout),
          layout.empty() ? places : passes::permuted(places, layout));
}

Emit reshape(const ops::Reshape& op, const OpView& view) {
  const bool meansZero = !op.zeroKeepsSize && (!view.isConstant(1) || std::ranges::count(view.integers(1), 0) > 0);
  return meansZero ? plain("Reshape", 1, {Attribute::ofInt("allowzero", 1)}, 14) : plain("Reshape", 1);
}

void squeeze(Emitter& out, const OpView& view) {
  const std::vector<int64_t>& axes = view.as<ops::Squeeze>()->axes;
  std::vector inputs{out.in(view.op.inputs[0])};
  if (!axes.empty()) inputs.push_back(out.longs(axes));
  out.set(view.op.outputs[0], out.add("Squeeze", inputs));
}

void expandDims(Emitter& out, const OpView& view) {
  out.set(view.op.outputs[0], out.add("Unsqueeze", {out.in(view.op.inputs[0]), out.longs(view.integers(1))}));
}

void shapeOf(Emitter& out, const OpView& view) {
  const Order layout = out.layoutOf(view.op.inputs[0]);
  TensorRef sizes = out.add("Shape", {out.in(view.op.inputs[0], layout)});
  if (!layout.empty()) sizes = out.add("Gather", {sizes, out.longs(passes::inverse(layout))});
  out.set(view.op.outputs[0], out.cast(sizes, DType::Int32));
}

void concat(Emitter& out, const OpView& view) {
  Order layout;
  for (const ValueId input : view.op.inputs) layout = layout.empty() ? out.layoutOf(input) : layout;
  std::vector<TensorRef> parts(view.inputCount());
  std::ranges::transform(view.op.inputs, parts.begin(), [&](ValueId input) { return out.in(input, layout); });
  out.set(view.op.outputs[0],
          out.add("Concat", parts, {Attribute::ofInt("axis", placeIn(layout, view.as<ops::Concat>()->axis))}), layout);
}

Emit split(const OpView& view) {
  const int64_t axis = view.integers(1).at(0);
  Shape sizes = view.inputCount() > 2 ? view.integers(2) : Shape();
  for (size_t i = 0; i < sizes.size(); ++i) {
    const Shape part = view.output(i).knownShape().value_or(Shape());
    if (sizes[i] < 0 && !part.empty()) sizes[i] = part[normalizeAxis(axis, part.size())];
  }
  if (!isFullyKnown(sizes)) return {};
  return [=](Emitter& out, const OpView& own) {
    const Order layout = out.layoutOf(own.op.inputs[0]);
    std::vector inputs{out.in(own.op.inputs[0], layout)};
    if (!sizes.empty()) inputs.push_back(out.longs(sizes));
    const NodeId node =
        out.add("Split", inputs, {Attribute::ofInt("axis", placeIn(layout, axis))}, own.op.outputs.size()).node;
    for (int32_t port = 0; port < std::ssize(own.op.outputs); ++port)
      out.set(own.op.outputs[port], {node, port}, layout);
  };
}

/// ONNX lists all the margins before, and then all those after.
void pad(Emitter& out, const OpView& view) {
  const Order layout = view.isConstant(1) ? out.layoutOf(view.op.inputs[0]) : Order();
  std::vector inputs{out.in(view.op.inputs[0], layout)};
  if (view.isConstant(1)) {
    const Shape pairs = view.integers(1);
    const int64_t rank = std::ssize(pairs) / 2;
    Shape margins(pairs.size());
    for (int64_t i = 0; i < 2 * rank; ++i) margins[i % 2 * rank + placeIn(layout, i / 2)] = pairs[i];
    inputs.push_back(out.longs(margins));
  } else {
    const TensorRef pairs = out.add("Reshape", {out.longsIn(view.op.inputs[1]), out.longs({-1, 2})});
    inputs.push_back(out.add("Reshape", {out.add("Transpose", {pairs}), out.longs({-1})}));
  }
  if (view.inputCount() > 2) inputs.push_back(out.in(view.op.inputs[2]));
  const char* mode = view.as<ops::Pad>()->mode == ops::PadMode::Reflect ? "reflect" : "constant";
  out.set(view.op.outputs[0], out.add("Pad", inputs, {Attribute::ofString("mode", mode)}), layout);
}

/// The translator has turned every other kind of slice into one without masks.
void slice(Emitter& out, const OpView& view) {
  const Order layout = out.layoutOf(view.op.inputs[0]);
  Order axes(view.integers(3).size());
  std::iota(axes.begin(), axes.end(), 0);
  for (int64_t& axis : axes) axis = placeIn(layout, axis);
  const std::vector<ValueId>& inputs = view.op.inputs;
  out.set(view.op.outputs[0],
          out.add("Slice", {out.in(inputs[0], layout), out.longsIn(inputs[1]), out.longsIn(inputs[2]), out.longs(axes),
                            out.longsIn(inputs[3])}),
          layout);
}

void gather(Emitter& out, const OpView& view) {
  const TensorRef indices =
      view.input(1).dtype == DType::Int32 ? out.in(view.op.inputs[1]) : out.longsIn(view.op.inputs[1]);
  out.set(view.op.outputs[0],
          out.add("Gather", {out.in(view.op.inputs[0]), indices}, {Attribute::ofInt("axis", view.integers(2).at(0))}));
}

Emit scatter(const ops::ScatterNd& op, const OpView& view) {
  const bool isPlain = view.rank(1) >= 2 && view.rank(2) > 0;
  if (!isPlain ||
      (op.combine != ops::Combine::Replace && op.combine != ops::Combine::Add && op.combine != ops::Combine::Multiply))
    return {};
  return [way = op.combine](Emitter& out, const OpView& own) {
    std::vector<Attribute> attributes;
    if (way != ops::Combine::Replace)
      attributes.push_back(Attribute::ofString("reduction", way == ops::Combine::Add ? "add" : "mul"));
    out.needOpSet(attributes.empty() ? 0 : 16);
    const std::vector<ValueId>& inputs = own.op.inputs;
    out.set(own.op.outputs[0],
            out.add("ScatterND", {out.in(inputs[0]), out.longsIn(inputs[1]), out.in(inputs[2])}, attributes));
  };
}

void random(Emitter& out, const OpView& view) {
  const bool isUniform = view.as<ops::Random>()->distribution == ops::Distribution::Uniform;
  const TensorRef like = out.add("ConstantOfShape", {out.longsIn(view.op.inputs[0])});
  out.set(view.op.outputs[0], out.add(isUniform ? "RandomUniformLike" : "RandomNormalLike", {like}));
}

/// ONNX's takes a batch of pictures and classes, and gives each box's place among those.
void suppress(Emitter& out, const OpView& view) {
  const std::vector<ValueId>& inputs = view.op.inputs;
  const auto shaped = [&](TensorRef tensor, const Shape& shape) {
    return out.add("Reshape", {tensor, out.longs(shape)});
  };
  const TensorRef rows =
      out.add("NonMaxSuppression",
              {shaped(out.in(inputs[0]), {1, -1, 4}), shaped(out.in(inputs[1]), {1, 1, -1}),
               shaped(out.longsIn(inputs[2]), {1}), shaped(out.in(inputs[3]), {1}), shaped(out.in(inputs[4]), {1})});
  const TensorRef places =
      out.add("Gather", {rows, out.constant(Tensor::scalar<int64_t>(2))}, {Attribute::ofInt("axis", 1)});
  out.set(view.op.outputs[0], out.cast(places, DType::Int32));
  out.set(view.op.outputs[1], out.add("Gather", {out.in(inputs[1]), places}));
  out.set(view.op.outputs[2], out.cast(out.add("Size", {places}), DType::Int32));
}

bool hasNoMasks(const ops::SliceMasks& masks) {
  return (masks.begin | masks.end | masks.ellipsis | masks.newAxis | masks.shrinkAxis) == 0;
}

Emit pickingFor(const OpView& view) {
  if (const auto* op = view.as<ops::StridedSlice>())
    return hasNoMasks(op->masks) && view.isConstant(3) ? slice : Emit();
  if (const auto* op = view.as<ops::Gather>()) return op->batchDims == 0 && view.isConstant(2) ? gather : Emit();
  if (const auto* op = view.as<ops::ScatterNd>()) return scatter(*op, view);
  if (const auto* op = view.as<ops::NonMaxSuppression>())
    return !op->padded && view.tensor(5).numberAt(0) == 0 ? suppress : Emit();
  if (const auto* op = view.as<ops::ReverseSequence>();
      op != nullptr && std::min(op->sequenceAxis, op->batchAxis) == 0 && std::max(op->sequenceAxis, op->batchAxis) == 1)
    return plain("ReverseSequence", 1,
                 {Attribute::ofInt("time_axis", op->sequenceAxis), Attribute::ofInt("batch_axis", op->batchAxis)});
  return view.as<ops::GatherNd>() ? plain("GatherND", 1) : Emit();
}

}  // namespace

Emit movementFor(const OpView& view) {
  if (const auto* op = view.as<ops::Reshape>()) return reshape(*op, view);
  if (const auto* op = view.as<ops::Pad>()) return op->mode == ops::PadMode::Symmetric ? Emit() : pad;
  if (const auto* op = view.as<ops::Random>())
    return op->distribution == ops::Distribution::TruncatedNormal ? Emit() : random;
  if (view.as<ops::Transpose>() && view.isConstant(1)) return transpose;
  if (view.as<ops::ExpandDims>() && view.isConstant(1)) return expandDims;
  if (view.as<ops::Squeeze>()) return squeeze;
  if (view.as<ops::ShapeOf>()) return shapeOf;
  if (view.as<ops::Concat>()) return concat;
  if (view.as<ops::Split>()) return split(view);
  if (view.as<ops::BroadcastTo>()) return plain("Expand", 1);
  if (view.as<ops::Tile>()) return plain("Tile", 1);
  return view.as<ops::Range>() ? plain("Range", 3) : pickingFor(view);
}

}  // namespace opscope::onnx
