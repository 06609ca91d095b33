#pragma once

#include "core/frameworks/onnx/lowering/rule.hpp"

// Scales and zero points broadcast against the values. A zero point may be omitted.
namespace opscope::onnx {

/// Stored integers, less their zero point, as a type that holds the difference.
Expr centred(const Expr& stored, const Expr& zeroPoint, DType as = DType::Float32);
Expr dequantized(const Expr& stored, const Expr& scale, const Expr& zeroPoint);
/// Values that are already in steps of the scale: rounded, moved by the zero point, and saturated.
Expr roundedToLevels(const Expr& steps, const Expr& zeroPoint, DType type, int bits = 0);
Expr quantized(const Expr& x, const Expr& scale, const Expr& zeroPoint, DType type);

/// A parameter with one value for each slice along an axis of `x`, so that it broadcasts. One value becomes a scalar.
Expr alongAxis(const Expr& parameter, const Expr& x, int64_t axis);

struct DynamicLevels {
  Expr stored;
  Expr scale;
  Expr zeroPoint;
};
/// To the levels of uint8 that span the values and 0.
DynamicLevels quantizedToFit(const Expr& x);

}  // namespace opscope::onnx
