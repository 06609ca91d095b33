#include <algorithm>

#include "core/frameworks/tensorflow/lowering/families.hpp"
#include "core/program/ops/signal.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

void addUnary(RuleTable& rules) {
  using enum UnaryKind;
  // These have TensorFlow's own names, and keep an integer type.
  for (const UnaryKind kind : {Abs, Ceil, Floor, IsFinite, IsInf, IsNan, LogicalNot, Neg, Round, Sign, Square}) {
    rules[std::string(ops::Unary(kind).name())] = direct(ops::Unary(kind));
  }
  // These have its names too, and TF.js computes them on floats whatever it is given.
  for (const UnaryKind kind :
       {Acos,  Acosh,      Asin,  Asinh, Atan,    Atanh, Cos,  Cosh,     Elu,      Erf,  Exp, Expm1, Log,
        Log1p, Reciprocal, Rsqrt, Selu,  Sigmoid, Sin,   Sinh, Softplus, Softsign, Sqrt, Tan, Tanh}) {
    rules[std::string(ops::Unary(kind).name())] = [kind](NodeContext& context) -> Values {
      const ValueId x = context.input(0);
      return context.add(ops::Unary(kind), {isTfjs(context) ? context.cast(x, DType::Float32) : x});
    };
  }
  rules["Inv"] = rules["Reciprocal"];
  rules["Rint"] = rules["Round"];
  rules["Relu"] = direct(ops::Clamp::relu());
  rules["Relu6"] = direct(ops::Clamp::relu6());
  rules["LeakyRelu"] = [](NodeContext& context) -> Values {
    return context.add(ops::Unary(LeakyRelu, static_cast<float>(context.node.floatOr("alpha", 0.2))),
                       {context.input(0)});
  };
}

Values truncatedQuotient(NodeContext& context) {
  const ValueId quotient = binary(context, BinaryKind::Div, context.input(0), context.input(1));
  if (!isFloating(context.dtype(quotient))) return quotient;
  const auto apply = [&](UnaryKind kind, ValueId x) { return context.add(ops::Unary(kind), {x}); };
  const ValueId magnitude = apply(UnaryKind::Floor, apply(UnaryKind::Abs, quotient));
  return binary(context, BinaryKind::Mul, apply(UnaryKind::Sign, quotient), magnitude);
}

void addBinary(RuleTable& rules) {
  using enum BinaryKind;
  const auto ruleFor = [](BinaryKind kind) -> Rule {
    return [kind](NodeContext& context) -> Values { return binary(context, kind, context.input(0), context.input(1)); };
  };
  for (const BinaryKind kind : {Add,       Sub,        Mul,          DivNoNan,          FloorDiv, FloorMod, TruncateMod,
                                Maximum,   Minimum,    Pow,          SquaredDifference, Atan2,    Prelu,    BitwiseAnd,
                                BitwiseOr, BitwiseXor, LeftShift,    RightShift,        Equal,    NotEqual, Less,
                                LessEqual, Greater,    GreaterEqual, LogicalAnd,        LogicalOr}) {
    rules[std::string(ops::Binary(kind).name())] = ruleFor(kind);
  }
  rules["AddV2"] = ruleFor(Add);
  rules["TruncateDiv"] = truncatedQuotient;
  rules["Div"] = ruleFor(Div);
  rules["Mod"] = ruleFor(TruncateMod);
  // Only TF.js gives this op a meaning on integers.
  rules["RealDiv"] = [](NodeContext& context) -> Values {
    const std::vector<ValueId> operands = promoted(context, context.inputs(0, 2));
    const bool floors = isTfjs(context) && isInteger(context.dtype(operands[0]));
    return context.add(ops::Binary(floors ? FloorDiv : Div), operands);
  };
}

Values addAll(NodeContext& context) {
  ValueId sum = context.input(0);
  for (const ValueId next : context.inputs(1)) sum = binary(context, BinaryKind::Add, sum, next);
  return sum;
}

Values clipByValue(NodeContext& context) {
  const auto isConstantScalar = [&](size_t index) {
    const Fact fact = context.builder.fact(context.input(index));
    return fact.constant && fact.dtype == DType::Float32 && fact.shape->empty();
  };
  if (isConstantScalar(1) && isConstantScalar(2)) {
    const auto bound = [&](size_t index) { return static_cast<float>(context.constantInput(index).numberAt(0)); };
    return context.add(ops::Clamp(bound(1), bound(2)), {context.input(0)});
  }
  const ValueId capped = binary(context, BinaryKind::Minimum, context.input(0), context.input(2));
  return binary(context, BinaryKind::Maximum, capped, context.input(1));
}

