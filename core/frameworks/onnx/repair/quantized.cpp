// Ops on quantised tensors.
#include <algorithm>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

constexpr double kSignShift = 128;

Expr madeUnsigned(Expr x) { return cast(cast(x, DType::Int32) + kSignShift, DType::UInt8); }

/// Adding 128 both to an int8 tensor and to its zero point keeps their difference.
Exprs withUnsignedOperands(Sketch& sketch) {
  using Places = std::vector<std::pair<size_t, size_t>>;
  const bool isLinear = !sketch.node.op.ends_with("Integer");
  const size_t resultZero = sketch.node.op == "com.microsoft.QGemm" ? 8 : 7;
  Exprs operands = sketch.operands();
  operands.resize(std::max(operands.size(), resultZero + 1));
  bool changed = false;
  for (const auto& [tensor, zero] : isLinear ? Places{{0, 2}, {3, 5}} : Places{{0, 2}, {1, 3}}) {
    // Older releases crash on a zero point that is omitted before one that is given.
    if (!operands[zero]) operands[zero] = sketch.number(0, operands[tensor].dtype);
    if (operands[tensor].dtype != DType::Int8) continue;
    operands[tensor] = madeUnsigned(operands[tensor]);
    operands[zero] = madeUnsigned(operands[zero]);
    changed = true;
  }
  if (!isLinear || operands[resultZero].dtype != DType::Int8)
    return changed ? sketch.like(sketch.node, operands) : Exprs();
  operands[resultZero] = madeUnsigned(operands[resultZero]);
  const Expr shifted = sketch.like(sketch.node, operands).at(0).as(DType::UInt8);
  return cast(shifted, DType::Int32) + -kSignShift;
}

/// The optimiser fuses a layer with the nodes that decode its operands, and its int8 kernel may then saturate.
Exprs withUnsignedWeights(Sketch& sketch) {
  const Subject& known = sketch.knowledge.certain;
  if (!sketch.has(1)) return {};
  const Node& decoder = known.graph->node(sketch.node.inputs[1].node);
  if (decoder.op != "DequantizeLinear" || decoder.inputs.size() < 2 || decoder.version != sketch.opSet) return {};
  const Fact& stored = known.factOf(decoder.inputs[0]);
  const Fact& scale = known.factOf(decoder.inputs[1]);
  const bool hasZero = decoder.inputs.size() > 2 && decoder.inputs[2];
  if (stored.dtype != DType::Int8 || !stored.constant || !scale.constant) return {};
  if (hasZero && !known.factOf(decoder.inputs[2]).constant) return {};
  const auto shifted = [&](const Tensor& signedBytes) {
    Tensor bytes(DType::UInt8, signedBytes.shape());
    std::ranges::transform(signedBytes.values<int8_t>(), bytes.data<uint8_t>(),
                           [](int value) { return value + kSignShift; });
    return sketch.constant(bytes);
  };
  const Tensor zero = hasZero ? known.factOf(decoder.inputs[2]).constant.tensor() : Tensor(DType::Int8, *scale.shape);
  Exprs operands = sketch.operands();
  operands[1] = sketch.op(decoder.op, {shifted(stored.constant.tensor()), sketch.use(decoder.inputs[1]), shifted(zero)},
                          decoder.attributes);
  return sketch.like(sketch.node, operands);
}

/// The zero points of the weights count once for each input under the window.
Exprs withoutWeightZeros(Sketch& sketch) {
  if (!sketch.has(3)) return {};
  const Expr weights = sketch.input(1);
  const auto sums = [&](Expr filter) {
    return sketch.like(sketch.node, {sketch.input(0), filter, sketch.optional(2)}).at(0);
  };
  const Expr ones = binary("Expand", numberLike(weights, 1), shapeOf(weights));
  const Expr zeros =
      unsqueeze(reshape(cast(sketch.input(3), DType::Int32), Ints{-1}), axesBetween(1, sketch.rank(1) - 1));
  return sums(weights) - sums(ones) * zeros;
}

/// A vector of zero points is by row for the first operand, and by column for the second.
Exprs productOfInt32(Sketch& sketch) {
  const auto centred = [&](size_t index) {
    const Expr x = cast(sketch.input(index), DType::Int32);
    if (!sketch.has(index + 2)) return x;
    const Expr zero = cast(sketch.input(index + 2), DType::Int32);
    return x - (index == 0 && sketch.rank(2) == 1 && sketch.rank(0) > 1 ? unsqueeze(zero, {1}) : zero);
  };
  return binary("MatMul", centred(0), centred(1));
}

/// An operand in the type that holds it here, so int4 as int8 and float8 as float32. It must then be constant.
Expr unpacked(Sketch& sketch, size_t index) {
  if (!sketch.has(index)) return {};
  return sketch.hasStandIn() ? sketch.constant(sketch.value(index)) : sketch.input(index);
}

Exprs withWeightsInBytes(Sketch& sketch) {
  if (!sketch.hasStandIn() || !isInteger(sketch.fact(0).dtype) || !sketch.has(1)) return {};
  return sketch.like(sketch.node, {unpacked(sketch, 0), sketch.use(sketch.node.inputs[1]), unpacked(sketch, 2)});
}

