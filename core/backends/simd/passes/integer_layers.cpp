// Finds the convolutions and matrix products whose inputs and weights are both quantised.
#include <cmath>
#include <map>

#include "core/backends/simd/integer/integer_ops.hpp"
#include "core/backends/simd/layer.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/backends/simd/passes/rewriter.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"
#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;

/// Where the levels of a layer's input come from. Just one of the three is set.
struct Source {
  ValueId value = 0;
  std::optional<ByteLine> line;
  std::optional<ValueId> zero;  ///< a float scalar that the run computes
  const ops::RoundToRange* rounding = nullptr;
  std::vector<int32_t> nodes;
};

bool isRealType(DType dtype) { return dtype == DType::Float32 || dtype == DType::Float64; }

/// ONNX's lowering sums in float64 where float32 might not be exact.
ValueId beforeWidening(const Rewriter& rewriter, ValueId value) {
  const Op* cast = rewriter.producerOf<ops::Cast>(value);
  return cast != nullptr && rewriter.dtype(cast->inputs[0]) == DType::Float32 ? cast->inputs[0] : value;
}

std::optional<Source> dequantizedSource(const Rewriter& rewriter, ValueId value) {
  const Op* op = rewriter.producerOf<ops::Dequantize>(beforeWidening(rewriter, value));
  const auto line =
      op != nullptr ? byteLineOf(op->as<ops::Dequantize>()->quantization, rewriter.dtype(op->inputs[0])) : std::nullopt;
  if (!line) return std::nullopt;
  return Source{.value = op->inputs[0], .line = line, .nodes = op->nodes};
}

/// uint8 less a zero point of uint8, as after ONNX's DynamicQuantizeLinear.
std::optional<Source> centredSource(const Rewriter& rewriter, const Op& difference) {
  const auto isPlainCast = [](const std::optional<Source>& source) {
    return source && source->line && source->line->flip == 0 && source->line->zero == 0 && source->line->scale == 1;
  };
  const std::optional<Source> bytes = dequantizedSource(rewriter, difference.inputs[0]);
  const ValueId zero = difference.inputs[1];
  if (!isPlainCast(bytes) || !isPlainCast(dequantizedSource(rewriter, zero)) || rewriter.size(zero) != 1)
    return std::nullopt;
  return Source{.value = bytes->value, .zero = beforeWidening(rewriter, zero), .nodes = difference.nodes};
}

std::optional<Source> sourceOf(const Rewriter& rewriter, const Op& layer) {
  const ValueId input = layer.inputs[0];
  if (const Op* op = rewriter.producerOf<ops::RoundToRange>(input)) {
    const auto* rounding = op->as<ops::RoundToRange>();
    if (!rounding->byImage && layer.as<ops::MatMul>() == nullptr) return std::nullopt;
    return Source{.value = op->inputs[0], .rounding = rounding, .nodes = op->nodes};
  }
  if (const Op* difference = rewriter.producerOf(input, BinaryKind::Sub)) return centredSource(rewriter, *difference);
  return dequantizedSource(rewriter, input);
}

/// With its geometry and its weights. Nothing where the kernels could not hold its sums.
std::optional<IntegerLayer> layerOf(const Rewriter& rewriter, const Op& op, const Source& source) {
  const Shape input = rewriter.shape(op.inputs[0]);
  const Shape weights = rewriter.shape(op.inputs[1]);
  const auto* product = op.as<ops::MatMul>();
  IntegerLayer layer;
  if (product != nullptr) {
    if (product->transposeA || productOf(weights, 0, weights.size() - 2) != 1) return std::nullopt;
    const int64_t batch = source.rounding != nullptr && source.rounding->byImage ? input.front() : 1;
    const int64_t rows = elementCount(input) / input.back() / batch;
    layer.geometry = {batch, input.back(), rewriter.shape(op.outputs[0]).back(), {rows, rows}, {1, 1}};
  } else {
    const auto* conv = op.as<ops::Conv2D>();
    layer.geometry =
        conv != nullptr ? conv->geometry(input, weights) : op.as<ops::DepthwiseConv2D>()->geometry(input, weights);
    layer.groups = conv != nullptr ? input.back() / weights[2] : input.back();
  }
  constexpr int64_t kLargestProduct = int64_t{UINT8_MAX} * UINT8_MAX;
  const int64_t depth = elementCount(weights) / layer.geometry.outChannels;
  layer.isDepthwise = layer.groups > 1 && layer.groups == layer.geometry.outChannels &&
                      layer.groups == layer.geometry.inChannels && depth * kLargestProduct <= 1 << 24;
  layer.words = product != nullptr
                    ? "matmul"
                    : fmt::format("{} {}×{}", layer.isDepthwise ? "depthwise" : "conv", weights[0], weights[1]);
  if (depth * kLargestProduct > INT32_MAX) return std::nullopt;
  std::optional<WholeWeights> whole =
      WholeWeights::of(rewriter.fact(op.inputs[1]).constant.tensor(), layer.geometry.outChannels,
                       product != nullptr && product->transposeB);
  if (!whole) return std::nullopt;
  layer.weights = std::move(*whole);
  layer.scales = layer.weights.steps;
  layer.biases.resize(layer.scales.size());
  if (op.inputs.size() > 2)
    layer.biases = perChannel(rewriter.fact(op.inputs[2]).constant.tensor().converted(DType::Float32),
                              {0, layer.weights.channels()});
  return layer;
}

