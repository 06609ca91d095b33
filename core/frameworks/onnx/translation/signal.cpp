// Fourier transforms. ONNX has no complex tensors to speak of, so each is held with a last axis of two floats.
#include "core/program/ops/signal.hpp"

#include "core/frameworks/onnx/translation/emitter.hpp"

namespace opscope::onnx {
namespace {

constexpr int64_t kFirstWithDft = 17;

TensorRef shaped(Emitter& out, TensorRef tensor, Shape shape, int64_t last) {
  shape.push_back(last);
  return out.add("Reshape", {tensor, out.longs(shape)});
}

void reshapePairs(Emitter& out, const OpView& view) {
  out.set(view.op.outputs[0], shaped(out, out.in(view.op.inputs[0]), *view.output().shape, 2));
}

void makePairs(Emitter& out, const OpView& view) {
  const Shape& shape = *view.output().shape;
  const auto part = [&](size_t i) {
    return shaped(out, out.add("Expand", {out.in(view.op.inputs[i]), out.longs(shape)}), shape, 1);
  };
  out.set(view.op.outputs[0], out.add("Concat", {part(0), part(1)}, {Attribute::ofInt("axis", -1)}));
}

void takePart(Emitter& out, const OpView& view) {
  const ops::ComplexPartKind kind = view.as<ops::ComplexPart>()->kind;
  const TensorRef pairs = out.in(view.op.inputs[0]);
  if (kind == ops::ComplexPartKind::Magnitude)
    return out.set(view.op.outputs[0],
                   out.add("ReduceL2", {pairs}, {Attribute::ofInts("axes", {-1}), Attribute::ofInt("keepdims", 0)}));
  const TensorRef place = out.constant(Tensor::scalar<int64_t>(kind == ops::ComplexPartKind::Real ? 0 : 1));
  out.set(view.op.outputs[0], out.add("Gather", {pairs, place}, {Attribute::ofInt("axis", -1)}));
}

void transform(Emitter& out, const OpView& view) {
  const ops::Fourier& op = *view.as<ops::Fourier>();
  out.needOpSet(kFirstWithDft);
  std::vector inputs{shaped(out, out.in(view.op.inputs[0]), {-1, view.input(0).shape->back()}, op.isReal() ? 1 : 2)};
  if (op.isReal()) inputs.push_back(out.constant(Tensor::scalar(view.integers(1).back())));
  const TensorRef spectrum = out.add("DFT", inputs,
                                     {Attribute::ofInt("axis", 1), Attribute::ofInt("onesided", op.isReal() ? 1 : 0),
                                      Attribute::ofInt("inverse", op.kind == ops::FourierKind::Inverse ? 1 : 0)});
  out.set(view.op.outputs[0], shaped(out, spectrum, *view.output().shape, 2));
}

/// TFLite writes a transform of rows as one over two axes, of which the first has one element.
bool isAlongLastAxis(const ops::Fourier& op, const OpView& view) {
  const auto isFlat = [](const Fact& fact) { return fact.shape->at(fact.shape->size() - 2) == 1; };
  return op.axes == 1 || (op.axes == 2 && isFlat(view.input(0)) && isFlat(view.output()));
}

}  // namespace

Emit signalFor(const OpView& view) {
  if (!view.program.isStatic(view.op)) return {};
  if (const auto* op = view.as<ops::ComplexPart>()) return op->kind == ops::ComplexPartKind::Angle ? Emit() : takePart;
  if (const auto* op = view.as<ops::Fourier>())
    return op->kind != ops::FourierKind::RealInverse && isAlongLastAxis(*op, view) ? transform : Emit();
  if (view.as<ops::MakeComplex>() != nullptr) return makePairs;
  return view.op.operation->isView() ? reshapePairs : Emit();
}

}  // namespace opscope::onnx
