// A tile of Rows by Vectors sums stays in registers for the whole depth. Each step loads Vectors weights and
// broadcasts Rows inputs for Rows * Vectors multiply-adds, so the largest tile that fits keeps the arithmetic units
// busy rather than the load ports: 6 by 4 with 32 registers, and 6 by 2 or 4 by 3 with 16.
#include "core/backends/simd/kernels/gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/gemm.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

constexpr int kBestVectors = kRegisters == 32 ? 4 : 2;
constexpr int kMostVectors = kRegisters == 32 ? 4 : 3;

/// Three quarters of the registers hold sums. More than 8 rows would run out of registers for their addresses.
constexpr int tileRows(int vectors) { return HWY_MIN(8, kRegisters * 3 / 4 / vectors); }

/// Walks over the upcoming memory at an even pace, one request for each step of a tile. Weights and large maps come
/// from the last cache level, which would otherwise stall whatever reads them first.
struct Lookahead {
  const char* next;
  int64_t step;

  HWY_INLINE void advance() {
    __builtin_prefetch(next, 0, 2);
    next += step;
  }
};

template <int Rows>
HWY_INLINE void addResidual(Vector (&sums)[Rows], const Residual& residual, int64_t row, int64_t column) {
  const int64_t left = residual.columns - column;
  if (left <= 0) return;
  const float* from = residual.data + row * residual.stride + column;
  if (left >= kLanes) {
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) sums[r] = hn::Add(sums[r], load(from + r * residual.stride));
  } else {
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) {
      sums[r] = hn::Add(sums[r], loadFirst(from + r * residual.stride, left));
    }
  }
}

/// Finishes and stores one vector of columns of a tile.
template <int Rows>
HWY_INLINE void finish(Vector (&sums)[Rows], const PanelProduct& product, int64_t row, int vector, bool mayBeShort) {
  const int64_t column = vector * kLanes;
  addResidual(sums, product.residual, row, column);
  rectify(sums, product.rectifier, column);
  const Destination out = product.out;
  if (out.offsets != nullptr) {
    float* plane = out.data + vector * out.stride;
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) store(sums[r], plane + out.offsets[row + r]);
    return;
  }
  float* to = out.data + row * out.stride + column;
  const int64_t left = product.columns - column;
  if (mayBeShort && left < kLanes) {
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) storeFirst(sums[r], to + r * out.stride, left);
  } else {
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) store(sums[r], to + r * out.stride);
  }
}

template <int Rows, int Vectors>
HWY_INLINE void accumulate(Vector (&sums)[Vectors][Rows], const float* left, int64_t stride, const float* weights) {
  Vector row[Vectors];
  OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) row[v] = load(weights + v * kLanes);
  OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) {
    const Vector input = splat(left[r * stride]);
    OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) sums[v][r] = hn::MulAdd(input, row[v], sums[v][r]);
  }
}

template <int Rows, int Vectors>
HWY_NOINLINE void multiplyTile(const PanelProduct& product, int64_t row, Lookahead ahead) {
  constexpr int64_t kWidth = Vectors * kLanes;
  Vector sums[Vectors][Rows];
  OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) {
    OPSCOPE_UNROLLED for (int r = 0; r < Rows; ++r) sums[v][r] = load(product.panel + v * kLanes);
  }
  const int64_t stride = product.left.stride;
  const float* weights = product.panel + kWidth;
  int64_t run = 0;
  do {
    const float* left = product.left.data + row * stride + run * product.left.runStride;
    const float* const end = left + product.runLength;
    do {
      ahead.advance();
      accumulate(sums, left, stride, weights);
      weights += kWidth;
    } while (++left != end);
  } while (++run < product.left.runs);
  OPSCOPE_UNROLLED for (int v = 0; v < Vectors; ++v) finish(sums[v], product, row, v, v == Vectors - 1);
}

template <int Vectors>
void multiplyPanel(const PanelProduct& product) {
  constexpr int kRows = tileRows(Vectors);
  constexpr int64_t kCacheLine = 64;
  const int64_t rows = product.left.count;
  const int64_t depth = product.left.runs * product.runLength;
  Lookahead ahead{reinterpret_cast<const char*>(product.panel), 0};
  if (!product.upcoming.empty()) {
    const int64_t steps = depth * ((rows + kRows - 1) / kRows);
    const auto bytes = static_cast<int64_t>(product.upcoming.size_bytes());
    ahead = {reinterpret_cast<const char*>(product.upcoming.data()), HWY_MIN(kCacheLine, (bytes + steps - 1) / steps)};
  }
  for (int64_t row = 0; row < rows; ahead.next += depth * ahead.step) {
    const int64_t left = rows - row;
    // A tile of one or two rows waits on its own sums, so it is better to end with tiles of four and three.
    if (left >= kRows && !(kRows == 6 && left <= 8 && left > 6)) {
      multiplyTile<kRows, Vectors>(product, row, ahead);
      row += kRows;
    } else if (left >= 4) {
      multiplyTile<4, Vectors>(product, row, ahead);
      row += 4;
    } else if (left == 3) {
      multiplyTile<3, Vectors>(product, row, ahead);
      row += 3;
    } else if (left == 2) {
      multiplyTile<2, Vectors>(product, row, ahead);
      row += 2;
    } else {
      multiplyTile<1, Vectors>(product, row, ahead);
      row += 1;
    }
  }
}

void multiply(const PanelProduct& product) {
  switch ((product.columns + kLanes - 1) / kLanes) {
    case 1: return multiplyPanel<1>(product);
    case 2: return multiplyPanel<2>(product);
    case 3: return multiplyPanel<3>(product);
    default: return multiplyPanel<kMostVectors>(product);
  }
}

void addRows(const float* factors, const float* weights, int64_t stride, int64_t depth, float* sums, int64_t columns) {
  for (int64_t k = 0; k < depth; ++k, weights += stride) {
    const Vector factor = splat(factors[k]);
    for (int64_t i = 0; i < columns; i += kLanes)
      storeUpTo(hn::MulAdd(factor, loadUpTo(weights + i, columns - i), loadUpTo(sums + i, columns - i)), sums + i,
                columns - i);
  }
}

void addDots(const float* row, const float* weights, int64_t depth, float* sums, int64_t columns) {
  for (int64_t column = 0; column < columns; ++column, weights += depth) {
    Vector sum = splat(0);
    for (int64_t k = 0; k < depth; k += kLanes)
      sum = hn::MulAdd(loadUpTo(row + k, depth - k), loadUpTo(weights + k, depth - k), sum);
    sums[column] += hn::GetLane(hn::SumOfLanes(kFloats, sum));
  }
}

constexpr GemmKernels kKernels{kLanes, kBestVectors, kMostVectors, multiply, addRows, addDots};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const GemmKernels& gemmKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