/// Takes the ops after a layer into its ending, for as long as they fit there.
class EndingFinder {
 public:
  EndingFinder(Rewriter& rewriter, Op& op, IntegerLayer& layer, const Source& source)
      : rewriter_(rewriter), op_(op), layer_(layer) {
    const auto isOne = [](float scale) { return scale == 1; };
    const auto isZero = [](float bias) { return bias == 0; };
    areSumsWhole_ = (source.zero || (source.line && source.line->scale == 1)) &&
                    std::ranges::all_of(layer.scales, isOne) && std::ranges::all_of(layer.biases, isZero);
    isZeroKnown_ = source.line.has_value();
  }

  /// False where the result is of a type that no ending gives.
  bool find() {
    if (Op* next = rewriter_.onlyReader(result());
        next != nullptr && areSumsWhole_ && (takeRescale(*next) || takeSums(*next)))
      return true;
    std::vector<Op*> taken;
    ValueId end = result();
    for (Op* next = nullptr;
         (next = rewriter_.onlyReader(end)) != nullptr && layer_.ending == Ending::Kind::Real && take(*next, end);) {
      taken.push_back(next);
      end = next->outputs[0];
    }
    if (rewriter_.dtype(end) == DType::Float64) return false;
    for (Op* reader : taken) Rewriter::swallow(op_, *reader);
    return true;
  }

 private:
  ValueId result() const { return op_.outputs[0]; }

  bool takeRescale(Op& next) {
    const auto* rescale = next.as<ops::Rescale>();
    if (rescale == nullptr || !isZeroKnown_ || !byteRangeOf(rescale->levels) ||
        rescale->rounding == ops::Rounding::Wide)
      return false;
    if (next.inputs.size() > 1) {
      const Fact& bias = rewriter_.fact(next.inputs[1]);
      if (!bias.constant || bias.dtype != DType::Int32) return false;
      layer_.wholeBiases = bias.constant.tensor().integers();
    }
    // A channel without weights may have a bias at the very end of int32, which a sum must not carry over it.
    const int64_t room = INT32_MAX - layer_.weights.depth * UINT8_MAX * UINT8_MAX;
    for (int64_t& bias : layer_.wholeBiases) bias = std::clamp(bias, -room, room);
    layer_.ending = Ending::Kind::Exact;
    layer_.rescale = *rescale;
    Rewriter::swallow(op_, next);
    return true;
  }

  bool takeSums(Op& next) {
    if (next.as<ops::Cast>() == nullptr || rewriter_.dtype(next.outputs[0]) != DType::Int32) return false;
    layer_.ending = Ending::Kind::Sums;
    Rewriter::swallow(op_, next);
    return true;
  }

  bool take(const Op& next, ValueId value) {
    if (next.as<ops::Cast>() != nullptr) return isRealType(rewriter_.dtype(next.outputs[0]));
    if (const auto* quantize = next.as<QuantizeToEven>()) {
      scale(std::vector(layer_.scales.size(), 1 / quantize->divisor));
      layer_.ending = Ending::Kind::Rounded;
      layer_.range = quantize->range;
      return true;
    }
    if (!isBinary(next, BinaryKind::Add) && !isBinary(next, BinaryKind::Mul)) return false;
    Fact other = rewriter_.fact(next.inputs[next.inputs[0] == value ? 1 : 0]);
    other.dtype = DType::Float32;
    if (!isPerChannel(other, rewriter_.shape(value))) return false;
    const std::vector<float> operand =
        perChannel(other.constant.tensor().converted(DType::Float32), {0, layer_.weights.channels()});
    if (isBinary(next, BinaryKind::Mul)) {
      scale(operand);
    } else {
      std::ranges::transform(layer_.biases, operand, layer_.biases.begin(), std::plus());
    }
    return true;
  }

  void scale(const std::vector<float>& factors) {
    std::ranges::transform(layer_.scales, factors, layer_.scales.begin(), std::multiplies());
    std::ranges::transform(layer_.biases, factors, layer_.biases.begin(), std::multiplies());
  }

