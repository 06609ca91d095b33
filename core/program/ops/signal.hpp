#pragma once

#include "core/program/program.hpp"

// Complex numbers, Fourier transforms, and other ways to read the same numbers.
namespace opscope::ops {

/// (float32 real parts, float32 imaginary parts), with NumPy broadcasting, to complex64.
struct MakeComplex final : Operation {
  std::string_view name() const override { return "MakeComplex"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
};

enum class ComplexPartKind : uint8_t { Real, Imaginary, Magnitude, Angle };

/// (complex64) to float32.
struct ComplexPart final : Operation {
  explicit ComplexPart(ComplexPartKind part) : kind(part) {}
  std::string_view name() const override { return "ComplexPart"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  ComplexPartKind kind;
};

enum class FourierKind : uint8_t {
  Forward,  ///< complex64 to complex64
  Inverse,
  RealForward,  ///< float32 to the first length / 2 + 1 bins of the last axis
  RealInverse,  ///< and back
};

/// (x, and for the real kinds lengths [axes]), over the last `axes` axes. x is cut or padded to the lengths.
struct Fourier final : Operation {
  Fourier(FourierKind transform, size_t axisCount) : kind(transform), axes(axisCount) {}
  std::string_view name() const override { return "Fourier"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  bool isReal() const { return kind == FourierKind::RealForward || kind == FourierKind::RealInverse; }

  FourierKind kind;
  size_t axes;
};

/// (x): the same bytes as another type. A narrower type adds a last axis, and a wider one takes it away.
struct Bitcast final : Operation {
  explicit Bitcast(DType target) : to(target) {}
  std::string_view name() const override { return "Bitcast"; }
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  DType to;
};

/// (float32 x, min, max): x rounded to the levels of a quantised type. The range is one pair, or one for each channel.
struct FakeQuantize final : Operation {
  FakeQuantize(int64_t bitCount, bool skipsLowestLevel) : bits(bitCount), narrowRange(skipsLowestLevel) {}
  std::string_view name() const override { return "FakeQuantize"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;

  int64_t bits;
  bool narrowRange;
};

}  // namespace opscope::ops
