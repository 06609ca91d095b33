// A difference of one level grows from layer to layer, so TFLite's rounding is followed bit for bit. Sums are walked a
// vector of channels at a time, down the rows, which keeps those channels' factors in registers.
#include "core/backends/simd/kernels/requantize.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/requantize.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

/// The odd lanes, in the places of the even ones.
HWY_INLINE Ints oddLanes(Ints x) {
#if HWY_TARGET == HWY_SCALAR
  return x;
#else
  return hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(hn::Repartition<uint64_t, Words>(), x)));
#endif
}

/// ops::FixedPoint, in each lane.
class Factors {
 public:
  HWY_INLINE Factors(Ints mantissas, Ints exponents, bool halvesGoAway)
      : mantissas_(mantissas),
        oddMantissas_(oddLanes(mantissas)),
        left_(hn::Max(exponents, splatInt(0))),
        right_(hn::Sub(left_, exponents)),
        limit_(splatInt(INT32_MAX) >> left_),
        half_(hn::BitCast(kWords, hn::ShiftRight<1>(hn::BitCast(kUnsignedWords, splatInt(1) << right_)))),
        belowZero_(hn::IfThenElseZero(hn::Gt(right_, splatInt(0)), splatInt(halvesGoAway ? -1 : 0))) {}
  HWY_INLINE explicit Factors(const LevelRecipe::Factor& factor)
      : Factors(splatInt(factor.mantissa), splatInt(factor.exponent), true) {}

  HWY_INLINE Ints times(Ints x) const {
    const Ints high = highHalf(hn::Min(hn::Max(x, hn::Neg(limit_)), limit_) << left_);
    return hn::Add(hn::Add(high, half_), hn::And(hn::BroadcastSignBit(high), belowZero_)) >> right_;
  }

 private:
  /// (x * mantissa + 2^30) / 2^31
  HWY_INLINE Ints highHalf(Ints x) const {
#if HWY_TARGET == HWY_SCALAR
    return splatInt(static_cast<int32_t>((int64_t{hn::GetLane(x)} * hn::GetLane(mantissas_) + (1 << 30)) >> 31));
#else
    const hn::Repartition<uint64_t, Words> wide;
    const auto rounding = hn::Set(wide, 1U << 30U);
    const auto even = hn::Add(hn::BitCast(wide, hn::MulEven(x, mantissas_)), rounding);
    const auto odd = hn::Add(hn::BitCast(wide, hn::MulEven(oddLanes(x), oddMantissas_)), rounding);
    return hn::OddEven(hn::BitCast(kWords, hn::Add(odd, odd)), hn::BitCast(kWords, hn::ShiftRight<31>(even)));
#endif
  }

  Ints mantissas_;
  Ints oddMantissas_;
  Ints left_;
  Ints right_;
  Ints limit_;
  Ints half_;
  Ints belowZero_;
};

#if HWY_TARGET != HWY_SCALAR
/// Where halves go up, the offset and both roundings are one addend of 64 bits, and the result is in the high half.
class PlainFactors {
 public:
  HWY_INLINE PlainFactors(Ints offsets, Ints mantissas, Ints exponents)
      : mantissas_(mantissas),
        oddMantissas_(oddLanes(mantissas)),
        right_(hn::Sub(splatInt(-1), exponents)),
        evenAddends_(addendsOf(offsets, mantissas, right_)),
        oddAddends_(addendsOf(oddLanes(offsets), oddMantissas_, oddLanes(right_))) {}

  HWY_INLINE Ints times(Ints x) const {
    const Ints even = hn::BitCast(kWords, hn::Add(hn::MulEven(x, mantissas_), evenAddends_));
    const Ints odd = hn::BitCast(kWords, hn::Add(hn::MulEven(oddLanes(x), oddMantissas_), oddAddends_));
#if HWY_TARGET == HWY_AVX3
    return Ints{_mm512_mask_shuffle_epi32(odd.raw, 0x5555, even.raw, _MM_PERM_DDBB)} >> right_;
#else
    return hn::OddEven(odd, oddLanes(even)) >> right_;
#endif
  }

 private:
  using Longs = hn::Repartition<int64_t, Words>;

  /// offset * mantissa + 2^30 + 2^(31 + right)
  HWY_INLINE static hn::Vec<Longs> addendsOf(Ints offsets, Ints mantissas, Ints right) {
    const hn::Vec<Longs> half = hn::MulEven(splatInt(1) << right, splatInt(INT32_MIN));
    return hn::Add(hn::Sub(hn::MulEven(offsets, mantissas), half), hn::Set(Longs(), 1 << 30));
  }

  Ints mantissas_;
  Ints oddMantissas_;
  Ints right_;
  hn::Vec<Longs> evenAddends_;
  hn::Vec<Longs> oddAddends_;
};
#endif

