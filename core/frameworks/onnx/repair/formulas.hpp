#pragma once

#include "core/frameworks/onnx/repair/sketch.hpp"

/// Ops as formulas, spelled as the sketch's opset wants them. Those that an opset cannot spell throw.
namespace opscope::onnx::repair {

inline bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

Expr unary(const std::string& op, Expr x);
Expr binary(const std::string& op, Expr a, Expr b);
/// A number takes the type of the tensor beside it.
inline Expr numberLike(Expr x, double value) { return x.sketch->number(value, x.dtype); }

inline Expr operator+(Expr a, Expr b) { return binary("Add", a, b); }
inline Expr operator-(Expr a, Expr b) { return binary("Sub", a, b); }
inline Expr operator*(Expr a, Expr b) { return binary("Mul", a, b); }
inline Expr operator/(Expr a, Expr b) { return binary("Div", a, b); }
inline Expr operator+(Expr a, double b) { return b == 0 ? a : a + numberLike(a, b); }
inline Expr operator*(Expr a, double b) { return b == 1 ? a : a * numberLike(a, b); }
inline Expr operator/(Expr a, double b) { return b == 1 ? a : a / numberLike(a, b); }
/// `term` may be omitted.
inline Expr plusAny(Expr x, Expr term) { return term ? x + term : x; }

inline Expr less(Expr a, Expr b) { return binary("Less", a, b).as(DType::Bool); }
inline Expr equal(Expr a, Expr b) { return binary("Equal", a, b).as(DType::Bool); }
Expr where(Expr condition, Expr whereTrue, Expr whereFalse);
inline Expr clamped(Expr x, double least, double most) {
  return binary("Min", binary("Max", x, numberLike(x, least)), numberLike(x, most));
}
/// Adds nothing where x has that type.
Expr cast(Expr x, DType to);

inline Expr shapeOf(Expr x) { return unary("Shape", x).as(DType::Int64); }
/// As a vector of one.
Expr sizeOf(Expr x, int64_t axis);
/// 0, 1, ... up to a count that has one element.
Expr countTo(Expr count);
inline Expr reshape(Expr x, Expr shape) { return binary("Reshape", x, shape); }
/// A 0 keeps that axis's size, and a -1 takes the rest.
inline Expr reshape(Expr x, const Ints& shape) { return reshape(x, x.sketch->ints(shape)); }
Expr unsqueeze(Expr x, const Ints& axes);
/// The axes from `first` up to `last`.
Ints axesBetween(int64_t first, int64_t last);
Expr transpose(Expr x, const Ints& order);
Expr concat(const Exprs& parts, int64_t axis);
Expr gather(Expr x, Expr indices, int64_t axis);
inline constexpr int64_t kToTheEnd = INT32_MAX;
/// The bounds are vectors of one.
Expr slice(Expr x, int64_t axis, Expr first, Expr last, int64_t step = 1);
Expr slice(Expr x, int64_t axis, int64_t first, int64_t last, int64_t step = 1);
/// It keeps the axes, with a size of 1.
Expr reduce(const std::string& op, Expr x, const Ints& axes);

/// One entry of a list of integers.
int64_t settingAt(const Node& node, std::string_view attribute, size_t index, int64_t usual);
/// Takes an attribute out of a node, if it is there.
void drop(Node& node, std::string_view attribute);

}  // namespace opscope::onnx::repair
