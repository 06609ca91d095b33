#pragma once

#include <cstddef>
#include <span>

#include "core/backends/simd/instruction_set.hpp"

namespace opscope::simd {

/// Sums of products of unsigned inputs and signed weights, for a panel a few vectors wide. Both come in words of 32
/// bits, which hold four bytes or two 16-bit numbers that follow each other along the depth.
struct IntegerProduct {
  const std::byte* left = nullptr;
  std::span<const int32_t> rowOffsets;  ///< in bytes
  std::span<const int32_t> runOffsets;  ///< of the equal runs that make up each row, from the row's start
  int64_t runWords = 0;
  const int32_t* panel = nullptr;  ///< for each word of a row, a word for each column, padded to whole vectors
  int64_t vectors = 0;
  int32_t* sums = nullptr;            ///< rows as wide as the panel
  std::span<const int32_t> upcoming;  ///< fetched into the cache meanwhile
};

struct IntegerGemmKernels {
  using Multiply = void (*)(const IntegerProduct& product);

  int64_t lanes;
  int64_t mostVectors;
  Multiply pairs;  ///< on 16-bit numbers
  Multiply quads;  ///< on bytes; null without VNNI, since the older instruction for bytes saturates
  /// The same for up to two vectors, where a run is three pixels of whole words, and each 8 rows are a pixel apart.
  Multiply slidingQuads;
};

IntegerGemmKernels integerGemmKernels(InstructionSet set);

}  // namespace opscope::simd
