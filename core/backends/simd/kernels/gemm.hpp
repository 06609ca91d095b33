#pragma once

#include <span>

#include "core/backends/simd/instruction_set.hpp"
#include "core/backends/simd/kernels/rectifier.hpp"

namespace opscope::simd {

/// The left operand, read where it lies. A row may be several equal runs, as the lines of a convolution's window are.
struct LeftRows {
  const float* data = nullptr;
  int64_t count = 0;
  int64_t stride = 0;
  int64_t runs = 1;
  int64_t runStride = 0;
};

/// Where the product goes: plain rows, or with `offsets` one plane for each vector of columns.
struct Destination {
  float* data = nullptr;
  int64_t stride = 0;                ///< from row to row, or from plane to plane
  const int64_t* offsets = nullptr;  ///< of each row in a plane
};

/// Added to the first `columns` columns of the product. It may be the destination itself.
struct Residual {
  const float* data = nullptr;
  int64_t stride = 0;
  int64_t columns = 0;
};

/// Memory that is needed next, to be fetched into the cache meanwhile.
using Upcoming = std::span<const float>;

/// rectify(left * panel + bias + residual), for a panel a few vectors wide.
struct PanelProduct {
  LeftRows left;
  int64_t runLength = 0;
  const float* panel = nullptr;  ///< a row of biases, then the rows of weights, each padded to whole vectors
  int64_t columns = 0;
  Destination out;
  Residual residual;
  Rectifier rectifier;
  Upcoming upcoming;
};

struct GemmKernels {
  int64_t lanes;
  int64_t bestVectors;  ///< the width of panel that runs fastest
  int64_t mostVectors;
  void (*multiply)(const PanelProduct& product);
  // One row times weights that are read where they lie, as rows that are `stride` apart.
  void (*addRows)(const float* factors, const float* weights, int64_t stride, int64_t depth, float* sums,
                  int64_t columns);
  void (*addDots)(const float* row, const float* weights, int64_t depth, float* sums, int64_t columns);
};

const GemmKernels& gemmKernels(InstructionSet set);

}  // namespace opscope::simd
