// Activations and maths out of exponentials, logarithms and arithmetic.
#include <cmath>
#include <numbers>

#include "core/frameworks/tensorflow/repair/rule.hpp"

namespace opscope::rewrite {
namespace {

using std::numbers::pi;

Expr exp(Expr x) { return unary("Exp", x); }
Expr log(Expr x) { return unary("Log", x); }
Expr abs(Expr x) { return unary("Abs", x); }
Expr sqrt(Expr x) { return unary("Sqrt", x); }
Expr positivePart(Expr x) { return binary("Maximum", x, 0); }
Expr negativePart(Expr x) { return binary("Minimum", x, 0); }
/// 1 where x is negative, and 0 elsewhere.
Expr isNegative(Expr x) { return real(compare("Less", x, 0)); }
Expr withSignOf(Expr magnitude, Expr x) { return magnitude * (1 - isNegative(x) * 2); }

/// The coefficients run from the highest power down.
Expr polynomial(Expr x, const std::vector<double>& coefficients) {
  Expr sum = x * coefficients[0] + coefficients[1];
  for (size_t i = 2; i < coefficients.size(); ++i) sum = sum * x + coefficients[i];
  return sum;
}

/// Abramowitz and Stegun 4.4.49 on the first octant, mirrored into the others.
Expr angle(Expr y, Expr x) {
  const Expr t = binary("Minimum", abs(y), abs(x)) / binary("Maximum", binary("Maximum", abs(y), abs(x)), 1e-37);
  Expr result = t * polynomial(t * t, {0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393,
                                       -0.1420889944, 0.1999355085, -0.3333314528, 1});
  result = result + isNegative(abs(x) - abs(y)) * (pi / 2 - result * 2);
  result = result + isNegative(x) * (pi - result * 2);
  return withSignOf(result, y);
}

/// erfc(|x|), by Abramowitz and Stegun 7.1.26.
Expr errorTail(Expr x) {
  const Expr t = 1 / (abs(x) * 0.3275911 + 1);
  return t * polynomial(t, {1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592}) * exp(0 - x * x);
}

Expr otherSide(Expr x) { return sqrt((1 - x) * (x + 1)); }

Rule formula(std::vector<std::string> ops, std::string label, Expr (*function)(Expr)) {
  return {std::move(ops), std::move(label),
          [function](Sketch& sketch) -> Results { return function(real(sketch.input(0))); }};
}

Results divideOrZero(Sketch& sketch) {
  const Expr isZero = real(compare("Equal", real(sketch.input(1)), 0));
  return real(sketch.input(0)) * (1 - isZero) / (real(sketch.input(1)) + isZero);
}

Results roundToEven(Sketch& sketch) {
  if (!isFloating(sketch.input(0).dtype)) return sketch.input(0);
  const Expr below = unary("Floor", sketch.input(0));
  const Expr rest = sketch.input(0) - below;
  const Expr isOdd = below - unary("Floor", below * 0.5) * 2;
  return below + real(compare("Greater", rest, 0.5)) + real(compare("Equal", rest, 0.5)) * isOdd;
}

Results leaky(Sketch& sketch) {
  const Expr x = real(sketch.input(0));
  const Expr slope = sketch.node.op == "Prelu" ? sketch.input(1) : sketch.number(sketch.node.floatOr("alpha", 0.2));
  return positivePart(x) + negativePart(x) * slope;
}

Results softmax(Sketch& sketch) {
  const Expr last = sketch.ints({-1});
  const Expr shifted = sketch.input(0) - reduce("Max", sketch.input(0), last, true);
  const Expr powers = exp(shifted);
  const Expr total = reduce("Sum", powers, last, true);
  return sketch.node.op == "Softmax" ? powers / total : shifted - log(total);
}

/// x times f(y), or x over y, and 0 wherever x is.
Results guardedByZero(Sketch& sketch) {
  const std::string& op = sketch.node.op;
  const Expr x = sketch.input(op == "MulNoNan" ? 1 : 0);
  Expr y = sketch.input(op == "MulNoNan" ? 0 : 1);
  if (op.starts_with("Xlog")) y = unary(op == "Xlogy" ? "Log" : "Log1p", y);
  const Expr result = op == "Xdivy" ? x / y : x * y;
  const Expr spread = sketch.op("BroadcastTo", {x, shapeOf(result)});
  return select(compare("Equal", spread, 0), spread, result);
}

/// In the order of TensorFlow's kernel, so that ties fall the same way.
Results fakeQuantize(Sketch& sketch) {
  const Node& node = sketch.node;
  const bool hasRange = node.inputs.size() > 2;
  const Expr least = hasRange ? sketch.input(1) : sketch.number(node.floatOr("min", -6));
  const Expr most = hasRange ? sketch.input(2) : sketch.number(node.floatOr("max", 6));
  const Expr lowest = sketch.number(node.boolOr("narrow_range", false) ? 1 : 0);
  const Expr highest = sketch.number(std::exp2(static_cast<double>(node.intOr("num_bits", 8))) - 1);
  const auto nearest = [](Expr x) { return unary("Floor", x + 0.5); };
  const Expr span = binary("Maximum", most - least, 1e-30);
  const Expr step = span / (highest - lowest);
  // The range moves a little, so that zero is one of the levels.
  const Expr zeroLevel = nearest(clamped(lowest - least / step, lowest, highest));
  const Expr low = (lowest - zeroLevel) * step;
  const Expr distance = clamped(sketch.input(0), low, (highest - zeroLevel) * step) - low;
  return nearest(hasRange ? distance / step : distance * ((highest - lowest) / span)) * step + low;
}

Rules activations() {
  constexpr double kSeluScale = 1.0507009873554805;
  constexpr double kSeluAlpha = 1.6732632423543772;
  return {
      formula({"Elu"}, "from Exp", [](Expr x) { return positivePart(x) + (exp(negativePart(x)) - 1); }),
      formula({"Selu"}, "from Exp",
              [](Expr x) { return (positivePart(x) + (exp(negativePart(x)) - 1) * kSeluAlpha) * kSeluScale; }),
      formula({"Softplus"}, "from Exp and Log", [](Expr x) { return positivePart(x) + log(exp(0 - abs(x)) + 1); }),
      formula({"Softsign"}, "as a division", [](Expr x) { return x / (abs(x) + 1); }),
      formula({"Erf"}, "as a polynomial, within 0.000001", [](Expr x) { return withSignOf(1 - errorTail(x), x); }),
      formula({"Erfc"}, "as a polynomial, within 0.000001",
              [](Expr x) { return withSignOf(errorTail(x), x) + isNegative(x) * 2; }),
      {{"Softmax", "LogSoftmax"}, "from Exp and Sum", softmax},
      {{"LeakyRelu", "Prelu"}, "from Maximum and Minimum", leaky},
  };
}

Rules functions() {
  return {
      formula({"Reciprocal", "Inv"}, "as a division", [](Expr x) { return 1 / x; }),
      formula({"Expm1"}, "from Exp", [](Expr x) { return exp(x) - 1; }),
      formula({"Log1p"}, "from Log", [](Expr x) { return log(x + 1); }),
      formula({"Sinh"}, "from Exp", [](Expr x) { return (exp(x) - exp(0 - x)) * 0.5; }),
      formula({"Cosh"}, "from Exp", [](Expr x) { return (exp(x) + exp(0 - x)) * 0.5; }),
      formula({"Tan"}, "from Sin and Cos", [](Expr x) { return unary("Sin", x) / unary("Cos", x); }),
      formula({"Asinh"}, "from Log", [](Expr x) { return withSignOf(log(abs(x) + sqrt(x * x + 1)), x); }),
      formula({"Acosh"}, "from Log", [](Expr x) { return log(x + sqrt(x - 1) * sqrt(x + 1)); }),
      formula({"Atanh"}, "from Log", [](Expr x) { return log((x + 1) / (1 - x)) * 0.5; }),
      formula({"Atan"}, "as a polynomial, within 0.000001", [](Expr x) { return angle(x, x.sketch->number(1)); }),
      formula({"Asin"}, "as a polynomial, within 0.000001", [](Expr x) { return angle(x, otherSide(x)); }),
      formula({"Acos"}, "as a polynomial, within 0.000001", [](Expr x) { return angle(otherSide(x), x); }),
      {{"Atan2"},
       "as a polynomial, within 0.000001",
       [](Sketch& s) -> Results { return angle(real(s.input(0)), real(s.input(1))); }},
  };
}

Rules arithmetic() {
  const auto keepingType = [](Expr (*function)(Expr)) {
    return [function](Sketch& s) -> Results { return cast(function(s.input(0)), s.input(0).dtype); };
  };
  return {
      {{"Ceil"}, "from Floor", keepingType([](Expr x) { return 0 - unary("Floor", 0 - real(x)); })},
      {{"Sign"}, "from comparisons", keepingType([](Expr x) {
         return real(compare("Greater", x, 0)) - isNegative(x);
       })},
      {{"Neg"}, "as a subtraction", keepingType([](Expr x) { return 0 - x; })},
      {{"Abs"}, "from Maximum", keepingType([](Expr x) { return binary("Maximum", x, 0 - x); })},
      {{"Square"}, "as a product", keepingType([](Expr x) { return x * x; })},
      {{"Relu"}, "from Maximum", keepingType(positivePart)},
      {{"Relu6"}, "from Maximum and Minimum", keepingType([](Expr x) {
         return binary("Minimum", positivePart(x), 6);
       })},
      {{"Round"}, "from Floor", roundToEven},
      {{"Xdivy", "Xlogy", "Xlog1py", "MulNoNan"}, "as a choice of 0", guardedByZero},
      {{"FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"},
       "from Floor",
       fakeQuantize},
      {{"DivNoNan"}, "as a guarded division", divideOrZero},
      {{"SquaredDifference"},
       "as a product",
       [](Sketch& s) -> Results {
         const Expr difference = s.input(0) - s.input(1);
         return difference * difference;
       }},
      {{"ClipByValue"},
       "from Maximum and Minimum",
       [](Sketch& s) -> Results { return clamped(s.input(0), s.input(1), s.input(2)); }},
      {{"EuclideanNorm"},
       "from Sum",
       [](Sketch& s) -> Results {
         const Expr x = s.input(0);
         const Expr squares = reduce("Sum", real(x) * real(x), s.input(1), s.node.boolOr("keep_dims", false));
         // The half keeps a driver's root of a square from falling just short.
         return isFloating(x.dtype) ? sqrt(squares) : cast(sqrt(squares + 0.5), x.dtype);
       }},
      {{"LinSpace"},
       "from Range",
       [](Sketch& s) -> Results {
         return s.input(0) +
                countTo(s.input(2)) * ((s.input(1) - s.input(0)) / binary("Maximum", real(s.input(2)) - 1, 1));
       }},
  };
}

}  // namespace

Rules mathRules() {
  Rules rules;
  for (const auto family : {activations, functions, arithmetic}) {
    for (Rule& rule : family()) rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace opscope::rewrite
