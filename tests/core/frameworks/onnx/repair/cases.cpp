#include "tests/core/frameworks/onnx/repair/cases.hpp"

#include "tests/support/tensors.hpp"

namespace opscope::test {
namespace {

using enum DType;
using Cases = std::vector<NodeCase>;

const std::string kMs = "com.microsoft.";
const auto whole = Attribute::ofInt;
const auto real = Attribute::ofFloat;
const auto text = Attribute::ofString;
const auto list = Attribute::ofInts;

Operand ints(const std::vector<int64_t>& values) { return {Tensor::of({std::ssize(values)}, values)}; }
Operand floats(const std::vector<float>& values) { return {Tensor::of({std::ssize(values)}, values)}; }
Operand number(double value, DType dtype = Float32) { return {Tensor::scalar(value).converted(dtype)}; }
Operand scales(const Shape& shape) { return weights(shape, Float32, 0.1F, 0.5F); }
Operand bools(const Shape& shape) { return {fed(shape, Int32, 0, 2).value.converted(Bool), true}; }
Operand bytes(const Shape& shape) { return weights(shape, UInt8, 0, 255); }
Operand nibbles(const Shape& shape) { return {weights(shape, Int8, -8, 7).value, false, "int4"}; }

Cases activationCases() {
  Cases cases{
      {"Gelu", 20, {fed({9})}, {text("approximate", "tanh")}},
      {kMs + "FastGelu", 13, {fed({2, 3}), weights({3})}},
      {kMs + "BiasGelu", 13, {fed({2, 3}), weights({3})}},
      {kMs + "BiasSplitGelu", 13, {fed({1, 2, 6}), weights({6})}},
      {kMs + "QuickGelu", 13, {fed({9})}},
      {"Swish", 24, {fed({9})}, {real("alpha", 0.5)}},
      {"Celu", 12, {fed({9})}, {real("alpha", 2)}},
      {"PRelu", 16, {fed({2, 3}), weights({3})}},
      {"Affine", 9, {fed({9})}, {real("alpha", 2), real("beta", 3)}},
      {"Clip", 13, {fed({9}, Int64, -9, 9), {}, number(2, Int64)}},
      {"Clip", 9, {fed({9})}, {real("min", -1)}},
      {"Mean", 13, {fed({2, 3}), fed({3}), fed({1})}},
      {"LessOrEqual", 16, {fed({20}, Int32), fed({20}, Int32)}},
      {"GreaterOrEqual", 16, {fed({20}, Int8), fed({20}, Int8)}},
      {"CastLike", 15, {fed({9}), fed({1}, Int32)}},
      {"Neg", 13, {weights({3})}},
      {"Mul", 14, {fed({20}, Int8, -100, 100), fed({20}, Int8, -100, 100)}},
      {"Add", 14, {fed({9}, BFloat16), fed({9}, BFloat16)}},
      {"Atan", 13, {fed({9}, Float64)}},
      {"Gelu", 20, {fed({9}, Float16)}},
  };
  for (const char* op : {"Gelu", "Sigmoid", "Softplus", "Mish", "HardSigmoid", "HardSwish", "Softsign", "Elu", "Selu",
                         "LeakyRelu", "ThresholdedRelu", "Relu", "Cos"})
    cases.push_back({op, 20, {fed({20}, Float32, -5, 5)}});
  cases.push_back({"Tan", 13, {fed({9}, Float64, -1, 1)}});
  return cases;
}

Cases normalizationCases() {
  return {
      {"LayerNormalization", 17, {fed({2, 3, 4}), weights({3, 4}), weights({3, 4})}, {whole("axis", 1)}, 3},
      {"RMSNormalization", 23, {fed({2, 3, 4}), weights({4})}},
      {kMs + "SkipLayerNormalization", 13, {fed({1, 3, 4}), fed({1, 3, 4}), weights({4}), weights({4}), weights({4})}},
      {kMs + "SkipSimplifiedLayerNormalization", 13, {fed({1, 3, 4}), fed({1, 3, 4}), weights({4}), weights({4})}},
      {"GroupNormalization", 18, {fed({2, 4, 3, 2}), weights({2}), weights({2})}, {whole("num_groups", 2)}},
      {"GroupNormalization", 21, {fed({2, 4, 3, 2}), weights({4}), weights({4})}, {whole("num_groups", 2)}},
      {"InstanceNormalization", 13, {fed({2, 3, 4, 2}), weights({3}), weights({3})}},
      {"BatchNormalization", 15, {fed({2, 3, 4}), weights({3}), weights({3}), weights({3}), scales({3})}},
      {"LpNormalization", 13, {fed({2, 3})}, {whole("p", 1), whole("axis", 0)}},
      {"GlobalLpPool", 22, {fed({1, 2, 3, 3})}, {whole("p", 3)}},
      {"GlobalMaxPool", 13, {fed({1, 2, 3, 3})}},
  };
}

Cases attentionCases() {
  const Operand angles = weights({9, 2});
  return {
      {"Attention", 23, {fed({2, 4, 3, 2}), fed({2, 2, 5, 2}), fed({2, 2, 5, 3}), fed({3, 5})}, {real("softcap", 2)}},
      {"Attention",
       23,
       {fed({2, 3, 4}), fed({2, 3, 4}), fed({2, 3, 4}), {}, fed({2, 2, 2, 2}), fed({2, 2, 2, 2})},
       {whole("q_num_heads", 2), whole("kv_num_heads", 2), whole("is_causal", 1), whole("qk_matmul_output_mode", 3)},
       4},
      {"Attention", 24, {fed({2, 1, 3, 2}), fed({2, 1, 5, 2}), fed({2, 1, 5, 2}), fed({3, 4}), {}, {}, ints({2, 4})}},
      {kMs + "MultiHeadAttention",
       13,
       {fed({2, 3, 4}), fed({2, 5, 4}), fed({2, 5, 4}), weights({12})},
       {whole("num_heads", 2)}},
      {"RotaryEmbedding",
       23,
       {fed({2, 2, 3, 6}), angles, weights({9, 2}), fed({2, 3}, Int64, 0, 8)},
       {whole("interleaved", 1), whole("rotary_embedding_dim", 4)}},
      {"RotaryEmbedding", 23, {fed({2, 3, 8}), fed({2, 3, 2}), fed({2, 3, 2})}, {whole("num_heads", 2)}},
      {kMs + "RotaryEmbedding", 13, {fed({2, 3, 8}), ints({2}), angles, weights({9, 2})}},
  };
}

Cases layerCases() {
  const std::vector<Attribute> batchFirst{whole("hidden_size", 2), whole("layout", 1)};
  return {
      {kMs + "FusedConv",
       13,
       {fed({1, 2, 4, 4}), weights({3, 2, 2, 2}), weights({3}), fed({1, 3, 3, 3})},
       {text("activation", "LeakyRelu"), Attribute::ofFloats("activation_params", {0.2})}},
      {kMs + "FusedGemm",
       13,
       {fed({2, 3}), weights({4, 3}), weights({4})},
       {whole("transB", 1), text("activation", "Relu")}},
      {"Gemm", 13, {fed({3, 2}), fed({3, 4}), fed({1, 4})}, {whole("transA", 1), real("alpha", 2), real("beta", 0.5)}},
      {kMs + "FusedMatMul", 13, {fed({2, 3, 4}), fed({2, 5, 4})}, {whole("transB", 1), real("alpha", 0.5)}},
      {"AveragePool",
       19,
       {fed({2, 2, 6, 5})},
       {list("kernel_shape", {2, 2}), list("dilations", {2, 2}), list("pads", {1, 0, 1, 1})}},
      {"Conv",
       13,
       {fed({1, 2, 8, 7}), weights({3, 2, 2, 3})},
       {text("auto_pad", "SAME_LOWER"), list("dilations", {3, 2}), list("strides", {1, 2})}},
      {"MaxPool",
       13,
       {fed({1, 2, 8, 7})},
       {text("auto_pad", "SAME_UPPER"), list("kernel_shape", {1, 2}), list("strides", {2, 2})}},
      {"LSTM",
       14,
       {fed({3, 4, 5}), weights({1, 8, 5}), weights({1, 8, 2}), {}, {}, fed({3, 1, 2}), fed({3, 1, 2})},
       batchFirst,
       3},
      {"GRU", 14, {fed({3, 4, 5}), weights({1, 6, 5}), weights({1, 6, 2})}, batchFirst, 2},
  };
}

Cases indexingCases() {
  return {
      {"Trilu", 14, {fed({2, 3, 4}, Int32, 1, 9)}},
      {"Trilu", 14, {fed({4, 3}), number(-1, Int64)}, {whole("upper", 0)}},
      {"OneHot", 13, {fed({2, 3}, Int32, -5, 5), number(4, Int64), fed({2})}, {whole("axis", 1)}},
      {"Where", 16, {bools({20}), bools({20}), bools({20})}},
      {"ArgMin",
       13,
       {fed({5, 6}, Int64, 0, 3)},
       {whole("axis", 1), whole("keepdims", 0), whole("select_last_index", 1)}},
      {"Pad", 19, {fed({2, 3}), ints({1, 4, 0, 2})}, {text("mode", "wrap")}},
      {"TensorScatter", 24, {fed({2, 1, 4, 2}), fed({2, 1, 2, 2}), ints({3, 1})}, {text("mode", "circular")}},
      {"Upsample", 13, {fed({1, 1, 2, 3}), floats({1, 1, 2, 1.5})}},
      {"Resize", 13, {fed({1, 2, 3, 2, 3}), {}, floats({1, 1, 2, 1.5, 0.7F})}, {text("mode", "cubic")}},
      {"Resize", 18, {fed({2, 3, 4, 2}), {}, {}, ints({3, 5})}, {text("mode", "linear"), list("axes", {0, 2})}},
      {"DeformConv",
       19,
       {fed({2, 4, 5, 6}), weights({4, 2, 2, 3}), fed({2, 24, 4, 3}), weights({4}), fed({2, 12, 4, 3})},
       {whole("group", 2), whole("offset_group", 2), list("pads", {1, 1, 0, 0}), list("strides", {1, 2}),
        list("dilations", {2, 1})}},
      {"Scatter", 11, {fed({3, 3}), {Tensor::of<int64_t>({1, 3}, {2, 0, 1})}, fed({1, 3})}},
      {"Dropout", 13, {fed({2, 3})}, {}, 2},
      {"AffineGrid", 20, {fed({2, 2, 3}), ints({2, 1, 3, 4})}},
      {"AffineGrid", 20, {fed({1, 3, 4}), ints({1, 1, 2, 3, 4})}, {whole("align_corners", 1)}},
  };
}

Cases quantizedCases() {
  const std::vector<Attribute> blocks{whole("axis", 1), whole("block_size", 2)};
  const Operand zero = number(3, Int8);
  return {
      {"ConvInteger",
       13,
       {fed({1, 2, 3, 3}, Int8, -128, 127), weights({2, 2, 2, 2}, Int8, -128, 127), zero},
       {list("pads", {1, 1, 1, 1})}},
      {"QLinearMatMul",
       13,
       {fed({2, 3}, Int8, -99, 99), number(0.013), zero, weights({3, 4}, Int8, -99, 99), number(0.02), zero,
        number(0.1), zero}},
      {"ConvInteger", 13, {fed({1, 2, 3, 3}, UInt8, 0, 255), bytes({2, 2, 2, 2}), number(7, UInt8), bytes({2})}},
      {"MatMulInteger", 13, {fed({2, 3}, UInt8, 0, 255), bytes({3, 4}), bytes({2}), bytes({4})}},
      {"DequantizeLinear", 21, {nibbles({2, 5}), fed({2, 3}), nibbles({2, 3})}, blocks},
      {"DequantizeLinear", 13, {fed({2, 3, 2}, UInt8, 0, 255), scales({3}), bytes({3})}},
      {"QuantizeLinear", 21, {fed({2, 5}, Float32, -50, 50), scales({2, 3}), bytes({2, 3})}, blocks},
      {kMs + "MatMulNBits",
       13,
       {fed({2, 40}), bytes({3, 3, 8}), weights({9}, Float32, 0.01F, 0.05F), bytes({6})},
       {whole("K", 40), whole("N", 3), whole("bits", 4), whole("block_size", 16)}},
  };
}

Cases oldOpSetCases() {
  return {
      {"Add", 6, {fed({2, 3, 4}), fed({3})}, {whole("broadcast", 1), whole("axis", 1)}},
      {"PRelu", 6, {fed({2, 3, 4}), weights({3})}},
      {"Slice", 9, {fed({4, 5})}, {list("starts", {1}), list("ends", {-1}), list("axes", {1})}},
      {"TopK", 9, {fed({2, 5})}, {whole("k", 2)}, 2},
      {"Upsample", 7, {fed({1, 1, 2, 3})}, {text("mode", "linear"), Attribute::ofFloats("scales", {1, 1, 2, 2})}},
      {"Resize", 10, {fed({1, 1, 5, 7}), floats({1, 1, 0.6F, 0.6F})}},
      {"Clip", 10, {fed({9})}, {real("max", 1)}},
      {"Pad", 10, {fed({2, 2})}, {list("pads", {0, 1, 2, 0}), real("value", 3)}},
      {"Dropout", 10, {fed({4})}, {real("ratio", 0.3)}},
      {"Softmax", 11, {fed({2, 3, 4})}},
      {"LogSoftmax", 11, {fed({2, 3})}},
      {"Squeeze", 11, {fed({1, 3, 1})}, {list("axes", {0})}},
      {"Unsqueeze", 11, {fed({3})}, {list("axes", {0, 2})}},
      {"Split", 11, {fed({5})}, {list("split", {2, 3})}, 2},
      {"Split", 13, {fed({6})}, {}, 3},
      {"ReduceSum", 11, {fed({2, 3})}, {list("axes", {1})}},
      {"ReduceMean", 13, {fed({2, 3})}, {list("axes", {0}), whole("keepdims", 0)}},
      {"RoiAlign", 10, {fed({1, 1, 6, 6}), {Tensor::of<float>({1, 4}, {1, 1, 4, 5})}, ints({0})}},
  };
}

Cases newOpSetCases() {
  return {
      {"MaxPool",
       22,
       {fed({1, 1, 2, 5})},
       {list("kernel_shape", {1, 1}), list("strides", {2, 2}), whole("ceil_mode", 1)}},
      {"AveragePool",
       22,
       {fed({1, 1, 4, 6})},
       {list("kernel_shape", {3, 3}), list("strides", {2, 2}), list("pads", {1, 0, 1, 0}), whole("ceil_mode", 1),
        whole("count_include_pad", 1)}},
      {"DFT", 17, {fed({1, 4, 3, 1})}},
      {"DFT", 20, {fed({1, 4, 3, 1})}},
      {"GridSample", 16, {fed({1, 1, 4, 4}), fed({1, 2, 2, 2})}, {text("mode", "bicubic")}},
      {"GridSample", 20, {fed({1, 1, 4, 4}), fed({1, 2, 2, 2})}, {text("mode", "linear")}},
      {"Cast", 24, {fed({4})}, {whole("to", 6), whole("saturate", 1), text("round_mode", "up")}},
      {"QuantizeLinear", 21, {fed({4}), number(0.1)}, {whole("output_dtype", 3)}},
      {"DequantizeLinear", 21, {nibbles({2, 3}), fed({3})}},
      {"AveragePool", 19, {fed({1, 1, 4, 4})}, {list("kernel_shape", {2, 2}), list("dilations", {1, 1})}},
  };
}

Cases ofAll(std::initializer_list<Cases (*)()> families) {
  Cases cases;
  for (const auto family : families) std::ranges::move(family(), std::back_inserter(cases));
  return cases;
}

}  // namespace

Operand weights(const Shape& shape, DType dtype, float low, float high) {
  static std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases can be repeated
  return {randomFloats(random, shape, low, high).converted(dtype)};
}

Operand fed(const Shape& shape, DType dtype, float low, float high) {
  return {weights(shape, dtype, low, high).value, true};
}

OnnxModel NodeCase::model() const {
  OnnxModel model(opSet, 10);
  std::vector<TensorRef> inputs;
  inputs.reserve(operands.size());
  for (const Operand& operand : operands) inputs.push_back(model.add(operand));
  const TensorRef first = model.node(op, "y", inputs, attributes, outputs);
  for (int32_t port = 0; port < outputs; ++port) model.output({first.node, port});
  return model;
}

std::vector<NodeCase> ruleCases() {
  return ofAll({activationCases, normalizationCases, attentionCases, layerCases, indexingCases, quantizedCases});
}

std::vector<NodeCase> opSetCases() { return ofAll({oldOpSetCases, newOpSetCases}); }

}  // namespace opscope::test
