// The offers of layers and of binary ops on whole numbers.
#include <cmath>
#include <numeric>

#include "core/backends/simd/chain.hpp"
#include "core/backends/simd/integer/handlers.hpp"
#include "core/backends/simd/integer/layers.hpp"
#include "core/backends/simd/strided_walk.hpp"

namespace opscope::simd {
namespace {

double realOf(const LevelRecipe::Factor& factor) { return std::ldexp(factor.mantissa, factor.exponent - 31); }

double slopeOf(const LevelRecipe::Operand& operand) {
  return operand.multiplier * (operand.factor ? realOf(*operand.factor) : 1);
}

/// For every pair of bytes.
std::vector<uint8_t> allResults(const LevelRecipe& recipe, const RequantizeKernels& kernels) {
  constexpr int64_t kLevels = 256;
  std::array<uint8_t, kLevels> levels{};
  std::iota(levels.begin(), levels.end(), 0);
  const auto* data = reinterpret_cast<const std::byte*>(levels.data());
  std::vector<uint8_t> results(kLevels * kLevels);
  kernels.combine(recipe, {data, 1, 0}, {data, 0, 1}, results.data(), kLevels, kLevels);
  return results;
}

/// TFLite's sum rounds three times, at a third of the speed of one line in floats. The line serves only where it gives
/// the same byte for every pair of inputs, which a nudge of its constant mostly brings about.
LevelRecipe quickened(const LevelRecipe& exact, const RequantizeKernels& kernels) {
  const bool isSum = exact.kind == ops::BinaryKind::Add || exact.kind == ops::BinaryKind::Sub;
  if (exact.line || !isSum || !exact.first.isBytes || !exact.second.isBytes) return exact;
  const auto first = static_cast<float>(slopeOf(exact.first) * realOf(exact.factor));
  const auto second =
      static_cast<float>(slopeOf(exact.second) * realOf(exact.factor) * (exact.kind == ops::BinaryKind::Sub ? -1 : 1));
  const double constant = -(double{first} * exact.first.zero + double{second} * exact.second.zero);
  const std::vector<uint8_t> wanted = allResults(exact, kernels);
  LevelRecipe quick = exact;
  for (const double nudge : {0, 1, -1, 2, -2, 4, -4, 8, -8}) {
    quick.line = {first, second, static_cast<float>(constant + nudge * 0x1p-17)};
    if (allResults(quick, kernels) == wanted) return quick;
  }
  return exact;
}

}  // namespace

Offer offerIntegerLayer(const OpSite& site, const IntegerLayer& layer, InstructionSet set) {
  Chain chain(site, "int8 " + layer.words, set, 3);
  Epilogue epilogue;
  if (layer.ending == Ending::Kind::Real) {
    chain.takeBiases(epilogue);
    if (!layer.isDepthwise) chain.takeResidual(epilogue);
    chain.takeActivation(epilogue);
  }
  return chain.offer([&layer, epilogue, zeros = site.input(1).constant, set] {
    if (layer.isDepthwise) return makeIntegerDepthwise(layer, epilogue, set);
    return makeIntegerConvolution(layer, epilogue, zeros ? static_cast<int32_t>(zeros.tensor().numberAt(0)) : 0, set);
  });
}

Offer offerIntegerBinary(const OpSite& site, const IntegerBinary& binary, InstructionSet set) {
  const StridedWalk walk = StridedWalk::broadcasting(*site.input(0).shape, *site.input(1).shape, *site.output().shape);
  return site.offer(
      fmt::format("int8 {}", binary.name()), [&binary, walk, &kernels = requantizeKernels(set)]() -> Kernel {
        return [recipe = quickened(binary.recipe, kernels), walk, &kernels](
                   std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
          walk.run(workers, [&](StridedWalk::Offsets offsets, int64_t index, int64_t rows, int64_t columns) {
            const auto operand = [&](size_t i) {
              return LevelRows{inputs[i].bytes() + offsets[i] * elementSize(inputs[i].dtype()), walk.rows().strides[i],
                               walk.columns().strides[i]};
            };
            kernels.combine(recipe, operand(0), operand(1), bytesOf(outputs[0]) + index, rows, columns);
          });
        };
      });
}

}  // namespace opscope::simd
