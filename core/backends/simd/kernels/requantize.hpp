#pragma once

#include "core/backends/simd/kernels/gemm.hpp"
#include "core/program/ops/elementwise.hpp"

// From whole numbers of 32 bits to what a quantised op stores.
namespace opscope::simd {

/// Where a byte is stored, it is moved by `zero` and then kept from `low` to `high`.
struct ByteRange {
  int32_t zero = 0;
  int32_t low = 0;
  int32_t high = 0;
};

/// What becomes of a layer's sums. Each array has an entry for each channel, and then a vector of padding.
struct Ending {
  enum class Kind : uint8_t {
    Sums,     ///< int32
    Real,     ///< float32: rectify(sum * scale + bias + residual)
    Rounded,  ///< bytes: sum * scale + bias, with halves to the even neighbour
    Exact,    ///< bytes, by TFLite's fixed-point arithmetic
  };

  Kind kind = Kind::Sums;
  /// With Exact they are added. Otherwise they are the sums of the weights, which the input's zero point multiplies.
  const int32_t* offsets = nullptr;
  const float* scales = nullptr;
  const float* biases = nullptr;
  Rectifier rectifier;
  const int32_t* mantissas = nullptr;
  const int32_t* exponents = nullptr;
  bool isPlain = false;       ///< all exponents are below 0, and halves go up
  bool halvesGoAway = false;  ///< from zero, as in Rounding::Twice
  ByteRange range;
};

/// The input's zero point and scale, for all rows or with a step of 1 for each.
struct RowLevels {
  const float* zeros = nullptr;
  const float* scales = nullptr;
  int64_t step = 0;
};

struct SumRows {
  const void* sums = nullptr;
  bool areFloats = false;  ///< otherwise they are int32, and each row is padded to whole vectors
  int64_t stride = 0;
  int64_t rows = 0;
  int64_t firstChannel = 0;
  int64_t columns = 0;
  RowLevels levels;
  Residual residual;
  void* out = nullptr;
  int64_t outStride = 0;
};

/// How two quantised tensors are combined. An operand is int32, or else bytes that are first brought to a fine scale.
struct LevelRecipe {
  struct Factor {
    int32_t mantissa = 0;
    int32_t exponent = 0;
  };
  struct Operand {
    bool isBytes = true;
    int32_t flip = 0;  ///< makes a byte unsigned
    int32_t zero = 0;  ///< of the unsigned byte
    int32_t multiplier = 1;
    std::optional<Factor> factor;
  };
  /// The unsigned bytes times these, plus the constant, rounded.
  struct Line {
    float first = 0;
    float second = 0;
    float constant = 0;
  };

  ops::BinaryKind kind = ops::BinaryKind::Add;
  Operand first;
  Operand second;
  Factor factor;
  ByteRange range;
  std::optional<Line> line;  ///< in the place of the factors, where there is one
};

/// Rows of an operand. A step of 0 repeats one element along a row; the only other is 1.
struct LevelRows {
  const std::byte* data;
  int64_t rowStride;
  int64_t step;
};

struct RequantizeKernels {
  void (*finish)(const Ending& ending, const SumRows& rows);
  void (*combine)(const LevelRecipe& recipe, LevelRows first, LevelRows second, uint8_t* out, int64_t rows,
                  int64_t columns);
};

const RequantizeKernels& requantizeKernels(InstructionSet set);

}  // namespace opscope::simd
