#include "core/backends/simd/layer.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::simd {
namespace {

/// The part of a program through which a depthwise convolution's channels run side by side without mixing.
struct Stretch {
  Op* source = nullptr;          ///< the convolution that makes them
  std::vector<ValueId> values;   ///< every tensor that has them
  std::vector<Op*> sinks;        ///< the products that mix them
  std::vector<float> constants;  ///< what each channel holds at the sinks, were its filter zero
};

std::vector<float> biasOf(Editor& editor, const Op& conv) {
  const Range channels{0, editor.shape(conv.outputs[0]).back()};
  return conv.inputs.size() > 2 ? perChannel(editor.tensor(conv.inputs[2]), channels)
                                : std::vector<float>(channels.size());
}

std::vector<bool> liveChannels(const Tensor& filters) {
  std::vector<bool> live(filters.dim(2));
  const std::span<const float> taps = filters.values<float>();
  for (size_t i = 0; i < taps.size(); ++i) {
    if (taps[i] != 0) live[i % live.size()] = true;
  }
  return live;
}

bool findSource(Editor& editor, const Op& depthwise, Stretch& stretch) {
  for (Op* op = editor.privateProducer(depthwise.inputs[0]); op != nullptr;
       op = editor.privateProducer(op->inputs[0])) {
    stretch.values.push_back(op->outputs[0]);
    if (op->as<ops::Clamp>() != nullptr) continue;
    stretch.source = op;
    return op->as<ops::Conv2D>() != nullptr && editor.hasConstantWeights(*op) &&
           editor.shape(op->inputs[1])[2] == editor.shape(op->inputs[0])[3];
  }
  return false;
}

/// A product over the channels alone, with a matrix of [channels, outputs].
bool isSink(Editor& editor, const Op& op) {
  const auto* conv = op.as<ops::Conv2D>();
  const auto* matMul = op.as<ops::MatMul>();
  if ((conv == nullptr && matMul == nullptr) || !editor.hasConstantWeights(op)) return false;
  const Shape& input = editor.shape(op.inputs[0]);
  const Shape& weights = editor.shape(op.inputs[1]);
  if (matMul != nullptr) return !matMul->transposeA && weights.size() == 2;
  return weights[2] == input[3] && Layer{conv->geometry(input, weights)}.isPointwise();
}

bool isMeanOverPixels(Editor& editor, const Op& op) {
  const auto* reduce = op.as<ops::Reduce>();
  return reduce != nullptr && reduce->kind == ops::ReduceKind::Mean && editor.fact(op.inputs[1]).constant &&
         !ops::Reduce::reducedAxes(editor.shape(op.inputs[0]).size(), editor.tensor(op.inputs[1])).back();
}

bool findSinks(Editor& editor, const Op& depthwise, Stretch& stretch) {
  stretch.constants = biasOf(editor, depthwise);
  ValueId value = depthwise.outputs[0];
  stretch.values.push_back(value);
  while (const Op* op = editor.onlyReader(value)) {
    if (const auto* clamp = op->as<ops::Clamp>()) {
      for (float& constant : stretch.constants) constant = std::min(std::max(constant, clamp->low), clamp->high);
    } else if (!isMeanOverPixels(editor, *op)) {
      break;
    }
    value = op->outputs[0];
    stretch.values.push_back(value);
  }
  stretch.sinks = editor.readers(value);
  return !stretch.sinks.empty() &&
         std::ranges::all_of(stretch.sinks, [&](const Op* op) { return isSink(editor, *op); });
}

/// Replaces a constant input by its live slices along an axis.
void keepLive(Editor& editor, ValueId& input, size_t axis, const std::vector<bool>& live) {
  const Tensor whole = editor.tensor(input);
  Shape shape = whole.shape();
  shape[axis] = std::ranges::count(live, true);
  const int64_t slice = productOf(shape, axis + 1, shape.size());
  Tensor kept(DType::Float32, shape);
  const float* from = whole.data<float>();
  float* to = kept.data<float>();
  for (int64_t i = 0; i < whole.size() / slice; ++i) {
    if (live[i % live.size()]) to = std::copy_n(from + i * slice, slice, to);
  }
  input = editor.constant(kept);
}

void narrowSink(Editor& editor, Op& sink, const std::vector<bool>& live, const std::vector<float>& constants) {
  const auto* matMul = sink.as<ops::MatMul>();
  const bool isTransposed = matMul != nullptr && matMul->transposeB;
  std::vector<float> bias = biasOf(editor, sink);
  const float* weights = editor.tensor(sink.inputs[1]).data<float>();
  for (size_t in = 0; in < live.size(); ++in) {
    for (size_t out = 0; !live[in] && out < bias.size(); ++out) {
      bias[out] += constants[in] * weights[isTransposed ? out * live.size() + in : in * bias.size() + out];
    }
  }
  const Tensor term = Tensor::of<float>({std::ssize(bias)}, bias);
  keepLive(editor, sink.inputs[1], editor.shape(sink.inputs[1]).size() - (isTransposed ? 1 : 2), live);
  if (matMul != nullptr) return editor.appendAdd(sink, term);
  sink.inputs.resize(3);
  sink.inputs[2] = editor.constant(term);
}

}  // namespace

void removeDeadChannels(Editor& editor, Op& op) {
  if (!op.as<ops::DepthwiseConv2D>() || !editor.hasConstantWeights(op) || editor.shape(op.inputs[1])[3] != 1) return;
  Stretch stretch;
  if (!findSource(editor, op, stretch) || !findSinks(editor, op, stretch)) return;
  const std::vector<bool> live = liveChannels(editor.tensor(op.inputs[1]));
  const int64_t count = std::ranges::count(live, true);
  if (count == 0 || count == std::ssize(live)) return;
  keepLive(editor, stretch.source->inputs[1], 3, live);
  keepLive(editor, op.inputs[1], 2, live);
  for (Op* conv : {stretch.source, &op}) {
    if (conv->inputs.size() > 2) keepLive(editor, conv->inputs[2], 0, live);
  }
  for (Op* sink : stretch.sinks) narrowSink(editor, *sink, live, stretch.constants);
  for (const ValueId value : stretch.values) editor.fact(value).shape->back() = count;
}

}  // namespace opscope::simd
