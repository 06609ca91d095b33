#include "core/backends/simd/kernels/elementwise.hpp"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/elementwise.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include <hwy/contrib/math/math-inl.h>

#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

/// Highway's approximations turn a NaN into a number, which would hide a model's fault.
HWY_INLINE Vector keepNan(Vector x, Vector result) { return hn::IfThenElse(hn::Eq(x, x), result, x); }

/// Highway's Exp holds up to 104, which is already infinite in float32.
HWY_INLINE Vector exponential(Vector x) { return keepNan(x, hn::Exp(kFloats, hn::Min(x, splat(104)))); }

/// From the constant term up.
template <typename... Higher>
HWY_INLINE Vector polynomial([[maybe_unused]] Vector x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat(constant);
  } else {
    return hn::MulAdd(polynomial(x, higher...), x, splat(constant));
  }
}

/// For x from -125 to 125, in half the work of Highway's Exp. The polynomial is a minimax fit from -1/2 to 1/2, with a
/// relative error of 1e-7.
HWY_INLINE Vector powerOfTwo(Vector x) {
  constexpr hn::RebindToUnsigned<Floats> kBits;
  const Vector rounder = splat(0x1.8p23F + 127);  // a sum with it has the biased exponent in its lowest bits
  const Vector shifted = hn::Add(x, rounder);
  const Vector fraction = hn::Sub(x, hn::Sub(shifted, rounder));
  return hn::Mul(hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kBits, shifted))),
                 polynomial(fraction, 1, 0.693146978F, 0.24022242F, 0.0555073376F, 0.00967151964F, 0.00132647473F));
}

/// The cap keeps the result from being denormal, which is slow.
HWY_INLINE Vector sigmoid(Vector x) {
  const Vector exponent = clamp(hn::Mul(x, splat(-std::numbers::log2e_v<float>)), splat(-115), splat(115));
  return hn::Div(splat(1), hn::Add(splat(1), powerOfTwo(exponent)));
}

/// The share of a normal distribution that lies beyond a distance from its middle, to 1e-7. The polynomial is a fit of
/// its logarithm up to 6, and falls on from there.
HWY_INLINE Vector normalTail(Vector distance) {
  return powerOfTwo(polynomial(distance, -1, -1.15111705F, -0.459085196F, -0.0529038091F, 0.00767110297F,
                               -0.000599059076F, -1.34454476e-06F, 2.64737172e-06F));
}

HWY_INLINE Vector cappedDistance(Vector x) { return hn::Min(splat(10), hn::Abs(x)); }

HWY_INLINE Vector gelu(Vector x) {
  const Vector distance = cappedDistance(x);
  return hn::NegMulAdd(distance, normalTail(distance), hn::Max(splat(0), x));
}

/// Near zero the tail's difference from a half has few digits, and the Taylor series takes over.
HWY_INLINE Vector errorFunction(Vector x) {
  const Vector tail = normalTail(cappedDistance(hn::Mul(x, splat(std::numbers::sqrt2_v<float>))));
  const Vector series = polynomial(hn::Mul(x, x), 1, -1.0F / 3, 1.0F / 10, -1.0F / 42);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(0.25F)),
                        hn::Mul(hn::Mul(x, splat(2 * std::numbers::inv_sqrtpi_v<float>)), series),
                        hn::CopySign(hn::NegMulAdd(splat(2), tail, splat(1)), x));
}

/// Near zero the difference from a half has few digits, and the Taylor series takes over.
HWY_INLINE Vector hyperbolicTangent(Vector x) {
  const Vector series = hn::Mul(x, polynomial(hn::Mul(x, x), 1, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(0.3F)), series,
                        hn::MulAdd(splat(2), sigmoid(hn::Add(x, x)), splat(-1)));
}

HWY_INLINE Vector geluByTanh(Vector x) {
  constexpr float kSlope = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  return hn::Mul(x, sigmoid(hn::Mul(x, polynomial(hn::Mul(x, x), kSlope, kSlope * 0.044715F))));
}

