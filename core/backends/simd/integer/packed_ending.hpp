#pragma once

#include "core/backends/simd/integer/integer_ops.hpp"
#include "core/backends/simd/layer.hpp"

namespace opscope::simd {

/// An Ending that owns its arrays.
class PackedEnding {
 public:
  /// `weightSums` is empty where the sums are of inputs that have had their zero point taken away. Only an exact ending
  /// reads `zero`; the others take it from each run.
  PackedEnding(const IntegerLayer& layer, const Epilogue& epilogue, std::vector<int32_t> weightSums, int32_t zero,
               InstructionSet set);
  /// For so many channels, with a bias for each or none.
  PackedEnding(const ops::Rescale& rescale, const std::vector<int64_t>& biases, int64_t channels, InstructionSet set);

  int64_t elementBytes() const { return ending_.kind <= Ending::Kind::Real ? 4 : 1; }
  /// `rows.out` and the residual start at its first channel. It leaves the curve to the caller.
  void operator()(const SumRows& rows) const;

 private:
  void packExactly(const ops::Rescale& rescale, const std::vector<int64_t>& biases, int64_t channels);

  const RequantizeKernels* kernels_;
  Ending ending_;
  std::vector<int32_t> offsets_;
  std::vector<int32_t> mantissas_;
  std::vector<int32_t> exponents_;
  std::vector<float> scales_;
  std::vector<float> biases_;
  std::optional<PackedRectifier> rectifier_;
};

/// The zeros and scales of a layer's inputs, from one of its pictures and a row of that on.
RowLevels rowLevelsOf(std::span<const Tensor> inputs, int64_t batch, int64_t picture, int64_t row);

}  // namespace opscope::simd
