// The tiles are those of gemm.cpp, with a word of several inputs in the place of each float. Each row of a tile has an
// address of its own, so a tile may span the lines of a small map, and no window is ever copied out.
#include "core/backends/simd/kernels/integer_gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/integer_gemm.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

constexpr int kMostVectors = kRegisters == 32 ? 4 : 2;

/// The 16-bit form needs a register for each product before it is added.
constexpr int tileRows(int vectors) { return vectors == 1 || (kRegisters == 32 && vectors < 4) ? 8 : 6; }

// These are assembly where GCC would otherwise hold the products back, and spill the sums to make room for them.

HWY_INLINE Ints addPairs(Ints sums, Ints inputs, Ints weights) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  Ints products;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
      : "+v"(sums.raw), "=&v"(products.raw)
      : "v"(inputs.raw), "v"(weights.raw));
  return sums;
#elif HWY_TARGET == HWY_SSE4
  return hn::Add(sums, Ints{_mm_madd_epi16(inputs.raw, weights.raw)});
#elif HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64
  const int16x8_t a = vreinterpretq_s16_s32(inputs.raw);
  const int16x8_t b = vreinterpretq_s16_s32(weights.raw);
  return hn::Add(sums, Ints(vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))));
#else
  const auto first = [](Ints word) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(word)); };
  const Ints second = hn::Mul(hn::ShiftRight<16>(inputs), hn::ShiftRight<16>(weights));
  return hn::Add(sums, hn::Add(hn::Mul(first(inputs), first(weights)), second));
#endif
}

#if HWY_TARGET == HWY_AVX3
HWY_INLINE Ints addQuads(Ints sums, Ints inputs, Ints weights) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
  return sums;
}
#endif

using AddProducts = Ints (*)(Ints sums, Ints inputs, Ints weights);

HWY_INLINE Ints splatWord(const std::byte* from) {
  int32_t word = 0;
  std::memcpy(&word, from, sizeof(word));
  return splatInt(word);
}

template <AddProducts Add, int Rows, int Vectors>
HWY_NOINLINE void multiplyTile(const IntegerProduct& product, int64_t row, const char* ahead, int64_t pace) {
  constexpr int64_t kWidth = Vectors * kLanes;
  Ints sums[Rows][Vectors];
  const std::byte* lefts[Rows];
  OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) {
    lefts[r] = product.left + product.rowOffsets[row + r];
    OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(kWords);
  }
  const int32_t* weights = product.panel;
  const int32_t* run = product.runOffsets.data();
  do {
    int64_t at = *run;
    const int64_t end = at + 4 * product.runWords;
    do {
      __builtin_prefetch(ahead, 0, 2);
      Ints line[Vectors];
      OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) line[v] = loadInts(weights + v * kLanes);
      OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) {
        const Ints inputs = splatWord(lefts[r] + at);
        OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) sums[r][v] = Add(sums[r][v], inputs, line[v]);
      }
      ahead += pace;
      weights += kWidth;
      at += 4;
    } while (at != end);
  } while (++run != product.runOffsets.data() + product.runOffsets.size());
  int32_t* const out = product.sums + row * kWidth;
  OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) {
    OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], kWords, out + r * kWidth + v * kLanes);
  }
}

template <AddProducts Add, int Vectors>
void multiplyPanel(const IntegerProduct& product) {
  constexpr int kRows = tileRows(Vectors);
  constexpr int64_t kCacheLine = 64;
  const int64_t rows = std::ssize(product.rowOffsets);
  const int64_t depth = std::ssize(product.runOffsets) * product.runWords;
  const auto bytes = static_cast<int64_t>(product.upcoming.size_bytes());
  const int64_t steps = depth * ((rows + kRows - 1) / kRows);
  const int64_t pace = HWY_MIN(kCacheLine, (bytes + steps - 1) / steps);
  const char* ahead = reinterpret_cast<const char*>(bytes > 0 ? product.upcoming.data() : product.panel);
  for (int64_t row = 0; row < rows; ahead += depth * pace) {
    if (rows - row >= kRows) {
      multiplyTile<Add, kRows, Vectors>(product, row, ahead, pace);
      row += kRows;
    } else if (rows - row >= 4) {
      multiplyTile<Add, 4, Vectors>(product, row, ahead, pace);
      row += 4;
    } else {
      multiplyTile<Add, 1, Vectors>(product, row, ahead, pace);
      row += 1;
    }
  }
}

template <AddProducts Add>
void multiply(const IntegerProduct& product) {
  switch (product.vectors) {
    case 1: return multiplyPanel<Add, 1>(product);
    case 2: return multiplyPanel<Add, 2>(product);
    case 3: return multiplyPanel<Add, HWY_MIN(3, kMostVectors)>(product);
    default: return multiplyPanel<Add, kMostVectors>(product);
  }
}

#if HWY_TARGET == HWY_AVX3
/// A narrow tile waits for its inputs, one load for each product. Here each input serves the three windows that hold
/// it.
template <int Vectors>
HWY_INLINE void slideTile(const IntegerProduct& product, int64_t row) {
  constexpr int kRows = 8;
  constexpr int kTaps = 3;
  constexpr int64_t kWidth = Vectors * kLanes;
  const int64_t pixelWords = product.runWords / kTaps;
  Ints sums[kRows * Vectors];
  OPSCOPE_UNROLLED for (Ints& sum : sums) sum = hn::Zero(kWords);
  const int32_t* weights = product.panel;
  for (const int32_t run : product.runOffsets) {
    const std::byte* left = product.left + product.rowOffsets[row] + run;
    for (int64_t word = 0; word < pixelWords; ++word, left += 4, weights += kWidth) {
      Ints taps[kTaps * Vectors];
      OPSCOPE_UNROLLED for (int i = 0; i < kTaps * Vectors; ++i) taps[i] =
          loadInts(weights + i / Vectors * pixelWords * kWidth + i % Vectors * kLanes);
      OPSCOPE_UNROLLED for (int pixel = 0; pixel < kRows + kTaps - 1; ++pixel) {
        const Ints inputs = splatWord(left + 4 * pixelWords * pixel);
        OPSCOPE_UNROLLED for (int i = 0; i < kTaps * Vectors; ++i) {
          const int at = (pixel - i / Vectors) * Vectors + i % Vectors;
          if (at >= 0 && at < kRows * Vectors) sums[at] = addQuads(sums[at], inputs, taps[i]);
        }
      }
    }
    weights += (kTaps - 1) * pixelWords * kWidth;
  }
  int32_t* const out = product.sums + row * kWidth;
  OPSCOPE_UNROLLED for (int i = 0; i < kRows * Vectors; ++i) hn::StoreU(sums[i], kWords, out + i * kLanes);
}

void slide(const IntegerProduct& product) {
  for (int64_t row = 0; row < std::ssize(product.rowOffsets); row += 8) {
    if (product.vectors == 1) {
      slideTile<1>(product, row);
    } else {
      slideTile<2>(product, row);
    }
  }
}

constexpr IntegerGemmKernels kKernels{kLanes, kMostVectors, multiply<addPairs>, multiply<addQuads>, slide};
#else
constexpr IntegerGemmKernels kKernels{kLanes, kMostVectors, multiply<addPairs>, nullptr, nullptr};
#endif

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

IntegerGemmKernels integerGemmKernels(InstructionSet set) {
  IntegerGemmKernels kernels = *OPSCOPE_SIMD_PICK(set, kKernels);
  if (set != InstructionSet::Avx512Vnni) kernels.quads = nullptr;
  return kernels;
}

}  // namespace opscope::simd
#endif