/// x times f(y), or x over y, and 0 wherever x is.
Values guardedByZero(NodeContext& context) {
  const bool multiplies = context.node.op == "MulNoNan";
  const ValueId x = context.input(multiplies ? 1 : 0);
  ValueId y = context.input(multiplies ? 0 : 1);
  if (context.node.op == "Xlogy") y = context.add(ops::Unary(UnaryKind::Log), {y});
  if (context.node.op == "Xlog1py") y = context.add(ops::Unary(UnaryKind::Log1p), {y});
  const ValueId result = binary(context, context.node.op == "Xdivy" ? BinaryKind::Div : BinaryKind::Mul, x, y);
  const ValueId zero = context.scalar(0, context.dtype(x));
  return context.add(ops::Select(), {binary(context, BinaryKind::Equal, x, zero), zero, result});
}

Values select(NodeContext& context) {
  const std::vector<ValueId> choices = promoted(context, context.inputs(1, 2));
  const ValueId condition = context.cast(context.input(0), DType::Bool);
  return context.add(ops::Select(context.node.op == "Select"), {condition, choices[0], choices[1]});
}

/// TF.js holds the result as int32 or float32. A float beyond an integer type's range has no defined cast, so it stays.
ValueId castToHeldType(NodeContext& context, ValueId x, DType to) {
  const bool losesBits = elementSize(to) <= 2 && (isFloating(to) || !isFloating(context.dtype(x)));
  return context.cast(losesBits ? context.cast(x, to) : x, isFloating(to) ? DType::Float32 : DType::Int32);
}

/// A complex number becomes a real one by losing its imaginary part.
Values cast(NodeContext& context) {
  const DType to = context.node.typeOr("DstT", DType::Float32);
  const ValueId x = context.input(0);
  if (context.dtype(x) == to) return x;
  if (to == DType::Complex64)
    return context.add(ops::MakeComplex(), {context.cast(x, DType::Float32), context.scalar(0)});
  const bool isComplex = context.dtype(x) == DType::Complex64;
  const ValueId real = isComplex ? context.add(ops::ComplexPart(ops::ComplexPartKind::Real), {x}) : x;
  const bool isNumber = isInteger(to) || isFloating(to);
  return isTfjs(context) && isNumber ? castToHeldType(context, real, to) : context.cast(real, to);
}

}  // namespace

std::vector<ValueId> promoted(NodeContext& context, std::vector<ValueId> values) {
  if (!isTfjs(context)) return values;
  const auto anyIs = [&](auto test) {
    return std::ranges::any_of(values, [&](ValueId value) { return test(context.dtype(value)); });
  };
  const bool isMixed = anyIs([&](DType dtype) { return dtype != context.dtype(values[0]); });
  if (!isMixed || anyIs([](DType dtype) { return dtype == DType::Unknown; })) return values;
  const DType widest = anyIs(isFloating) ? DType::Float32 : DType::Int32;
  for (ValueId& value : values) value = context.cast(value, widest);
  return values;
}

ValueId binary(NodeContext& context, ops::BinaryKind kind, ValueId a, ValueId b) {
  return context.add(ops::Binary(kind), promoted(context, {a, b}));
}

void addElementwise(RuleTable& rules) {
  addUnary(rules);
  addBinary(rules);
  rules["AddN"] = rules["AccumulateNV2"] = addAll;
  rules["Xlogy"] = rules["Xlog1py"] = rules["Xdivy"] = rules["MulNoNan"] = guardedByZero;
  rules["Erfc"] = [](NodeContext& context) -> Values {
    const ValueId erf = context.add(ops::Unary(UnaryKind::Erf), {context.cast(context.input(0), DType::Float64)});
    const ValueId rest = binary(context, BinaryKind::Sub, context.scalar(1, DType::Float64), erf);
    return context.cast(rest, context.dtype(context.input(0)));
  };
  rules["Invert"] = [](NodeContext& context) -> Values {
    const ValueId x = context.input(0);
    const ValueId ones = context.builder.constant(Tensor::scalar<int64_t>(-1));
    return binary(context, BinaryKind::BitwiseXor, x, context.cast(ones, context.dtype(x)));
  };
  rules["ClipByValue"] = clipByValue;
  rules["Select"] = rules["SelectV2"] = select;
  rules["Cast"] = cast;
}

}  // namespace opscope::lowering::tensorflow
