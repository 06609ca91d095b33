// Layers that take integers. Their sums run on the float ops, over whole numbers.
#include "core/frameworks/onnx/lowering/quantization.hpp"
#include "core/frameworks/onnx/lowering/windows.hpp"

namespace opscope::onnx {
namespace {

/// The fast type, where it holds any sum of so many products of bytes exactly.
DType exactTypeFor(int64_t products) {
  constexpr int64_t kMostExactProducts = (1 << 24) / (255 * 255);
  return products <= kMostExactProducts ? DType::Float32 : DType::Float64;
}

Expr sumsOfConvolution(const Call& call, const Expr& x, const Expr& xZero, const Expr& weights,
                       const Expr& weightsZero) {
  const Shape shape = weights.shape();
  const DType type = exactTypeFor(productOf(shape, std::min<size_t>(1, shape.size()), shape.size()));
  return convolution(call.node, centred(x, alongAxis(xZero, x, 1), type),
                     centred(weights, alongAxis(weightsZero, weights, 0), type), {});
}

/// A vector of zero points is by row for the first operand, and by column for the second.
Expr sumsOfProduct(const Expr& a, const Expr& aZero, const Expr& b, const Expr& bZero) {
  const PartialShape shape = b.knownShape();
  const bool knowsDepth = shape && shape->size() >= 2 && shape->end()[-2] >= 0;
  const DType type = knowsDepth ? exactTypeFor(shape->end()[-2]) : DType::Float64;
  return product(centred(a, alongAxis(aZero, a, -2), type), centred(b, alongAxis(bZero, b, -1), type));
}

Expr single(const Expr& parameter) { return parameter ? reshape(parameter, Shape()) : parameter; }

Results linearConvolution(const Call& call) {
  Expr sums = sumsOfConvolution(call, call[0], call[2], call[3], call[5]);
  sums = plusAny(sums, alongAxis(call.optional(8), sums, 1));
  const Expr factor = single(call[1]) * alongAxis(call[4], sums, 1) / single(call[6]);
  return roundedToLevels(cast(sums, DType::Float32) * factor, single(call[7]), call[7].dtype());
}

Results linearProduct(const Call& call) {
  const Expr sums = cast(sumsOfProduct(call[0], call[2], call[3], call[5]), DType::Float32);
  const Expr factor = alongAxis(call[1], sums, -2) * alongAxis(call[4], sums, -1) / single(call[6]);
  return roundedToLevels(sums * factor, single(call[7]), call[7].dtype());
}

Results productToFloat(const Call& call) {
  const Expr sums = cast(sumsOfProduct(call[0], call.optional(4), call[1], call.optional(5)), DType::Float32);
  return plusAny(sums * (alongAxis(call[2], sums, -2) * call[3]), call.optional(6));
}

Results dynamicProduct(const Call& call) {
  const DynamicLevels a = quantizedToFit(call[0]);
  const Expr sums = cast(sumsOfProduct(a.stored, a.zeroPoint, call[1], call.optional(3)), DType::Float32);
  return plusAny(sums * (a.scale * call[2]), call.optional(4));
}

Results quantizedGemm(const Call& call) {
  const auto turnedIf = [&](const Expr& x, const char* flag) {
    return call.node.boolOr(flag, false) ? transpose(x, {1, 0}) : x;
  };
  const Expr sums = plusAny(sumsOfProduct(turnedIf(call[0], "transA"), call[2], turnedIf(call[3], "transB"), call[5]),
                            call.optional(6));
  const Expr factor = single(call[1]) * call[4] * call.node.floatOr("alpha", 1);
  if (!call.optional(7)) return cast(sums, DType::Float32) * factor;
  return roundedToLevels(cast(sums, DType::Float32) * (factor / single(call[7])), single(call.optional(8)),
                         call[0].dtype());
}

/// An input, its scale and its zero point stand side by side.
Expr realInput(const Call& call, size_t index) {
  return dequantized(call[index], single(call[index + 1]), single(call.optional(index + 2)));
}

/// For an op that does a float op's work between the levels of its input and those of its output.
OpRule betweenLevels(const std::function<Expr(const Call&, const Expr&)>& work) {
  return keepingRank([work](const Call& call) {
    const bool isLast = call.node.boolOr("channels_last", false);
    const Expr y = work(call, moveAxis(realInput(call, 0), isLast ? -1 : 1, 1));
    return quantized(moveAxis(y, 1, isLast ? -1 : 1), single(call[3]), single(call.optional(4)), call[0].dtype());
  });
}

OpRule linearBinary(ops::BinaryKind kind) {
  return {[kind](const Call& call) {
    return quantized(binary(kind, realInput(call, 0), realInput(call, 3)), single(call[6]), single(call.optional(7)),
                     call[0].dtype());
  }};
}

Results linearConcat(const Call& call) {
  Exprs parts;
  for (size_t index = 2; index < call.inputs.size(); index += 3) parts.push_back(realInput(call, index));
  return quantized(concat(parts, call.requiredInt("axis")), single(call[0]), single(call[1]), call[1].dtype());
}

Expr linearSoftmax(const Call& call, const Expr& x) {
  const int64_t axis = call.node.intOr("axis", -1);
  return call.node.intOr("opset", 13) >= 13 ? softmax(x, axis) : reshape(softmax(flattened(x, axis)), shapeOf(x));
}

}  // namespace

void addQuantizedLayers(OpRules& rules) {
  const auto typeOfLevels = [](const Call& call) { return call[7].dtype(); };
  rules["ConvInteger"] = keepingRank(
      [](const Call& call) {
        return cast(sumsOfConvolution(call, call[0], call.optional(2), call[1], call.optional(3)), DType::Int32);
      },
      {DType::Int32});
  rules["MatMulInteger"] = {[](const Call& call) {
                              return cast(sumsOfProduct(call[0], call.optional(2), call[1], call.optional(3)),
                                          DType::Int32);
                            },
                            {DType::Int32}};
  rules["QLinearConv"] = {.lower = linearConvolution, .firstType = typeOfLevels, .keepsRank = true};
  rules["QLinearMatMul"] = {.lower = linearProduct, .firstType = typeOfLevels};
  rules["com.microsoft.MatMulIntegerToFloat"] = {productToFloat, {DType::Float32}};
  rules["com.microsoft.DynamicQuantizeMatMul"] = {dynamicProduct};
  rules["com.microsoft.QGemm"] = {.lower = quantizedGemm, .firstType = [](const Call& call) {
                                    return call.optional(7) ? call[0].dtype() : DType::Float32;
                                  }};
  rules["com.microsoft.QLinearAdd"] = linearBinary(ops::BinaryKind::Add);
  rules["com.microsoft.QLinearMul"] = linearBinary(ops::BinaryKind::Mul);
  rules["com.microsoft.QLinearConcat"] = {linearConcat};
  rules["com.microsoft.QLinearSoftmax"] = betweenLevels(linearSoftmax);
  rules["com.microsoft.QLinearSigmoid"] =
      betweenLevels([](const Call&, const Expr& x) { return unary(ops::UnaryKind::Sigmoid, x); });
  rules["com.microsoft.QLinearLeakyRelu"] = betweenLevels([](const Call& call, const Expr& x) {
    return binary(ops::BinaryKind::Prelu, x, x.like(call.node.floatOr("alpha", 0.01)));
  });
  rules["com.microsoft.QLinearAveragePool"] =
      betweenLevels([](const Call& call, const Expr& x) { return averagePool(call.node, x); });
  rules["com.microsoft.QLinearGlobalAveragePool"] = betweenLevels(
      [](const Call&, const Expr& x) { return reduce(ops::ReduceKind::Mean, x, axesBetween(2, x.rank())); });
}

}  // namespace opscope::onnx
