#pragma once

#include "core/backends/simd/kernels/bytes.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/quantized.hpp"

// Lowering spells quantised work out in floats. This backend's passes gather it into these ops on whole numbers.
namespace opscope::simd {

inline bool isByte(DType dtype) { return dtype == DType::Int8 || dtype == DType::UInt8; }
/// A byte xor this is unsigned, and keeps its order.
inline int32_t flipOf(DType dtype) { return dtype == DType::Int8 ? 0x80 : 0; }
inline const uint8_t* bytesOf(const Tensor& tensor) { return reinterpret_cast<const uint8_t*>(tensor.bytes()); }
inline uint8_t* bytesOf(Tensor& tensor) { return reinterpret_cast<uint8_t*>(tensor.bytes()); }

/// Nothing unless they are bytes, and their zero point is one of them.
std::optional<ByteRange> byteRangeOf(const ops::Levels& levels);
/// Nothing unless it takes bytes, with one scale and a zero point that is one of them.
std::optional<ByteLine> byteLineOf(const Quantization& quantization, DType stored);

/// The passes give these ops their outputs' facts, so nothing asks for their shapes.
struct IntegerOp : Operation {
  Shapes outputShapes(std::span<const Fact> /*inputs*/) const final { return std::nullopt; }
};

/// Weights as whole numbers from -255 to 255, times a step for each output channel.
struct WholeWeights {
  /// Of a matrix [depth, channels]. Nothing where some channel's weights are no such multiples.
  static std::optional<WholeWeights> of(const Tensor& real, int64_t channels, bool isTransposed);

  int64_t channels() const { return std::ssize(steps); }
  int16_t at(int64_t depthIndex, int64_t channel) const { return levels[channel * depth + depthIndex]; }

  int64_t depth = 0;
  std::vector<int16_t> levels;
  std::vector<float> steps;
  bool fitInBytes = true;
};

/// (bytes, zeros, scales): a convolution or a matrix product of (unsigned byte - zero) * scale. The two are float32,
/// and hold one entry, one for each picture, or one for each row of a matrix.
struct IntegerLayer final : IntegerOp {
  std::string_view name() const override { return words; }
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;

  std::string words;             ///< "conv 3×3"
  ops::WindowGeometry geometry;  ///< a matrix is a picture one pixel wide
  int64_t groups = 1;
  bool isDepthwise = false;
  WholeWeights weights;

  Ending::Kind ending = Ending::Kind::Real;
  std::vector<float> scales;  ///< for each channel, with the weights' steps in them
  std::vector<float> biases;
  std::optional<ops::Rescale> rescale;  ///< for an exact ending
  std::vector<int64_t> wholeBiases;
  ByteRange range;
};

/// (a, b), with NumPy broadcasting, to bytes.
struct IntegerBinary final : IntegerOp {
  explicit IntegerBinary(const LevelRecipe& how) : recipe(how) {}
  std::string_view name() const override { return ops::Binary(recipe.kind).name(); }

  LevelRecipe recipe;
};

/// (floats) to bytes, as ONNX rounds: x / divisor, with halves to the even neighbour.
struct QuantizeToEven final : IntegerOp {
  QuantizeToEven(float step, const ByteRange& levels) : divisor(step), range(levels) {}
  std::string_view name() const override { return "Quantize"; }

  float divisor;
  ByteRange range;
};

/// (floats) to the bytes, zeros and scales of an IntegerLayer, with the levels of ops::RoundToRange.
struct QuantizeToRange final : IntegerOp {
  explicit QuantizeToRange(ops::DynamicRange spread) : range(spread) {}
  std::string_view name() const override { return "Quantize"; }

  ops::DynamicRange range;
};

}  // namespace opscope::simd
