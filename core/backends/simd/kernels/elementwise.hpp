#pragma once

#include "core/backends/simd/instruction_set.hpp"
#include "core/program/ops/elementwise.hpp"

namespace opscope::simd {

/// A function of one element with up to two parameters, applied to a run of elements. It may work in place.
struct Curve {
  using Function = void (*)(const float* in, float* out, int64_t count, float first, float second);

  Function function = nullptr;
  float first = 0;
  float second = 0;

  explicit operator bool() const { return function != nullptr; }
  void operator()(const float* in, float* out, int64_t count) const { function(in, out, count, first, second); }
};

/// One operand of a binary kernel, as rows. A step of 0 repeats one element along a row; the only other is 1.
struct BinaryOperand {
  const float* data;
  int64_t rowStride;
  int64_t step;
};

using BinaryRows = void (*)(BinaryOperand a, BinaryOperand b, float* out, int64_t rows, int64_t columns);

struct NormRow {
  bool centres;
  float epsilon;
  const float* gains;
  const float* offsets;
};

struct ElementwiseKernels {
  /// Null where there is no such kernel. `first` is LeakyRelu's slope.
  Curve::Function (*unary)(ops::UnaryKind kind);
  Curve::Function clamp;
  Curve::Function swish;
  Curve::Function hardSigmoid;  ///< first * x + second, from 0 to 1
  /// Null where there is no such kernel.
  BinaryRows (*binary)(ops::BinaryKind kind);
  /// Of each row times a factor above zero. It may work in place.
  void (*softmax)(const float* in, float* out, int64_t rows, int64_t count, float factor, bool logarithm);
  void (*normalize)(const float* in, float* out, int64_t count, const NormRow& norm);
};

const ElementwiseKernels& elementwiseKernels(InstructionSet set);

}  // namespace opscope::simd