HWY_INLINE Ints loadSums(const int32_t* from, int64_t /*left*/) { return loadInts(from); }

/// Sums of products of bytes fit into an int32, as they must in TFLite.
HWY_INLINE Ints loadSums(const float* from, int64_t left) {
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_maskz_cvtps_epi32(0xFFFF, loadUpTo(from, left).raw)};
#elif HWY_TARGET == HWY_AVX2
  return Ints{_mm256_cvtps_epi32(loadUpTo(from, left).raw)};
#else
  return hn::NearestInt(loadUpTo(from, left));
#endif
}

template <typename Sum, typename Scale>
HWY_INLINE void storeColumn(const ByteRange& range, const SumRows& job, int64_t column, int64_t left,
                            const Scale& scale) {
  const ByteStorer storer(range);
  const Sum* sums = static_cast<const Sum*>(job.sums) + column;
  uint8_t* out = static_cast<uint8_t*>(job.out) + column;
  int64_t row = 0;
  for (; row + 4 <= job.rows && left >= kLanes; row += 4, out += 4 * job.outStride) {
    Ints levels[4];
    OPSCOPE_UNROLLED for (int i = 0; i < 4; ++i, sums += job.stride) levels[i] = scale(loadSums(sums, kLanes));
    storer.four(levels, out, job.outStride);
  }
  for (; row < job.rows; ++row, sums += job.stride, out += job.outStride)
    storer.one(scale(loadSums(sums, left)), out, left);
}

template <typename Sum>
HWY_INLINE void finishExactly(const Ending& ending, const SumRows& job, int64_t column, int64_t left) {
  const int64_t channel = job.firstChannel + column;
  const Ints offsets = loadInts(ending.offsets + channel);
  const Ints mantissas = loadInts(ending.mantissas + channel);
  const Ints exponents = loadInts(ending.exponents + channel);
#if HWY_TARGET != HWY_SCALAR
  if (ending.isPlain) {
    const PlainFactors plain(offsets, mantissas, exponents);
    return storeColumn<Sum>(ending.range, job, column, left, [&](Ints sums) HWY_ATTR { return plain.times(sums); });
  }
#endif
  const Factors factors(mantissas, exponents, ending.halvesGoAway);
  storeColumn<Sum>(ending.range, job, column, left,
                   [&](Ints sums) HWY_ATTR { return factors.times(hn::Add(sums, offsets)); });
}

template <Ending::Kind Kind, typename Sum>
HWY_INLINE void finishByScales(const Ending& ending, const SumRows& job, int64_t column, int64_t left) {
  const int64_t channel = job.firstChannel + column;
  const Ints weightSums = loadInts(ending.offsets + channel);
  const Vector biases = load(ending.biases + channel);
  const Rectifier rectifier = ending.rectifier;
  const Vector low = splat(static_cast<float>(ending.range.low - ending.range.zero));
  const Vector high = splat(static_cast<float>(ending.range.high - ending.range.zero));
  const Ints zero = splatInt(ending.range.zero);
  Ints offsets = hn::Zero(kWords);
  Vector scales = splat(0);
  for (int64_t row = 0; row < job.rows; ++row) {
    if (row == 0 || job.levels.step != 0) {
      offsets = hn::Mul(weightSums, splatInt(static_cast<int32_t>(job.levels.zeros[row])));
      scales = hn::Mul(load(ending.scales + channel), splat(job.levels.scales[row]));
    }
    const Ints sum = hn::Sub(loadSums(static_cast<const Sum*>(job.sums) + row * job.stride + column, left), offsets);
    const int64_t to = row * job.outStride + column;
    Vector real[1] = {hn::MulAdd(toFloats(sum), scales, biases)};
    if constexpr (Kind == Ending::Kind::Sums) {
      storeUpTo(hn::BitCast(kFloats, sum), static_cast<float*>(job.out) + to, left);
    } else if constexpr (Kind == Ending::Kind::Rounded) {
      storeBytesUpTo(hn::Add(lowBitsOfNearest(within(real[0], low, high)), zero), static_cast<uint8_t*>(job.out) + to,
                     left);
    } else {
      if (job.residual.columns > column) {
        const float* residual = job.residual.data + row * job.residual.stride + column;
        real[0] = hn::Add(real[0], loadUpTo(residual, job.residual.columns - column));
      }
      rectify(real, rectifier, channel);
      storeUpTo(real[0], static_cast<float*>(job.out) + to, left);
    }
  }
}

