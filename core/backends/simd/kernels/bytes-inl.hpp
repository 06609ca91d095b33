// What the kernels on quantised bytes share. Highway includes this once for each instruction set, so the guard toggles.
#if defined(OPSCOPE_SIMD_BYTES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPSCOPE_SIMD_BYTES_INL
#undef OPSCOPE_SIMD_BYTES_INL
#else
#define OPSCOPE_SIMD_BYTES_INL
#endif

#include "core/backends/simd/kernels/requantize.hpp"
#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {

using Words = hn::RebindToSigned<Floats>;
using Ints = hn::Vec<Words>;
inline constexpr Words kWords;
inline constexpr hn::RebindToUnsigned<Floats> kUnsignedWords;
/// One byte for each lane of a vector of words.
inline constexpr hn::Rebind<uint8_t, Floats> kFewBytes;

HWY_INLINE Ints splatInt(int32_t value) { return hn::Set(kWords, value); }
HWY_INLINE Ints loadInts(const int32_t* from) { return hn::LoadU(kWords, from); }
HWY_INLINE Vector toFloats(Ints value) { return hn::ConvertTo(kFloats, value); }

HWY_INLINE Ints loadIntsUpTo(const int32_t* from, int64_t left) {
  return hn::BitCast(kWords, loadUpTo(reinterpret_cast<const float*>(from), left));
}

/// As numbers from 0 to 255. Touches no memory beyond those that are left.
HWY_INLINE Ints loadBytesUpTo(const uint8_t* from, int64_t left) {
  if (HWY_LIKELY(left >= kLanes)) return hn::PromoteTo(kWords, hn::LoadU(kFewBytes, from));
#if HWY_TARGET == HWY_AVX3
  return hn::PromoteTo(kWords, hn::MaskedLoad(hn::FirstN(kFewBytes, left), kFewBytes, from));
#else
  uint8_t lanes[kLanes] = {};
  std::memcpy(lanes, from, left);
  return hn::PromoteTo(kWords, hn::LoadU(kFewBytes, lanes));
#endif
}

/// The lowest byte of each lane, which serves signed and unsigned levels alike.
HWY_INLINE void storeBytesUpTo(Ints value, uint8_t* to, int64_t left) {
#if HWY_TARGET == HWY_AVX3
  const __m128i bytes = _mm512_maskz_cvtepi32_epi8(0xFFFF, value.raw);
  if (HWY_LIKELY(left >= kLanes)) return _mm_storeu_si128(reinterpret_cast<__m128i*>(to), bytes);
  _mm_mask_storeu_epi8(to, static_cast<__mmask16>((1U << left) - 1), bytes);
#else
  const auto bytes = hn::TruncateTo(kFewBytes, hn::BitCast(kUnsignedWords, value));
  if (HWY_LIKELY(left >= kLanes)) return hn::StoreU(bytes, kFewBytes, to);
  uint8_t lanes[kLanes];
  hn::StoreU(bytes, kFewBytes, lanes);
  std::memcpy(to, lanes, left);
#endif
}

/// Stores whole numbers as the bytes of a range.
class ByteStorer {
 public:
  HWY_INLINE explicit ByteStorer(const ByteRange& range) : range_(range), flip_(range.low < 0 ? 0x80 : 0) {}

  /// It clamps before it adds the zero point, so that nothing overflows.
  HWY_INLINE void one(Ints value, uint8_t* to, int64_t left) const {
    const Ints inside =
        hn::Min(hn::Max(value, splatInt(range_.low - range_.zero)), splatInt(range_.high - range_.zero));
    storeBytesUpTo(hn::Add(inside, splatInt(range_.zero)), to, left);
  }

  /// Whole vectors, `stride` apart. They are packed into one first, so that they share the clamping.
  HWY_INLINE void four(const Ints (&values)[4], uint8_t* to, int64_t stride) const {
#if HWY_TARGET == HWY_AVX3
    const __m512i zero = _mm512_set1_epi16(static_cast<int16_t>(range_.zero + flip_));
    const __m512i mixed =
        _mm512_packus_epi16(_mm512_adds_epi16(_mm512_packs_epi32(values[0].raw, values[1].raw), zero),
                            _mm512_adds_epi16(_mm512_packs_epi32(values[2].raw, values[3].raw), zero));
    storeMixed(Ints{mixed}, Ints{_mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0)}, to, stride);
#elif HWY_TARGET == HWY_AVX2
    const __m256i zero = _mm256_set1_epi16(static_cast<int16_t>(range_.zero + flip_));
    const __m256i mixed =
        _mm256_packus_epi16(_mm256_adds_epi16(_mm256_packs_epi32(values[0].raw, values[1].raw), zero),
                            _mm256_adds_epi16(_mm256_packs_epi32(values[2].raw, values[3].raw), zero));
    storeMixed(Ints{mixed}, Ints{_mm256_set_epi32(7, 3, 6, 2, 5, 1, 4, 0)}, to, stride);
#else
    for (int i = 0; i < 4; ++i) one(values[i], to + i * stride, kLanes);
#endif
  }

 private:
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  /// Packing works within blocks of 128 bits, and `order` undoes that.
  HWY_INLINE void storeMixed(Ints mixed, Ints order, uint8_t* to, int64_t stride) const {
    const hn::Repartition<uint8_t, Words> all;
    const auto byte = [&](int32_t value) HWY_ATTR { return hn::Set(all, static_cast<uint8_t>(value)); };
    const auto ordered = hn::BitCast(all, hn::TableLookupLanes(mixed, hn::IndicesFromVec(kWords, order)));
    const auto bytes =
        hn::Xor(hn::Min(hn::Max(ordered, byte(range_.low + flip_)), byte(range_.high + flip_)), byte(flip_));
    if (stride == kLanes) return hn::StoreU(bytes, all, to);
    const hn::Half<decltype(all)> half;
    for (const auto pair : {hn::LowerHalf(half, bytes), hn::UpperHalf(half, bytes)}) {
      hn::StoreU(hn::LowerHalf(kFewBytes, pair), kFewBytes, to);
      hn::StoreU(hn::UpperHalf(kFewBytes, pair), kFewBytes, to + stride);
      to += 2 * stride;
    }
  }
#endif

  ByteRange range_;
  int32_t flip_;
};

/// Halves go to the even neighbour. Only the low 22 bits of the result count, and `x` must fit into them.
HWY_INLINE Ints lowBitsOfNearest(Vector x) { return hn::BitCast(kWords, hn::Add(x, splat(0x1.8p23F))); }

/// Halves go away from zero. `x` must fit into an int32.
HWY_INLINE Ints nearestAwayFromZero(Vector x) {
  constexpr float kJustBelowHalf = 0x1.fffffep-2F;
  const Vector pushed = hn::Add(x, hn::CopySignToAbs(splat(kJustBelowHalf), x));
  // Highway's conversion also mends an overflow, which takes longer than the rest.
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_maskz_cvttps_epi32(0xFFFF, pushed.raw)};
#elif HWY_TARGET == HWY_AVX2
  return Ints{_mm256_cvttps_epi32(pushed.raw)};
#else
  return hn::ConvertTo(kWords, pushed);
#endif
}

/// A NaN becomes `low`.
HWY_INLINE Vector within(Vector x, Vector low, Vector high) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  return hn::Min(hn::Max(x, low), high);
#else
  return hn::Min(hn::IfThenElse(hn::Gt(x, low), x, low), high);
#endif
}

}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
