// Logic and tests, and the faults that concern broadcasting rather than one op.
#include <limits>

#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Expr magnitude(Sketch& sketch) { return unary("Abs", real(sketch.input(0))); }

Expr countOf(Sketch& sketch, Expr ones) {
  return reduce("Sum", ones, sketch.input(1), sketch.node.boolOr("keep_dims", false));
}

Results castToBool(Sketch& sketch) {
  if (sketch.node.typeOr("DstT", DType::Unknown) != DType::Bool) return {};
  return sketch.input(0).dtype == DType::Bool ? sketch.input(0) : compare("NotEqual", sketch.input(0), 0);
}

/// Every backend broadcasts a sum of floats in full, so that gives the shape.
Expr commonShape(const std::vector<Expr>& operands) {
  Expr sum = real(operands[0]);
  for (size_t i = 1; i < operands.size(); ++i) sum = sum + real(operands[i]);
  return shapeOf(sum);
}

Results broadcastFirst(Sketch& sketch) {
  std::vector<Expr> operands = sketch.inputs();
  const Expr shape = commonShape(operands);
  const std::optional<Shape>& result = sketch.knowledge.certain.factOf({sketch.id()}).shape;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!result || sketch.certainShape(i) != result) operands[i] = sketch.op("BroadcastTo", {operands[i], shape});
  }
  return sketch.like(sketch.node, operands);
}

Results broadcastByProduct(Sketch& sketch) {
  const Expr ones = sketch.op("Fill", {whole(sketch.input(1)), sketch.number(1)}, {}, 1);
  return castBack(real(sketch.input(0)) * ones, sketch.input(0).dtype);
}

Results oneHot(Sketch& sketch) {
  const int64_t axis = sketch.node.intOr("axis", -1);
  const auto choose = [&](Expr distances) {
    const Expr isHot = real(compare("Equal", distances, 0));
    return castBack(isHot * real(sketch.input(2)) + (1 - isHot) * real(sketch.input(3)), sketch.input(2).dtype);
  };
  const Expr places = countTo(sketch.input(1));
  if (axis == -1)
    return choose(sketch.op("ExpandDims", {real(sketch.input(0)), sketch.number(-1, DType::Int32)}) - places);
  Shaped indices = shapedInput(sketch, 0);
  const size_t place = normalizeAxis(axis, indices.sizes.size() + 1);
  const Expr chosen = choose(real(indices.around(place, place)) - reshape(places, {-1, 1}));
  indices.sizes.insert(indices.sizes.begin() + static_cast<ptrdiff_t>(place), Size{1, shapeOf(places)});
  return reshaped(chosen, indices.sizes);
}

Results fillLike(Sketch& sketch) {
  const Expr x = sketch.input(0);
  return sketch.op("Fill", {shapeOf(x), sketch.number(sketch.node.op == "OnesLike" ? 1 : 0, x.dtype)}, {}, 1);
}

}  // namespace

Rules logicRules() {
  const std::vector<std::string> broadcasting{
      "Add",  "AddV2",     "Sub",     "Mul",          "Maximum",    "Minimum",   "Pow",      "Equal",  "NotEqual",
      "Less", "LessEqual", "Greater", "GreaterEqual", "LogicalAnd", "LogicalOr", "SelectV2", "RealDiv"};
  return {
      {{"LogicalNot"}, "as a comparison", [](Sketch& s) -> Results { return compare("Equal", real(s.input(0)), 0); }},
      {{"LogicalOr"},
       "as a sum",
       [](Sketch& s) -> Results { return compare("Greater", real(s.input(0)) + real(s.input(1)), 0); }},
      {{"LogicalAnd"},
       "as a product",
       [](Sketch& s) -> Results { return compare("Greater", real(s.input(0)) * real(s.input(1)), 0); }},
      {{"Any"}, "as a sum", [](Sketch& s) -> Results { return compare("Greater", countOf(s, real(s.input(0))), 0); }},
      {{"All"}, "as a sum", [](Sketch& s) -> Results { return compare("Equal", countOf(s, 1 - real(s.input(0))), 0); }},
      {{"IsNan"}, "as a comparison", [](Sketch& s) -> Results { return compare("NotEqual", s.input(0), s.input(0)); }},
      {{"IsInf"}, "as a comparison", [](Sketch& s) -> Results { return compare("Equal", magnitude(s), kInfinity); }},
      {{"IsFinite"}, "as a comparison", [](Sketch& s) -> Results { return compare("Less", magnitude(s), kInfinity); }},
      {{"ArgMin"},
       "as ArgMax of the negative",
       [](Sketch& s) -> Results {
         return s.op("ArgMax", {0 - s.input(0), s.input(1)},
                     {Attribute::ofType("output_type", s.node.typeOr("output_type", DType::Int32))});
       }},
      {{"Cast"}, "to bool as a comparison with 0", castToBool},
      {{"EnsureShape", "CheckNumerics", "PreventGradient", "GuaranteeConst"},
       "dropped",
       [](Sketch& s) -> Results { return s.input(0); }},
      {{"ZerosLike", "OnesLike"}, "as a Fill", fillLike},
      {{"OneHot"}, "as a comparison", oneHot},
      {broadcasting, "on operands that are broadcast first", broadcastFirst},
      {{"BroadcastTo"}, "as a product with ones", broadcastByProduct},
  };
}

}  // namespace opscope::rewrite