template <typename Sum>
HWY_INLINE void finishColumn(const Ending& ending, const SumRows& job, int64_t column, int64_t left) {
  using enum Ending::Kind;
  switch (ending.kind) {
    case Sums: return finishByScales<Sums, Sum>(ending, job, column, left);
    case Real: return finishByScales<Real, Sum>(ending, job, column, left);
    case Rounded: return finishByScales<Rounded, Sum>(ending, job, column, left);
    case Exact: return finishExactly<Sum>(ending, job, column, left);
  }
}

template <typename Sum>
void finishColumns(const Ending& ending, const SumRows& shared) {
  const SumRows job = shared;  // a copy, which the compiler knows that no store of a byte changes
  int64_t column = 0;
  for (; column + kLanes <= job.columns; column += kLanes) finishColumn<Sum>(ending, job, column, kLanes);
  if (column < job.columns) finishColumn<Sum>(ending, job, column, job.columns - column);
}

void finish(const Ending& ending, const SumRows& job) {
  return job.areFloats ? finishColumns<float>(ending, job) : finishColumns<int32_t>(ending, job);
}

HWY_INLINE Ints unsignedBytes(const LevelRows& rows, int64_t row, int64_t column, int64_t left, Ints flip) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(rows.data) + row * rows.rowStride;
  return hn::Xor(rows.step == 0 ? splatInt(*bytes) : loadBytesUpTo(bytes + column, left), flip);
}

class Operand {
 public:
  HWY_INLINE Operand(const LevelRecipe::Operand& recipe, const LevelRows& rows)
      : recipe_(recipe), rows_(rows), factors_(recipe.factor.value_or(LevelRecipe::Factor{})) {}

  HWY_INLINE Ints at(int64_t row, int64_t column, int64_t left) const {
    if (!recipe_.isBytes) {
      const auto* words = reinterpret_cast<const int32_t*>(rows_.data) + row * rows_.rowStride;
      return rows_.step == 0 ? splatInt(*words) : loadIntsUpTo(words + column, left);
    }
    Ints value = hn::Sub(unsignedBytes(rows_, row, column, left, splatInt(recipe_.flip)), splatInt(recipe_.zero));
    if (recipe_.multiplier != 1) value = hn::Mul(value, splatInt(recipe_.multiplier));
    return recipe_.factor ? factors_.times(value) : value;
  }

 private:
  LevelRecipe::Operand recipe_;
  LevelRows rows_;
  Factors factors_;
};

HWY_INLINE Ints combined(ops::BinaryKind kind, Ints a, Ints b) {
  if (kind == ops::BinaryKind::Mul) return hn::Mul(a, b);
  if (kind == ops::BinaryKind::Add) return hn::Add(a, b);
  return kind == ops::BinaryKind::Sub ? hn::Sub(a, b) : hn::Mul(hn::Sub(a, b), hn::Sub(a, b));
}

void combineByLine(const LevelRecipe& recipe, LevelRows first, LevelRows second, uint8_t* out, int64_t rows,
                   int64_t columns) {
  const LevelRecipe::Line line = recipe.line.value_or(LevelRecipe::Line{});
  const Ints firstFlip = splatInt(recipe.first.flip);
  const Ints secondFlip = splatInt(recipe.second.flip);
  const Vector low = splat(static_cast<float>(recipe.range.low - recipe.range.zero));
  const Vector high = splat(static_cast<float>(recipe.range.high - recipe.range.zero));
  const Ints zero = splatInt(recipe.range.zero);
  for (int64_t row = 0; row < rows; ++row, out += columns) {
    for (int64_t i = 0; i < columns; i += kLanes) {
      const Vector a = toFloats(unsignedBytes(first, row, i, columns - i, firstFlip));
      const Vector b = toFloats(unsignedBytes(second, row, i, columns - i, secondFlip));
      const Vector real = hn::MulAdd(a, splat(line.first), hn::MulAdd(b, splat(line.second), splat(line.constant)));
      storeBytesUpTo(hn::Add(lowBitsOfNearest(within(real, low, high)), zero), out + i, columns - i);
    }
  }
}

void combine(const LevelRecipe& recipe, LevelRows first, LevelRows second, uint8_t* out, int64_t rows,
             int64_t columns) {
  if (recipe.line) return combineByLine(recipe, first, second, out, rows, columns);
  const Operand a(recipe.first, first);
  const Operand b(recipe.second, second);
  const Factors factors(recipe.factor);
  const ByteStorer storer(recipe.range);
  const ops::BinaryKind kind = recipe.kind;
  for (int64_t row = 0; row < rows; ++row, out += columns) {
    for (int64_t i = 0; i < columns; i += kLanes) {
      const int64_t left = columns - i;
      storer.one(factors.times(combined(kind, a.at(row, i, left), b.at(row, i, left))), out + i, left);
    }
  }
}

constexpr RequantizeKernels kKernels{finish, combine};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const RequantizeKernels& requantizeKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