  Rewriter& rewriter_;
  Op& op_;
  IntegerLayer& layer_;
  bool areSumsWhole_ = false;
  bool isZeroKnown_ = false;
};

/// Layers that round one tensor alike share its bytes.
using QuantizedInputs = std::map<std::tuple<ValueId, ops::DynamicRange, bool>, std::vector<ValueId>>;

/// The bytes, the zeros and the scales.
std::vector<ValueId> inputsFrom(Rewriter& rewriter, const Source& source, const Op& layer, QuantizedInputs& quantized) {
  const auto number = [&](float value) { return rewriter.constant(Tensor::scalar(value)); };
  if (source.line) return {source.value, number(static_cast<float>(source.line->zero)), number(source.line->scale)};
  if (source.zero) return {source.value, *source.zero, number(1)};
  std::vector<ValueId>& inputs = quantized[{source.value, source.rounding->range, source.rounding->byImage}];
  if (!inputs.empty()) return inputs;
  const Shape shape = rewriter.shape(source.value);
  const Fact each{DType::Float32, Shape{source.rounding->byImage ? shape.front() : elementCount(shape) / shape.back()}};
  return inputs = rewriter.insert(
             {std::make_shared<QuantizeToRange>(source.rounding->range), {source.value}, {}, source.nodes, layer.label},
             {{DType::UInt8, shape}, each, each});
}

void joinLayer(Rewriter& rewriter, Op& op, QuantizedInputs& quantized) {
  if (!op.as<ops::Conv2D>() && !op.as<ops::DepthwiseConv2D>() && !op.as<ops::MatMul>()) return;
  const auto isWeight = [&](ValueId value) {
    return rewriter.fact(value).constant && isRealType(rewriter.dtype(value));
  };
  if (!std::all_of(op.inputs.begin() + 1, op.inputs.end(), isWeight)) return;
  const std::optional<Source> source = sourceOf(rewriter, op);
  std::optional<IntegerLayer> layer = source ? layerOf(rewriter, op, *source) : std::nullopt;
  if (!layer || !EndingFinder(rewriter, op, *layer, *source).find()) return;
  op.inputs = inputsFrom(rewriter, *source, op, quantized);
  op.operation = std::make_shared<IntegerLayer>(std::move(*layer));
  Rewriter::credit(op, source->nodes);
}

/// Where its windows neither overlap nor leave gaps, it is a matrix product that gives each pixel a block of the
/// output.
void unfoldTransposedConv(Rewriter& rewriter, Op& op) {
  const auto* conv = op.as<ops::TransposedConv2D>();
  const Constant weights = conv != nullptr ? rewriter.fact(op.inputs[1]).constant : Constant();
  if (!weights || !sourceOf(rewriter, op)) return;
  const Shape in = rewriter.shape(op.inputs[0]);
  const Shape out = rewriter.shape(op.outputs[0]);
  const auto [batch, channels, inChannels, y, x] = conv->forwardGeometry(out, rewriter.shape(op.inputs[1]));
  const auto tiles = [](const ops::AxisGeometry& axis) {
    return axis.kernel == axis.stride && axis.dilation == 1 && axis.padBefore == 0 &&
           axis.input == axis.output * axis.stride;
  };
  if (!tiles(y) || !tiles(x)) return;
  const auto add = [&](auto operation, ValueId first, const Tensor& second, const Shape& shape) {
    const Op part{std::make_shared<decltype(operation)>(std::move(operation)),
                  {first, rewriter.constant(second)},
                  {},
                  op.nodes,
                  op.label};
    return rewriter.insert(part, {{rewriter.dtype(first), shape}}).front();
  };
  const int64_t block = y.kernel * x.kernel * channels;
  const Shape lines{batch * y.output, x.output, y.kernel, x.kernel * channels};
  ValueId value = add(ops::MatMul(false, true), op.inputs[0], weights.tensor().reshaped({block, inChannels}),
                      {batch, in[1], in[2], block});
  value = add(ops::Reshape(), value, Tensor::ofInts(lines), lines);
  value = add(ops::Transpose(), value, Tensor::ofInts({0, 2, 1, 3}), {lines[0], lines[2], lines[1], lines[3]});
  op.inputs = {value, rewriter.constant(Tensor::ofInts(out))};
  op.operation = std::make_shared<ops::Reshape>();
}

}  // namespace

void joinIntegerLayers(Program& program) {
  Rewriter::run(program, unfoldTransposedConv);
  QuantizedInputs quantized;
  Rewriter::run(program, [&](Rewriter& rewriter, Op& op) { joinLayer(rewriter, op, quantized); });
}

}  // namespace opscope::simd
