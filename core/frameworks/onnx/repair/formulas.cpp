#include "core/frameworks/onnx/repair/formulas.hpp"

#include "core/frameworks/onnx/element_types.hpp"

namespace opscope::onnx::repair {
namespace {

void requireOpSet(const Expr& x, int64_t least) {
  if (x.sketch->opSet < least) fail("this needs opset {}", least);
}

/// Before opset 11, no axis may count from the end.
void requireSpellable(const Expr& x, const Ints& axes) {
  for (const int64_t axis : axes) requireOpSet(x, axis < 0 ? 11 : 1);
}

Expr withAxes(const std::string& op, Expr x, const Ints& axes, int64_t inputSince) {
  requireSpellable(x, axes);
  if (x.sketch->opSet >= inputSince) return x.sketch->op(op, {x, x.sketch->ints(axes)});
  return x.sketch->op(op, {x}, {Attribute::ofInts("axes", axes)});
}

}  // namespace

Expr unary(const std::string& op, Expr x) { return x.sketch->op(op, {x}); }

Expr binary(const std::string& op, Expr a, Expr b) {
  requireOpSet(a, 8);  // for broadcasting
  return a.sketch->op(op, {a, b});
}

Expr where(Expr condition, Expr whereTrue, Expr whereFalse) {
  return condition.sketch->op("Where", {condition, whereTrue, whereFalse}).as(whereTrue.dtype);
}

Expr cast(Expr x, DType to) {
  if (x.dtype == to) return x;
  requireOpSet(x, 6);
  const ElementType* type = elementTypeOf(to);
  if (type == nullptr) fail("nothing can be cast to {}", dtypeName(to));
  return x.sketch->op("Cast", {x}, {Attribute::ofInt("to", type->number)}).as(to);
}

Expr sizeOf(Expr x, int64_t axis) { return slice(shapeOf(x), 0, axis, axis == -1 ? kToTheEnd : axis + 1); }

Expr countTo(Expr count) {
  const Expr scalar = count.sketch->op("Squeeze", {reshape(count, Ints{1})});
  return count.sketch->op("Range", {numberLike(count, 0), scalar, numberLike(count, 1)});
}

Expr unsqueeze(Expr x, const Ints& axes) { return axes.empty() ? x : withAxes("Unsqueeze", x, axes, 13); }

Ints axesBetween(int64_t first, int64_t last) {
  constexpr int64_t kMostAxes = 64;
  if (first < -kMostAxes || last > kMostAxes) fail("an axis is out of range");
  Ints axes;
  for (int64_t axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

Expr transpose(Expr x, const Ints& order) { return x.sketch->op("Transpose", {x}, {Attribute::ofInts("perm", order)}); }

Expr concat(const Exprs& parts, int64_t axis) {
  requireSpellable(parts.at(0), {axis});
  return parts[0].sketch->op("Concat", parts, {Attribute::ofInt("axis", axis)});
}

Expr gather(Expr x, Expr indices, int64_t axis) {
  requireSpellable(x, {axis});
  return x.sketch->op("Gather", {x, indices}, {Attribute::ofInt("axis", axis)});
}

Expr slice(Expr x, int64_t axis, Expr first, Expr last, int64_t step) {
  requireOpSet(x, 11);
  return x.sketch->op("Slice", {x, first, last, x.sketch->ints({axis}), step == 1 ? Expr() : x.sketch->ints({step})});
}

Expr slice(Expr x, int64_t axis, int64_t first, int64_t last, int64_t step) {
  return slice(x, axis, x.sketch->ints({first}), x.sketch->ints({last}), step);
}

Expr reduce(const std::string& op, Expr x, const Ints& axes) {
  if (axes.empty()) fail("it has no axis to reduce");
  return withAxes(op, x, axes, op == "ReduceSum" ? 13 : 18);
}

int64_t settingAt(const Node& node, std::string_view attribute, size_t index, int64_t usual) {
  const Ints values = node.intsOr(attribute);
  return index < values.size() ? values[index] : usual;
}

void drop(Node& node, std::string_view attribute) {
  std::erase_if(node.attributes, [&](const Attribute& stated) { return stated.name == attribute; });
}

}  // namespace opscope::onnx::repair
