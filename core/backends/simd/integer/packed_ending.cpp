#include "core/backends/simd/integer/packed_ending.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kPadding = 16;  // the widest vector

}  // namespace

PackedEnding::PackedEnding(const IntegerLayer& layer, const Epilogue& epilogue, std::vector<int32_t> weightSums,
                           int32_t zero, InstructionSet set)
    : kernels_(&requantizeKernels(set)), ending_{.kind = layer.ending, .range = layer.range} {
  const int64_t channels = layer.weights.channels();
  weightSums.resize(channels + kPadding);
  if (layer.rescale) {
    std::vector<int64_t> biases = layer.wholeBiases;
    biases.resize(channels);
    for (int64_t i = 0; i < channels; ++i) biases[i] -= int64_t{zero} * weightSums[i];
    packExactly(*layer.rescale, biases, channels);
    return;
  }
  offsets_ = std::move(weightSums);
  scales_ = layer.scales;
  biases_ = epilogue.bias({0, channels});
  std::ranges::transform(biases_, layer.biases, biases_.begin(), std::plus());
  scales_.resize(channels + kPadding);
  biases_.resize(channels + kPadding);
  rectifier_.emplace(epilogue, Range{0, channels}, channels + kPadding);
}

PackedEnding::PackedEnding(const ops::Rescale& rescale, const std::vector<int64_t>& biases, int64_t channels,
                           InstructionSet set)
    : kernels_(&requantizeKernels(set)) {
  packExactly(rescale, biases, channels);
}

void PackedEnding::packExactly(const ops::Rescale& rescale, const std::vector<int64_t>& biases, int64_t channels) {
  ending_.kind = Ending::Kind::Exact;
  ending_.range = byteRangeOf(rescale.levels).value();
  ending_.halvesGoAway = rescale.rounding == ops::Rounding::Twice;
  ending_.isPlain = !ending_.halvesGoAway;
  for (int64_t i = 0; i < channels; ++i) {
    const ops::FixedPoint& factor = rescale.factors[rescale.factors.size() == 1 ? 0 : i];
    offsets_.push_back(biases.empty() ? 0 : static_cast<int32_t>(biases[i]));
    mantissas_.push_back(static_cast<int32_t>(factor.mantissa));
    exponents_.push_back(factor.mantissa == 0 ? -1 : factor.exponent);
    ending_.isPlain = ending_.isPlain && exponents_.back() < 0;
  }
  for (std::vector<int32_t>* array : {&offsets_, &mantissas_, &exponents_}) array->resize(channels + kPadding, -1);
}

void PackedEnding::operator()(const SumRows& rows) const {
  Ending ending = ending_;
  ending.offsets = offsets_.data();
  ending.scales = scales_.data();
  ending.biases = biases_.data();
  ending.mantissas = mantissas_.data();
  ending.exponents = exponents_.data();
  if (rectifier_) ending.rectifier = rectifier_->from(0);
  kernels_->finish(ending, rows);
}

RowLevels rowLevelsOf(std::span<const Tensor> inputs, int64_t batch, int64_t picture, int64_t row) {
  const int64_t count = inputs[1].size();
  const int64_t step = count > batch ? 1 : 0;
  const int64_t first = count == 1 ? 0 : picture + row * step;
  return {inputs[1].data<float>() + first, inputs[2].data<float>() + first, step};
}

}  // namespace opscope::simd
