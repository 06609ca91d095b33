#pragma once

#include <span>

#include "core/backends/simd/kernels/requantize.hpp"
#include "core/program/ops/resize.hpp"

// Kernels that read or make quantised bytes. `flip` is 0x80 for int8 and 0 for uint8, so that a byte xor the flip is
// unsigned and keeps its order.
namespace opscope::simd {

/// (unsigned byte - zero) * scale
struct ByteLine {
  int32_t flip = 0;
  int32_t zero = 0;
  float scale = 1;
};

struct Extremes {
  float least = 0;
  float most = 0;
};

struct ByteKernels {
  void (*copyUnsigned)(const uint8_t* in, uint8_t* out, int64_t count, int32_t flip);
  void (*widenUnsigned)(const uint8_t* in, int16_t* out, int64_t count, int32_t flip);
  void (*dequantize)(const uint8_t* in, float* out, int64_t count, ByteLine line);
  /// Up to a vector of channels of each pixel, less the zero, into a row of a depthwise convolution's plane.
  void (*spread)(const uint8_t* pixels, int64_t stride, int64_t count, int64_t channels, ByteLine line, float* row);
  /// The sums of the columns of a matrix, as real numbers.
  void (*sumColumns)(const uint8_t* in, int64_t rows, int64_t columns, ByteLine line, float* out);

  /// x * factor, with halves away from zero.
  void (*quantize)(const float* in, uint8_t* out, int64_t count, float factor, ByteRange range);
  /// x / divisor, with halves to the even neighbour.
  void (*quantizeToEven)(const float* in, uint8_t* out, int64_t count, float divisor, ByteRange range);
  /// Of the elements and 0.
  Extremes (*extremes)(const float* in, int64_t count);

  /// The table has 256 entries, by the byte's bits.
  void (*lookUp)(const uint8_t* in, uint8_t* out, int64_t count, const uint8_t* table);
  /// One row of a bilinear resize of int8 in fixed point. `scratch` holds an input row, and a vector more.
  void (*resizeRow)(const uint8_t* top, const uint8_t* bottom, float fraction, int64_t width, int64_t channels,
                    std::span<const ops::ResizeTap> columns, int32_t* scratch, uint8_t* out);
};

const ByteKernels& byteKernels(InstructionSet set);

}  // namespace opscope::simd