/// A scale or a zero point, with an entry for each element of x or else ready to broadcast.
Expr spread(Sketch& sketch, Expr setting, Expr x) {
  const int64_t block = sketch.node.intOr("block_size", 0);
  const int64_t axis = sketch.node.intOr("axis", 1);
  if (block > 0) return gather(setting, countTo(sizeOf(x, axis)) / static_cast<double>(block), axis);
  if (sketch.rank(1) == 0 || sketch.fact(1).shape == Shape{1}) return reshape(setting, Ints{});
  return unsqueeze(setting, axesBetween(1, axis < 0 ? -axis : sketch.rank(0) - axis));
}

Exprs dequantized(Sketch& sketch) {
  if (!sketch.has(0) || !sketch.has(1)) return {};
  const Expr x = unpacked(sketch, 0);
  Expr real = cast(x, DType::Float32);
  if (sketch.has(2)) real = real - spread(sketch, cast(unpacked(sketch, 2), DType::Float32), x);
  return real * spread(sketch, cast(unpacked(sketch, 1), DType::Float32), x);
}

Exprs quantized(Sketch& sketch) {
  static const std::map<DType, std::pair<double, double>> kRanges{{DType::UInt8, {0, UINT8_MAX}},
                                                                  {DType::Int8, {INT8_MIN, INT8_MAX}},
                                                                  {DType::UInt16, {0, UINT16_MAX}},
                                                                  {DType::Int16, {INT16_MIN, INT16_MAX}}};
  const auto range = kRanges.find(sketch.result().dtype);
  const ElementType* stated = elementTypeNumbered(sketch.node.intOr("output_dtype", 0));
  if (range == kRanges.end() || (stated != nullptr && stated->bits > 0) || sketch.node.intOr("precision", 0) > 1)
    return {};
  const Expr x = cast(sketch.input(0), DType::Float32);
  Expr steps = unary("Round", x / spread(sketch, cast(sketch.input(1), DType::Float32), x));
  if (sketch.has(2)) steps = steps + spread(sketch, cast(sketch.input(2), DType::Float32), x);
  return clamped(steps, range->second.first, range->second.second);
}

/// Each row's bytes as `count` codes of a byte each. The first code lies in the lowest bits.
Tensor codesOf(const Tensor& packed, int64_t rows, int64_t count, int64_t bits) {
  const int64_t rowBytes = packed.size() / rows;
  const int64_t perByte = 8 / bits;
  if (count > rowBytes * perByte) fail("its packed weights are too few");
  Tensor codes(DType::UInt8, {rows, count});
  const std::span<const uint8_t> bytes = packed.values<uint8_t>();
  const std::span<uint8_t> results = codes.values<uint8_t>();
  for (int64_t i = 0; i < codes.size(); ++i) {
    const int64_t column = i % count;
    results[i] = bytes[i / count * rowBytes + column / perByte] >> (column % perByte * bits) & ((1 << bits) - 1);
  }
  return codes;
}

Exprs matMulOfBlocks(Sketch& sketch) {
  const Node& node = sketch.node;
  const int64_t bits = node.intOr("bits", 4);
  const int64_t columns = node.intOr("N", 0);
  const int64_t depth = node.intOr("K", 0);
  const int64_t block = node.intOr("block_size", 0);
  const bool areSizesSane = std::min({columns, depth, block}) > 0 && std::max({columns, depth, block}) < kToTheEnd;
  if (!areSizesSane || (bits != 2 && bits != 4 && bits != 8) || sketch.has(4) || sketch.hasStandIn()) return {};
  const int64_t blocks = (depth + block - 1) / block;
  const Expr x = sketch.input(0);
  const auto decoded = [&](size_t index, int64_t perBlock) {
    const Tensor codes = codesOf(sketch.value(index), columns, blocks * perBlock, bits);
    return cast(sketch.constant(codes.reshaped({columns, blocks, perBlock})), x.dtype);
  };
  const auto byBlock = [&](size_t index) { return reshape(sketch.input(index), Ints{columns, blocks, 1}); };
  Expr zero = numberLike(x, 1 << (bits - 1));
  if (sketch.has(3)) zero = isFloating(sketch.fact(3).dtype) ? byBlock(3) : decoded(3, 1);
  const Expr rows = reshape((decoded(1, block) - zero) * byBlock(2), Ints{columns, -1});
  return plusAny(binary("MatMul", x, transpose(slice(rows, 1, 0, depth), {1, 0})), sketch.optional(5));
}

}  // namespace

Rules quantizedRules() {
  return {
      {{"ConvInteger", "MatMulInteger", "QLinearConv", "QLinearMatMul", "com.microsoft.QGemm"},
       "with int8 shifted to uint8",
       withUnsignedOperands},
      {{"Conv", "MatMul", "Gemm"}, "with its int8 weights shifted to uint8", withUnsignedWeights, true},
      {{"ConvInteger"}, "with its weights' zero points taken off afterwards", withoutWeightZeros},
      {{"MatMulInteger"}, "as MatMul of int32", productOfInt32},
      {{"DequantizeLinear"}, "with a byte for each weight", withWeightsInBytes, true},
      {{"DequantizeLinear"}, "as Sub and Mul", dequantized, true},
      {{"QuantizeLinear"}, "as Div and Round", quantized},
      {{"com.microsoft.MatMulNBits"}, "as MatMul, with a byte for each weight", matMulOfBlocks, true},
  };
}

}  // namespace opscope::onnx::repair