template <UnaryKind Kind>
HWY_INLINE Vector unary(Vector x, [[maybe_unused]] Vector slope, Vector /*second*/) {
  if constexpr (Kind == UnaryKind::Abs) return hn::Abs(x);
  if constexpr (Kind == UnaryKind::Neg) return hn::Neg(x);
  if constexpr (Kind == UnaryKind::Square) return hn::Mul(x, x);
  if constexpr (Kind == UnaryKind::Sqrt) return hn::Sqrt(x);
  if constexpr (Kind == UnaryKind::Rsqrt) return hn::Div(splat(1), hn::Sqrt(x));
  if constexpr (Kind == UnaryKind::Reciprocal) return hn::Div(splat(1), x);
  if constexpr (Kind == UnaryKind::Floor) return hn::Floor(x);
  if constexpr (Kind == UnaryKind::Ceil) return hn::Ceil(x);
  if constexpr (Kind == UnaryKind::LeakyRelu) return prelu(x, slope);
  if constexpr (Kind == UnaryKind::Exp) return exponential(x);
  if constexpr (Kind == UnaryKind::Sigmoid) return sigmoid(x);
  if constexpr (Kind == UnaryKind::Round) return hn::Round(x);
  if constexpr (Kind == UnaryKind::Erf) return errorFunction(x);
  if constexpr (Kind == UnaryKind::Gelu) return gelu(x);
  if constexpr (Kind == UnaryKind::GeluTanh) return geluByTanh(x);
  if constexpr (Kind == UnaryKind::Tanh) return hyperbolicTangent(x);
  if constexpr (Kind == UnaryKind::Elu) {
    return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Expm1(kFloats, clamp(x, splat(-80), splat(0))), x);
  }
  if constexpr (Kind == UnaryKind::HardSwish) return hardSwish(x);
}

HWY_INLINE Vector swish(Vector x, Vector /*first*/, Vector /*second*/) { return hn::Mul(x, sigmoid(x)); }

HWY_INLINE Vector hardSigmoid(Vector x, Vector slope, Vector offset) {
  return clamp(hn::MulAdd(x, slope, offset), splat(0), splat(1));
}

template <Vector (*Function)(Vector, Vector, Vector)>
void mapRun(const float* in, float* out, int64_t count, float first, float second) {
  const Vector firsts = splat(first);
  const Vector seconds = splat(second);
  for (int64_t i = 0; i < count; i += kLanes) {
    storeUpTo(Function(loadUpTo(in + i, count - i), firsts, seconds), out + i, count - i);
  }
}

template <UnaryKind... Kinds>
Curve::Function unaryAmong(UnaryKind kind) {
  Curve::Function found = nullptr;
  ((found = kind == Kinds ? mapRun<unary<Kinds>> : found), ...);
  return found;
}

Curve::Function findUnary(UnaryKind kind) {
  using enum UnaryKind;
  return unaryAmong<Abs, Neg, Square, Sqrt, Rsqrt, Reciprocal, Floor, Ceil, LeakyRelu, Exp, Sigmoid, Tanh, Elu,
                    HardSwish, Round, Erf, Gelu, GeluTanh>(kind);
}

template <BinaryKind Kind>
HWY_INLINE Vector binary(Vector a, Vector b) {
  if constexpr (Kind == BinaryKind::Add) return hn::Add(a, b);
  if constexpr (Kind == BinaryKind::Sub) return hn::Sub(a, b);
  if constexpr (Kind == BinaryKind::Mul) return hn::Mul(a, b);
  if constexpr (Kind == BinaryKind::Div) return hn::Div(a, b);
  if constexpr (Kind == BinaryKind::Maximum) return keepNan(a, hn::Max(a, b));
  if constexpr (Kind == BinaryKind::Minimum) return keepNan(a, hn::Min(a, b));
  if constexpr (Kind == BinaryKind::SquaredDifference) return hn::Mul(hn::Sub(a, b), hn::Sub(a, b));
  if constexpr (Kind == BinaryKind::Prelu) return prelu(a, b);
}

/// Memory sets the pace here, so the well-predicted branches in the loop cost nothing.
template <BinaryKind Kind>
void binaryRows(BinaryOperand a, BinaryOperand b, float* out, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row, a.data += a.rowStride, b.data += b.rowStride, out += columns) {
    for (int64_t i = 0; i < columns; i += kLanes) {
      const Vector left = a.step == 0 ? splat(*a.data) : loadUpTo(a.data + i, columns - i);
      const Vector right = b.step == 0 ? splat(*b.data) : loadUpTo(b.data + i, columns - i);
      storeUpTo(binary<Kind>(left, right), out + i, columns - i);
    }
  }
}

template <BinaryKind... Kinds>
BinaryRows binaryAmong(BinaryKind kind) {
  BinaryRows found = nullptr;
  ((found = kind == Kinds ? binaryRows<Kinds> : found), ...);
  return found;
}

