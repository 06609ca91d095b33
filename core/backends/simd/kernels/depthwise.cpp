// A tile is Width neighbouring outputs of one vector of channels. Each input is loaded once and feeds every output
// whose window holds it, so a 5x5 tile of 12 makes 60 multiply-adds from 21 loads. Planes are padded and their pixels
// are one vector apart, so there are no edge cases and every address is a constant offset.
#include "core/backends/simd/kernels/depthwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/depthwise.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

/// Stands for a kernel width, stride and dilation that are known only when running.
constexpr int kAny = 0;

/// Stops GCC from folding the load into each multiply-add that uses it, which would repeat it.
HWY_INLINE Vector loadOnce(const float* from) {
  Vector value = load(from);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(value.raw));
#endif
  return value;
}

/// Adds one line of the window to a tile.
template <int Taps, int Stride, int Width>
HWY_INLINE void addLine(Vector (&sums)[Width], const float* in, const float* weights, const ops::AxisGeometry& x) {
  if constexpr (Taps == kAny) {
    for (int64_t tap = 0; tap < x.kernel; ++tap, in += x.dilation * kLanes) {
      const Vector weight = load(weights + tap * kLanes);
      OPSCOPE_UNROLLED for (int i = 0; i < Width; ++i) {
        sums[i] = hn::MulAdd(load(in + i * x.stride * kLanes), weight, sums[i]);
      }
    }
  } else {
    Vector taps[Taps];
    OPSCOPE_UNROLLED for (int tap = 0; tap < Taps; ++tap) taps[tap] = loadOnce(weights + tap * kLanes);
    OPSCOPE_UNROLLED for (int pixel = 0; pixel < (Width - 1) * Stride + Taps; ++pixel) {
      const Vector input = loadOnce(in + pixel * kLanes);
      OPSCOPE_UNROLLED for (int tap = 0; tap < Taps; ++tap) {
        const int start = pixel - tap;
        if (start >= 0 && start % Stride == 0 && start / Stride < Width) {
          sums[start / Stride] = hn::MulAdd(input, taps[tap], sums[start / Stride]);
        }
      }
    }
  }
}

template <int Width>
HWY_INLINE void storeTile(const Vector (&sums)[Width], float* out, int64_t stride, int64_t channels) {
  if (channels >= kLanes) {
    OPSCOPE_UNROLLED for (int i = 0; i < Width; ++i, out += stride) store(sums[i], out);
  } else {
    OPSCOPE_UNROLLED for (int i = 0; i < Width; ++i, out += stride) storeFirst(sums[i], out, channels);
  }
}

template <int64_t Count>
HWY_INLINE void fetch(const float* from) {
  constexpr int64_t kLineFloats = 16;
  OPSCOPE_UNROLLED for (int64_t i = 0; i < Count; i += kLineFloats) __builtin_prefetch(from + i, 0, 2);
}

template <int Taps, int Stride, int Width>
void filter(const PlaneFilter& shared) {
  const PlaneFilter job = shared;  // copies, which the compiler knows that no store changes
  const ops::AxisGeometry x = job.geometry->x;
  const ops::AxisGeometry y = job.geometry->y;
  size_t fetched = 0;
  for (int64_t row = 0; row < job.rows; ++row) {
    const int64_t top = (job.firstRow + row) * y.stride - y.padBefore;
    int64_t firstLine = 0;
    int64_t endLine = y.kernel;
    while (firstLine < endLine && top + firstLine * y.dilation < 0) ++firstLine;
    while (firstLine < endLine && top + (endLine - 1) * y.dilation >= y.input) --endLine;
    for (int64_t next = 0; next < x.output; next += Width) {
      const int64_t column = HWY_MIN(next, x.output - Width);  // the last tile overlaps the one before it
      const float* in = job.plane + column * x.stride * kLanes;
      if (fetched < job.upcoming.size()) fetch<Width * kLanes>(&job.upcoming[fetched]);
      fetched += Width * kLanes;
      Vector sums[Width];
      OPSCOPE_UNROLLED for (int i = 0; i < Width; ++i) sums[i] = load(job.weights);
      for (int64_t line = firstLine; line < endLine; ++line) {
        addLine<Taps, Stride>(sums, in + job.rowOffsets[top + line * y.dilation],
                              job.weights + (1 + line * x.kernel) * kLanes, x);
      }
      rectify(sums, job.rectifier, 0);
      storeTile(sums, job.out + (row * x.output + column) * job.outStride, job.outStride, job.channels);
    }
  }
}

using Filter = DepthwiseKernels::Filter;

/// The tile that covers a row at the least cost. Outputs where tiles overlap are computed twice, and starting a tile
/// costs about as much as two outputs.
template <int Taps, int Stride, int... Widths>
Filter cheapestTile(int64_t outputs) {
  constexpr std::array kWidths{Widths...};
  constexpr std::array<Filter, kWidths.size()> kFilters{filter<Taps, Stride, Widths>...};
  Filter best = filter<kAny, kAny, 1>;
  int64_t leastCost = INT64_MAX;
  for (size_t i = 0; i < kWidths.size(); ++i) {
    const int64_t cost = (outputs + kWidths[i] - 1) / kWidths[i] * (kWidths[i] + 2);
    if (kWidths[i] > outputs || cost >= leastCost) continue;
    best = kFilters[i];
    leastCost = cost;
  }
  return best;
}

/// Maps are mostly a power of two times 1, 3 or 7 wide. With 16 registers, 8 sums leave room for 5 taps and an input.
template <int Taps, int Stride>
Filter tileFor(int64_t outputs) {
  if constexpr (kLanes == 1) {
    return cheapestTile<Taps, Stride, 4>(outputs);
  } else if constexpr (kRegisters == 32) {
    return cheapestTile<Taps, Stride, 14, 12, 8, 7, 6, 4>(outputs);
  } else {
    return cheapestTile<Taps, Stride, 8, 7, 6, 4>(outputs);
  }
}

Filter filterFor(const ops::AxisGeometry& x) {
  if (x.dilation == 1 && x.kernel == 3 && x.stride == 1) return tileFor<3, 1>(x.output);
  if (x.dilation == 1 && x.kernel == 3 && x.stride == 2) return tileFor<3, 2>(x.output);
  if (x.dilation == 1 && x.kernel == 5 && x.stride == 1) return tileFor<5, 1>(x.output);
  if (x.dilation == 1 && x.kernel == 5 && x.stride == 2) return tileFor<5, 2>(x.output);
  if (x.dilation == 1 && x.kernel == 7 && x.stride == 1) return cheapestTile<7, 1, 7, 4>(x.output);
  return cheapestTile<kAny, kAny, 8, 4>(x.output);
}

void spread(const float* pixels, int64_t stride, int64_t count, int64_t channels, float* row) {
  for (int64_t i = 0; i < count; ++i) store(loadUpTo(pixels + i * stride, channels), row + i * kLanes);
}

void spreadPair(const float* pixels, int64_t stride, int64_t count, float* row, int64_t planeStride) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i, pixels += stride, row += kLanes) {
    store(load(pixels), row);
    store(load(pixels + kLanes), row + planeStride);
  }
}

constexpr DepthwiseKernels kKernels{filterFor, spread, spreadPair};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const DepthwiseKernels& depthwiseKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
