#include "core/backends/simd/kernels/bytes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/bytes.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr int64_t kByteLanes = hn::MaxLanes(kBytes);

void copyUnsigned(const uint8_t* in, uint8_t* out, int64_t count, int32_t flip) {
  const auto flips = hn::Set(kBytes, static_cast<uint8_t>(flip));
  int64_t i = 0;
  for (; i + kByteLanes <= count; i += kByteLanes)
    hn::StoreU(hn::Xor(hn::LoadU(kBytes, in + i), flips), kBytes, out + i);
  for (; i < count; i += kLanes)
    storeBytesUpTo(hn::Xor(loadBytesUpTo(in + i, count - i), splatInt(flip)), out + i, count - i);
}

void widenUnsigned(const uint8_t* in, int16_t* out, int64_t count, int32_t flip) {
  constexpr hn::ScalableTag<int16_t> kShorts;
  constexpr int64_t kShortLanes = hn::MaxLanes(kShorts);
  const auto flips = hn::Set(kShorts, static_cast<int16_t>(flip));
  int64_t i = 0;
  for (; i + kShortLanes <= count; i += kShortLanes) {
    const auto bytes = hn::LoadU(hn::Rebind<uint8_t, decltype(kShorts)>(), in + i);
    hn::StoreU(hn::Xor(hn::PromoteTo(kShorts, bytes), flips), kShorts, out + i);
  }
  for (; i < count; ++i) out[i] = static_cast<int16_t>(in[i] ^ flip);
}

HWY_INLINE Ints centred(const uint8_t* from, int64_t left, const ByteLine& line) {
  return hn::Sub(hn::Xor(loadBytesUpTo(from, left), splatInt(line.flip)), splatInt(line.zero));
}

void dequantize(const uint8_t* in, float* out, int64_t count, ByteLine line) {
  for (int64_t i = 0; i < count; i += kLanes)
    storeUpTo(hn::Mul(toFloats(centred(in + i, count - i, line)), splat(line.scale)), out + i, count - i);
}

void spread(const uint8_t* pixels, int64_t stride, int64_t count, int64_t channels, ByteLine line, float* row) {
  if (channels < kLanes) {
    for (int64_t i = 0; i < count; ++i) store(toFloats(centred(pixels + i * stride, channels, line)), row + i * kLanes);
    return;
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) store(toFloats(centred(pixels + i * stride, kLanes, line)), row + i * kLanes);
}

float sumOfRun(const uint8_t* in, int64_t count, const ByteLine& line) {
  Ints sums = hn::Zero(kWords);
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto inside = hn::FirstN(kWords, HWY_MIN(count - i, kLanes));
    sums = hn::Add(sums, hn::IfThenElseZero(inside, centred(in + i, count - i, line)));
  }
  return static_cast<float>(hn::GetLane(hn::SumOfLanes(kWords, sums))) * line.scale;
}

void sumColumns(const uint8_t* in, int64_t rows, int64_t columns, ByteLine line, float* out) {
  if (columns == 1) {
    *out = sumOfRun(in, rows, line);
    return;
  }
  for (int64_t i = 0; i < columns; i += kLanes) {
    Ints sums = hn::Zero(kWords);
    for (int64_t row = 0; row < rows; ++row) sums = hn::Add(sums, centred(in + row * columns + i, columns - i, line));
    storeUpTo(hn::Mul(toFloats(sums), splat(line.scale)), out + i, columns - i);
  }
}

void quantize(const float* in, uint8_t* out, int64_t count, float factor, ByteRange range) {
  const Vector low = splat(static_cast<float>(range.low - range.zero));
  const Vector high = splat(static_cast<float>(range.high - range.zero));
  const auto levelsOf = [&](Vector x)
                            HWY_ATTR { return nearestAwayFromZero(within(hn::Mul(x, splat(factor)), low, high)); };
  const ByteStorer storer(range);
  int64_t i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    Ints levels[4];
    OPSCOPE_UNROLLED for (int v = 0; v < 4; ++v) levels[v] = levelsOf(load(in + i + v * kLanes));
    storer.four(levels, out + i, kLanes);
  }
  for (; i < count; i += kLanes) storer.one(levelsOf(loadUpTo(in + i, count - i)), out + i, count - i);
}