BinaryRows findBinary(BinaryKind kind) {
  using enum BinaryKind;
  return binaryAmong<Add, Sub, Mul, Div, Maximum, Minimum, SquaredDifference, Prelu>(kind);
}

HWY_INLINE Vector scaleAndShift(Vector x, Vector scale, Vector shift) { return hn::MulAdd(x, scale, shift); }

/// 2 to a power up to 0. Where the result would be denormal it is 0, so that a masked score has no share at all.
HWY_INLINE Vector decay(Vector exponent) {
  return hn::IfThenZeroElse(hn::Lt(exponent, splat(-125)), powerOfTwo(exponent));
}

/// The lanes beyond the run are minus infinity.
HWY_INLINE Vector loadScores(const float* from, int64_t left) {
  if (HWY_LIKELY(left >= kLanes)) return load(from);
  return hn::IfThenElse(hn::FirstN(kFloats, left), loadFirst(from, left), splat(-INFINITY));
}

HWY_INLINE Vector peakOf(const float* in, int64_t count) {
  Vector peak = splat(in[0]);
  for (int64_t i = 0; i < count; i += kLanes) peak = hn::Max(peak, loadScores(in + i, count - i));
  return hn::MaxOfLanes(kFloats, peak);
}

/// Stores the powers, or for a logarithm their exponents, and gives the sum of the powers.
HWY_INLINE float exponentiate(const float* in, float* out, int64_t count, Vector peak, float factor, bool logarithm) {
  Vector sums = splat(0);
  for (int64_t i = 0; i < count; i += kLanes) {
    const Vector shifted = hn::Sub(loadScores(in + i, count - i), peak);
    const Vector power = decay(hn::Mul(shifted, splat(factor * std::numbers::log2e_v<float>)));
    sums = hn::Add(sums, power);
    storeUpTo(logarithm ? hn::Mul(shifted, splat(factor)) : power, out + i, count - i);
  }
  return hn::GetLane(hn::SumOfLanes(kFloats, sums));
}

/// Each stage of a row waits for the end of the one before it, so a few rows go through each stage together.
void softmax(const float* in, float* out, int64_t rows, int64_t count, float factor, bool logarithm) {
  constexpr int64_t kTogether = 8;
  for (int64_t first = 0; first < rows; first += kTogether, in += kTogether * count, out += kTogether * count) {
    const int64_t together = HWY_MIN(kTogether, rows - first);
    Vector peaks[kTogether];
    float sums[kTogether];
    for (int64_t r = 0; r < together; ++r) peaks[r] = peakOf(in + r * count, count);
    for (int64_t r = 0; r < together; ++r)
      sums[r] = exponentiate(in + r * count, out + r * count, count, peaks[r], factor, logarithm);
    for (int64_t r = 0; r < together; ++r)
      mapRun<scaleAndShift>(out + r * count, out + r * count, count, logarithm ? 1 : 1 / sums[r],
                            logarithm ? -std::log(sums[r]) : 0);
  }
}

/// Of the elements less `centre`, or of the squares of those.
template <bool Squares>
HWY_INLINE float meanOf(const float* in, int64_t count, Vector centre) {
  Vector sums = splat(0);
  for (int64_t i = 0; i < count; i += kLanes) {
    Vector value = hn::Sub(loadUpTo(in + i, count - i), centre);
    if (count - i < kLanes) value = hn::IfThenElseZero(hn::FirstN(kFloats, count - i), value);
    sums = Squares ? hn::MulAdd(value, value, sums) : hn::Add(sums, value);
  }
  return hn::GetLane(hn::SumOfLanes(kFloats, sums)) / static_cast<float>(count);
}

void normalize(const float* in, float* out, int64_t count, const NormRow& norm) {
  const Vector mean = splat(norm.centres ? meanOf<false>(in, count, splat(0)) : 0);
  const Vector inverse = splat(1 / std::sqrt(meanOf<true>(in, count, mean) + norm.epsilon));
  for (int64_t i = 0; i < count; i += kLanes) {
    const Vector value = hn::Mul(hn::Sub(loadUpTo(in + i, count - i), mean), inverse);
    storeUpTo(hn::MulAdd(value, loadUpTo(norm.gains + i, count - i), loadUpTo(norm.offsets + i, count - i)), out + i,
              count - i);
  }
}

constexpr ElementwiseKernels kKernels{findUnary,  mapRun<clamp>, mapRun<swish>, mapRun<hardSigmoid>,
                                      findBinary, softmax,       normalize};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const ElementwiseKernels& elementwiseKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
