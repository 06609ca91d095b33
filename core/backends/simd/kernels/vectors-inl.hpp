// What all kernels share. Highway includes this once for each instruction set, so the guard toggles.
#if defined(OPSCOPE_SIMD_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPSCOPE_SIMD_VECTORS_INL
#undef OPSCOPE_SIMD_VECTORS_INL
#else
#define OPSCOPE_SIMD_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "core/backends/simd/kernels/dispatch.hpp"
#include "core/backends/simd/kernels/rectifier.hpp"

/// An array of vectors stays in registers only where every loop over it is unrolled whole.
#define OPSCOPE_UNROLLED _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
inline constexpr int kRegisters = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, kFloats, to); }

/// The first `count` lanes, and zeros. Touches no memory beyond them.
HWY_INLINE Vector loadFirst(const float* from, int64_t count) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
#else
  float lanes[kLanes] = {};
  std::memcpy(lanes, from, count * sizeof(float));
  return load(lanes);
#endif
}

HWY_INLINE void storeFirst(Vector value, float* to, int64_t count) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  hn::BlendedStore(value, hn::FirstN(kFloats, count), kFloats, to);
#else
  float lanes[kLanes];
  store(value, lanes);
  std::memcpy(to, lanes, count * sizeof(float));
#endif
}

/// A whole vector where `left` elements fill one, and otherwise those that are left.
HWY_INLINE Vector loadUpTo(const float* from, int64_t left) {
  return HWY_LIKELY(left >= kLanes) ? load(from) : loadFirst(from, left);
}

HWY_INLINE void storeUpTo(Vector value, float* to, int64_t left) {
  if (HWY_LIKELY(left >= kLanes)) {
    store(value, to);
  } else {
    storeFirst(value, to, left);
  }
}

/// x86 hands back the second operand where one is NaN, so this order keeps a NaN.
HWY_INLINE Vector clamp(Vector x, Vector low, Vector high) { return hn::Min(high, hn::Max(low, x)); }

HWY_INLINE Vector prelu(Vector x, Vector slope) {
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_mask_mul_ps(x.raw, hn::Lt(x, hn::Zero(kFloats)).raw, x.raw, slope.raw)};
#else
  return hn::IfNegativeThenElse(x, hn::Mul(x, slope), x);
#endif
}

HWY_INLINE Vector hardSwish(Vector x) {
  return hn::Mul(x, clamp(hn::MulAdd(x, splat(1.0F / 6), splat(0.5F)), splat(0), splat(1)));
}

/// Rectifies sums that all belong to the vector of channels that starts at `channel`.
template <int Count>
HWY_INLINE void rectify(Vector (&sums)[Count], const Rectifier& rectifier, int64_t channel) {
  if (rectifier.kind == Rectifier::Kind::Clamp) {
    const Vector low = splat(rectifier.low);
    const Vector high = splat(rectifier.high);
    OPSCOPE_UNROLLED for (int i = 0; i < Count; ++i) sums[i] = clamp(sums[i], low, high);
  } else if (rectifier.kind == Rectifier::Kind::Prelu) {
    const Vector slopes = load(rectifier.slopes + channel);
    OPSCOPE_UNROLLED for (int i = 0; i < Count; ++i) sums[i] = prelu(sums[i], slopes);
  } else if (rectifier.kind == Rectifier::Kind::HardSwish) {
    OPSCOPE_UNROLLED for (int i = 0; i < Count; ++i) sums[i] = hardSwish(sums[i]);
  }
}

}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