/// A NaN is stored as 0, as by a cast.
void quantizeToEven(const float* in, uint8_t* out, int64_t count, float divisor, ByteRange range) {
  const Vector low = splat(static_cast<float>(range.low - range.zero));
  const Vector high = splat(static_cast<float>(range.high - range.zero));
  for (int64_t i = 0; i < count; i += kLanes) {
    const Vector steps = hn::Div(loadUpTo(in + i, count - i), splat(divisor));
    const Ints levels = hn::Add(lowBitsOfNearest(within(steps, low, high)), splatInt(range.zero));
    storeBytesUpTo(hn::IfThenElseZero(hn::RebindMask(kWords, hn::Eq(steps, steps)), levels), out + i, count - i);
  }
}

Extremes extremes(const float* in, int64_t count) {
  Vector least[2] = {splat(0), splat(0)};
  Vector most[2] = {splat(0), splat(0)};
  for (int64_t i = 0; i < count; i += 2 * kLanes) {
    OPSCOPE_UNROLLED for (int v = 0; v < 2; ++v) {
      const int64_t at = i + v * kLanes;
      const Vector values = at < count ? loadUpTo(in + at, count - at) : splat(0);
      least[v] = hn::Min(values, least[v]);
      most[v] = hn::Max(values, most[v]);
    }
  }
  return {hn::GetLane(hn::MinOfLanes(kFloats, hn::Min(least[0], least[1]))),
          hn::GetLane(hn::MaxOfLanes(kFloats, hn::Max(most[0], most[1])))};
}

void lookUpSingly(const uint8_t* in, uint8_t* out, int64_t count, const uint8_t* table) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; ++i) out[i] = table[in[i]];
}

/// A shuffle looks into 16 entries, and gives 0 for an index whose top bit is set. Each sixteenth of the table is held
/// as its difference from the one before, so the shuffles that an index reaches add up to its entry.
void lookUp(const uint8_t* in, uint8_t* out, int64_t count, const uint8_t* table) {
  int64_t i = 0;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  using Bytes = hn::Vec<decltype(kBytes)>;
  Bytes parts[16];
  for (int64_t part = 0; part < 16; ++part) {
    parts[part] = hn::LoadDup128(kBytes, table + 16 * part);
    if (part % 8 > 0) parts[part] = hn::Xor(parts[part], hn::LoadDup128(kBytes, table + 16 * (part - 1)));
  }
  for (; i + kByteLanes <= count; i += kByteLanes) {
    const Bytes bytes = hn::LoadU(kBytes, in + i);
    Bytes index = hn::And(bytes, hn::Set(kBytes, 0x7F));
    Bytes lower = hn::Zero(kBytes);
    Bytes upper = hn::Zero(kBytes);
    OPSCOPE_UNROLLED for (int part = 0; part < 8; ++part, index = hn::Sub(index, hn::Set(kBytes, 16))) {
      lower = hn::Xor(lower, hn::TableLookupBytesOr0(parts[part], index));
      upper = hn::Xor(upper, hn::TableLookupBytesOr0(parts[8 + part], index));
    }
    hn::StoreU(hn::IfThenElse(hn::TestBit(bytes, hn::Set(kBytes, 0x80)), upper, lower), kBytes, out + i);
  }
#endif
  lookUpSingly(in + i, out + i, count - i, table);
}

void resizeRow(const uint8_t* top, const uint8_t* bottom, float fraction, int64_t width, int64_t channels,
               std::span<const ops::ResizeTap> columns, int32_t* scratch, uint8_t* out) {
  constexpr int kBits = 10;
  const auto blend = [](Ints from, Ints to, float share) HWY_ATTR {
    return hn::Add(hn::ShiftLeft<kBits>(from),
                   hn::Mul(hn::Sub(to, from), splatInt(static_cast<int32_t>(share * (1 << kBits)))));
  };
  constexpr ByteLine kSigned{0x80, 0x80};
  for (int64_t i = 0, count = width * channels; i < count; i += kLanes)
    hn::StoreU(blend(centred(top + i, count - i, kSigned), centred(bottom + i, count - i, kSigned), fraction), kWords,
               scratch + i);
  for (const ops::ResizeTap x : columns) {
    for (int64_t i = 0; i < channels; i += kLanes) {
      const Ints fine =
          blend(loadInts(scratch + x.low * channels + i), loadInts(scratch + x.high * channels + i), x.fraction);
      const Ints half = hn::Add(splatInt(1 << (2 * kBits - 1)), hn::BroadcastSignBit(fine));
      storeBytesUpTo(hn::ShiftRight<2 * kBits>(hn::Add(fine, half)), out + i, channels - i);
    }
    out += channels;
  }
}

constexpr ByteKernels kKernels{copyUnsigned, widenUnsigned,  dequantize, spread, sumColumns,
                               quantize,     quantizeToEven, extremes,   lookUp, resizeRow};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const ByteKernels& byteKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
