#include "core/frameworks/onnx/lowering/quantization.hpp"

#include <cmath>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/nodes.hpp"

namespace opscope::onnx {
namespace {

using ops::BinaryKind;

/// A scale or a zero point of a QuantizeLinear or a DequantizeLinear.
Expr spread(const Call& call, const Expr& parameter) {
  const int64_t axis = call.node.intOr("axis", 1);
  const int64_t block = call.node.intOr("block_size", 0);
  if (!parameter || block <= 0) return alongAxis(parameter, call[0], axis);
  return gather(parameter, countTo(sizeOf(call[0], axis)) / static_cast<double>(block), axis);
}

/// It may be one of the narrow types, which the reader notes on the output.
const ElementType& levelsOf(const Call& call) {
  const ElementType* type = elementTypeNamed(call.node.outputs.at(0).exactType);
  if (type == nullptr) type = elementTypeNumbered(call.node.intOr("output_dtype", 0));
  if (type == nullptr) type = elementTypeOf(call.optional(2) ? call[2].dtype() : DType::UInt8);
  if (type == nullptr || !isInteger(type->dtype))
    fail("opscope reads weights of 8-bit and 4-bit floats, but quantises only to integers. Cut the model before this");
  return *type;
}

Results quantizeLinear(const Call& call) {
  const ElementType& levels = levelsOf(call);
  const Expr scale = spread(call, call[1]);
  return roundedToLevels(cast(call[0], scale.dtype()) / scale, spread(call, call.optional(2)), levels.dtype,
                         levels.bits);
}

Results dequantizeLinear(const Call& call) {
  const Expr real = dequantized(call[0], cast(spread(call, call[1]), DType::Float32), spread(call, call.optional(2)));
  return cast(real, call.typeOr("output_dtype", call[1].dtype()));
}

Results quantizeDynamically(const Call& call) {
  const DynamicLevels result = quantizedToFit(call[0]);
  return {result.stored, result.scale, result.zeroPoint};
}

/// Bytes that hold several numbers each, the first in the lowest bits, along the last axis.
Expr unpackedBits(const Expr& bytes, int64_t bits) {
  if (bits != 2 && bits != 4 && bits != 8) fail("its weights have {} bits, and opscope reads 2, 4 or 8", bits);
  std::vector<uint8_t> shifts;
  for (int shift = 0; shift < 8; shift += static_cast<int>(bits)) shifts.push_back(static_cast<uint8_t>(shift));
  const Expr shifted =
      binary(BinaryKind::RightShift, expandDims(bytes, -1), bytes.constant(Tensor::of({std::ssize(shifts)}, shifts)));
  Shape shape(bytes.rank(), 0);
  shape.at(shape.size() - 1) = -1;
  return regroup(binary(BinaryKind::BitwiseAnd, shifted, bytes.like(std::ldexp(1, static_cast<int>(bits)) - 1)), shape);
}

Results matMulOfFewBits(const Call& call) {
  const int64_t columns = call.requiredInt("N");
  const int64_t depth = call.requiredInt("K");
  const int64_t bits = call.node.intOr("bits", 4);
  const int64_t block = call.requiredInt("block_size");
  if (block < 1) fail("its block size {} is out of range", block);
  const Expr stored = slice(unpackedBits(reshape(call[1], {columns, -1}), bits), 1, 0, depth);
  const Expr blocks = call.optional(4) ? call[4] : countTo(sizeOf(stored, 1)) / static_cast<double>(block);
  Expr zeroPoints = stored.like(std::ldexp(1, static_cast<int>(bits) - 1));
  if (call.optional(3)) {
    zeroPoints = reshape(call[3], {columns, -1});
    zeroPoints = gather(zeroPoints.dtype() == DType::UInt8 ? unpackedBits(zeroPoints, bits) : zeroPoints, blocks, 1);
  }
  const Expr weights = dequantized(stored, gather(reshape(call[2], {columns, -1}), blocks, 1), zeroPoints);
  return plusAny(product(call[0], transpose(weights, {1, 0})), call.optional(5));
}

}  // namespace

Expr centred(const Expr& stored, const Expr& zeroPoint, DType as) {
  const bool isZero =
      !zeroPoint || (zeroPoint.isConstant() && zeroPoint.knownShape() == Shape() && zeroPoint.number() == 0);
  return isZero ? cast(stored, as) : cast(stored, as) - cast(zeroPoint, as);
}

Expr dequantized(const Expr& stored, const Expr& scale, const Expr& zeroPoint) {
  return centred(stored, zeroPoint, scale.dtype()) * scale;
}

Expr roundedToLevels(const Expr& steps, const Expr& zeroPoint, DType type, int bits) {
  const Expr moved = plusAny(unary(ops::UnaryKind::Round, steps), zeroPoint);
  if (bits == 0) return cast(moved, type);  // which saturates
  const double levels = std::ldexp(1, bits);
  const double lowest = type == DType::Int8 ? -levels / 2 : 0;
  return cast(clamp(moved, lowest, lowest + levels - 1), type);
}

Expr quantized(const Expr& x, const Expr& scale, const Expr& zeroPoint, DType type) {
  return roundedToLevels(x / scale, zeroPoint, type);
}

Expr alongAxis(const Expr& parameter, const Expr& x, int64_t axis) {
  if (!parameter || parameter.rank() != 1) return parameter;
  if (parameter.dim(0) == 1) return reshape(parameter, Shape());
  Shape shape(axis < 0 ? std::min<int64_t>(-(axis + 1), 64) + 1 : x.rank() - x.axis(axis), 1);
  shape[0] = -1;
  return reshape(parameter, shape);
}

DynamicLevels quantizedToFit(const Expr& x) {
  const Expr zero = x.like(0);
  const Expr low = binary(BinaryKind::Minimum, reduce(ops::ReduceKind::Min, reshape(x, {-1}), {0}, false), zero);
  const Expr high = binary(BinaryKind::Maximum, reduce(ops::ReduceKind::Max, reshape(x, {-1}), {0}, false), zero);
  const Expr scale = select(equal(low, high), x.like(1), (high - low) / 255);
  const Expr zeroPoint = quantized(zero - low, scale, {}, DType::UInt8);
  return {quantized(x, scale, zeroPoint, DType::UInt8), scale, zeroPoint};
}

void addQuantization(OpRules& rules) {
  for (const std::string_view domain : {std::string_view(), kMicrosoft}) {
    rules[opName(domain, "QuantizeLinear")] = {
        .lower = quantizeLinear, .firstType = [](const Call& call) { return levelsOf(call).dtype; }, .keepsRank = true};
    rules[opName(domain, "DequantizeLinear")] = {
        .lower = dequantizeLinear,
        .firstType = [](const Call& call) { return call.typeOr("output_dtype", call[1].dtype()); },
        .keepsRank = true,
        .takesHalves = true};
  }
  rules["DynamicQuantizeLinear"] = {quantizeDynamically};
  rules["com.microsoft.MatMulNBits"] = keepingRank(matMulOfFewBits);
}

}  // namespace opscope::onnx
