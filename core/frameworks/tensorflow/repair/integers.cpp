// Divisions that round, remainders, and operations on bits.
#include <cmath>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"

namespace opscope::rewrite {
namespace {

constexpr int kHalfWord = 16;

Expr floor(Expr x) { return unary("Floor", x); }

/// -1 where x is negative, and 1 elsewhere.
Expr signOf(Expr x) { return cast(1 - real(compare("Less", x, 0)) * 2, x.dtype); }

/// Floats are exact only up to 2^24, so the quotient is estimated, and then corrected from its exact remainder. The
/// quarter keeps a driver's division from falling just short of a whole quotient.
Expr floorDivide(Expr a, Expr b) {
  const Expr estimate = floor(real(a) / real(b));
  if (!isInteger(a.dtype) || !isInteger(b.dtype)) return estimate;
  const Expr quotient = cast(estimate, a.dtype);
  return quotient + cast(floor((real(a - quotient * b) + signOf(real(b)) * 0.25) / real(b)), a.dtype);
}

bool takesIntegers(Sketch& sketch) { return isInteger(sketch.input(0).dtype) && isInteger(sketch.input(1).dtype); }

Results divideDown(Sketch& sketch) {
  const bool floors = sketch.node.op == "FloorDiv" ||
                      (sketch.knowledge.graph().dialect != &tensorflowDialect() && takesIntegers(sketch));
  return floors ? Results(floorDivide(sketch.input(0), sketch.input(1))) : Results();
}

Results remainder(Sketch& sketch) {
  return sketch.input(0) - floorDivide(sketch.input(0), sketch.input(1)) * sketch.input(1);
}

/// Flooring and truncating agree on numbers that are not negative.
Results divideTowardsZero(Sketch& sketch) {
  const Expr a = sketch.input(0);
  const Expr b = sketch.input(1);
  if (sketch.node.op == "Div" && !takesIntegers(sketch)) return a / b;
  const Expr signOfA = signOf(a);
  const Expr signOfB = signOf(b);
  if (sketch.node.op.ends_with("Mod")) return binary("FloorMod", a * signOfA, b * signOfB) * signOfA;
  return binary("FloorDiv", a * signOfA, b * signOfB) * signOfA * signOfB;
}

Results averageIntegers(Sketch& sketch) {
  const Expr x = sketch.input(0);
  if (!isInteger(x.dtype) || !isInteger(sketch.node.typeOr("T", x.dtype))) return {};
  const Expr total = reduce("Sum", x, sketch.input(1), sketch.node.boolOr("keep_dims", false));
  const auto countOf = [&](Expr tensor) { return sketch.op("Size", {tensor}).as(DType::Int32); };
  return binary("TruncateDiv", total, cast(binary("FloorDiv", countOf(x), countOf(total)), x.dtype));
}

Expr powersOfTwo(Sketch& sketch, int count) {
  std::vector<int64_t> powers(count);
  for (int bit = 0; bit < count; ++bit) powers[bit] = int64_t{1} << bit;
  return sketch.ints(powers);
}

/// The lowest bits of whole floats in two's complement, with a row for each.
Expr bitsOf(Expr x) {
  const Expr shifted = floor(reshape(x, {-1, 1}) * (1 / real(powersOfTwo(*x.sketch, kHalfWord))));
  return shifted - floor(shifted * 0.5) * 2;
}

/// The bits of the lower and of the upper half, each of which a float holds exactly.
std::pair<Expr, Expr> halvesOf(Expr x) {
  const double weight = std::ldexp(1.0, kHalfWord);
  const Expr upper = floor(real(x) * (1 / weight));
  const Expr lower = real(x - whole(upper) * weight);
  return {bitsOf(lower), bitsOf(upper + floor(lower * (1 / weight)))};
}

Results combineBits(Sketch& sketch) {
  if (sketch.input(0).dtype != DType::Int32 || sketch.input(1).dtype != DType::Int32) return {};
  const std::string& op = sketch.node.op;
  const auto combined = [&](Expr a, Expr b) {
    const Expr bits = op == "BitwiseAnd" ? a * b : a + b - a * b * (op == "BitwiseOr" ? 1 : 2);
    return reduce("Sum", bits * real(powersOfTwo(sketch, kHalfWord)), sketch.ints({1}));
  };
  const Expr shape = shapeOf(sketch.input(0) + sketch.input(1));
  const auto [lowerOfA, upperOfA] = halvesOf(sketch.op("BroadcastTo", {sketch.input(0), shape}));
  const auto [lowerOfB, upperOfB] = halvesOf(sketch.op("BroadcastTo", {sketch.input(1), shape}));
  const double weight = std::ldexp(1.0, kHalfWord);
  const Expr upper = combined(upperOfA, upperOfB);
  const Expr signedUpper = upper - floor(upper * (2 / weight)) * weight;
  return reshapeTo(whole(signedUpper) * weight + whole(combined(lowerOfA, lowerOfB)), {shape});
}

Results shiftBits(Sketch& sketch) {
  const Expr x = sketch.input(0);
  if (x.dtype != DType::Int32) return {};
  // A shift by 31 is two steps, since int32 does not hold that power.
  const Expr distance = clamped(sketch.input(1), sketch.number(0, x.dtype), sketch.number(31, x.dtype));
  const Expr first = binary("Minimum", distance, kHalfWord);
  const Expr powers = powersOfTwo(sketch, kHalfWord + 1);
  const std::string op = sketch.node.op == "LeftShift" ? "Mul" : "FloorDiv";
  return binary(op, binary(op, x, gather(powers, first, 0)), gather(powers, distance - first, 0));
}

Results invertBits(Sketch& sketch) {
  return sketch.input(0).dtype == DType::Int32 ? Results(-1 - sketch.input(0)) : Results();
}

}  // namespace

Rules integerRules() {
  return {
      {{"FloorMod"}, "from a division", remainder},
      {{"FloorDiv", "RealDiv"}, "through floats", divideDown},
      {{"Div", "Mod", "TruncateDiv", "TruncateMod"}, "on magnitudes, with the sign put back", divideTowardsZero},
      {{"Mean"}, "of integers as a sum and a division", averageIntegers},
      {{"BitwiseAnd", "BitwiseOr", "BitwiseXor"}, "as arithmetic on each bit", combineBits},
      {{"LeftShift", "RightShift"}, "from powers of two", shiftBits},
      {{"Invert"}, "as a subtraction", invertBits},
  };
}

}  // namespace opscope::rewrite
