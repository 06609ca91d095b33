#pragma once

#include "core/backends/simd/kernels/bytes.hpp"
#include "core/program/ops/range_levels.hpp"

namespace opscope::simd {

/// The unsigned levels that span a run of floats.
struct RunLevels {
  ByteLine line;
  float inverse = 1;

  static RunLevels of(const ByteKernels& kernels, ops::DynamicRange range, const float* in, int64_t count) {
    const Extremes extremes = kernels.extremes(in, count);
    const ops::RangeLevels levels = ops::rangeLevelsOf(extremes.least, extremes.most, range);
    const bool isLevel = levels.zero >= INT8_MIN && levels.zero <= INT8_MAX;  // not where the input holds an infinity
    return {{0, isLevel ? static_cast<int32_t>(levels.zero) - INT8_MIN : 0, levels.scale}, levels.inverse};
  }

  void quantize(const ByteKernels& kernels, const float* in, uint8_t* out, int64_t count) const {
    kernels.quantize(in, out, count, inverse, {line.zero, 0, UINT8_MAX});
  }
};

/// ops::roundToRange, by way of `bytes`.
inline void roundRun(const ByteKernels& kernels, ops::DynamicRange range, const float* in, uint8_t* bytes, float* out,
                     int64_t count) {
  const RunLevels levels = RunLevels::of(kernels, range, in, count);
  levels.quantize(kernels, in, bytes, count);
  kernels.dequantize(bytes, out, count, levels.line);
}

}  // namespace opscope::simd
