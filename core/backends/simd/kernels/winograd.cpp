// A line of a convolution is a product of polynomials, so it can be worked out from their values at a few points: 0, 1,
// -1 and infinity for two outputs, and 2 and -2 as well for four. Both axes are treated so, one after the other.
#include "core/backends/simd/kernels/winograd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/winograd.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

/// a + factor * b
HWY_INLINE Vector plus(Vector a, float factor, Vector b) { return hn::MulAdd(splat(factor), b, a); }

HWY_INLINE void lineToPoints(const Vector (&d)[4], Vector (&points)[4]) {
  points[0] = hn::Sub(d[0], d[2]);
  points[1] = hn::Add(d[1], d[2]);
  points[2] = hn::Sub(d[2], d[1]);
  points[3] = hn::Sub(d[3], d[1]);
}

HWY_INLINE void lineToPoints(const Vector (&d)[6], Vector (&points)[6]) {
  const Vector evenAtOne = plus(d[4], -4, d[2]);
  const Vector oddAtOne = plus(d[3], -4, d[1]);
  const Vector evenAtTwo = hn::Sub(d[4], d[2]);
  const Vector oddAtTwo = hn::Sub(d[3], d[1]);
  points[0] = plus(evenAtTwo, 4, hn::Sub(d[0], d[2]));
  points[1] = hn::Add(evenAtOne, oddAtOne);
  points[2] = hn::Sub(evenAtOne, oddAtOne);
  points[3] = plus(evenAtTwo, 2, oddAtTwo);
  points[4] = plus(evenAtTwo, -2, oddAtTwo);
  points[5] = plus(hn::Sub(d[5], d[3]), -4, oddAtTwo);
}

HWY_INLINE void lineFromPoints(const Vector (&m)[4], Vector (&out)[2]) {
  out[0] = hn::Add(m[0], hn::Add(m[1], m[2]));
  out[1] = hn::Add(m[3], hn::Sub(m[1], m[2]));
}

HWY_INLINE void lineFromPoints(const Vector (&m)[6], Vector (&out)[4]) {
  const Vector evenAtOne = hn::Add(m[1], m[2]);
  const Vector oddAtOne = hn::Sub(m[1], m[2]);
  const Vector evenAtTwo = hn::Add(m[3], m[4]);
  const Vector oddAtTwo = hn::Sub(m[3], m[4]);
  out[0] = hn::Add(m[0], hn::Add(evenAtOne, evenAtTwo));
  out[1] = plus(oddAtOne, 2, oddAtTwo);
  out[2] = plus(evenAtOne, 4, evenAtTwo);
  out[3] = hn::Add(m[5], plus(oddAtOne, 8, oddAtTwo));
}

template <int Side, int Points = Side + 2>
void toPoints(const float* const* pixels, const TilePoints& points) {
  for (int64_t channel = 0; channel < points.channels; channel += kLanes) {
    Vector across[Points][Points];
    Vector line[Points];
    for (int y = 0; y < Points; ++y) {
      OPSCOPE_UNROLLED for (int x = 0; x < Points; ++x) line[x] =
          loadUpTo(pixels[y * Points + x] + channel, points.channels - channel);
      lineToPoints(line, across[y]);
    }
    for (int x = 0; x < Points; ++x) {
      Vector down[Points];
      OPSCOPE_UNROLLED for (int y = 0; y < Points; ++y) line[y] = across[y][x];
      lineToPoints(line, down);
      OPSCOPE_UNROLLED for (int y = 0; y < Points; ++y)
          store(down[y], points.data + (y * Points + x) * points.stride + channel);
    }
  }
}

template <int Side>
HWY_INLINE void storeLine(Vector (&line)[Side], const TileOutput& output, int64_t row, int64_t channel,
                          int64_t channels) {
  const int64_t pixel = row * output.width;
  OPSCOPE_UNROLLED for (int x = 0; x < Side; ++x) {
    line[x] = hn::Add(line[x], load(output.biases + channel));
    if (output.residualChannels <= channel || x >= output.columns) continue;
    const float* residual = output.residual + (pixel + x) * output.residualChannels + channel;
    line[x] = hn::Add(line[x], loadUpTo(residual, output.residualChannels - channel));
  }
  rectify(line, output.rectifier, channel);
  OPSCOPE_UNROLLED for (int x = 0; x < Side; ++x) {
    if (x < output.columns) storeUpTo(line[x], output.out + (pixel + x) * channels + channel, channels - channel);
  }
}

template <int Side, int Points = Side + 2>
void fromPoints(const TilePoints& points, const TileOutput& shared) {
  const TileOutput output = shared;  // a copy, which the compiler knows that no store changes
  for (int64_t channel = 0; channel < points.channels; channel += kLanes) {
    Vector down[Points][Side];
    Vector line[Points];
    for (int x = 0; x < Points; ++x) {
      OPSCOPE_UNROLLED for (int y = 0; y < Points; ++y) line[y] =
          load(points.data + (y * Points + x) * points.stride + channel);
      lineFromPoints(line, down[x]);
    }
    for (int64_t row = 0; row < output.rows; ++row) {
      Vector across[Side];
      OPSCOPE_UNROLLED for (int x = 0; x < Points; ++x) line[x] = down[x][row];
      lineFromPoints(line, across);
      storeLine(across, output, row, channel, points.channels);
    }
  }
}

constexpr std::array<WinogradKernels, 2> kKernels{{{toPoints<2>, fromPoints<2>}, {toPoints<4>, fromPoints<4>}}};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const WinogradKernels& winogradKernels(InstructionSet set, int64_t tileSide) {
  return OPSCOPE_SIMD_PICK(set, kKernels)->at(tileSide == 2 ? 0 : 1);
}

std::vector<std::array<double, 3>> winogradWeightShares(int64_t tileSide) {
  const auto at = [](double point, double divisor) {
    return std::array{1 / divisor, point / divisor, point * point / divisor};
  };
  if (tileSide == 2) return {at(0, 1), at(1, 2), at(-1, 2), {0, 0, 1}};
  return {at(0, 4), at(1, -6), at(-1, -6), at(2, 24), at(-2, 24), {0, 0, 1}};
}

}  // namespace opscope::simd
#endif
