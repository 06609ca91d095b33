#include <cmath>
#include <limits>

#include "core/backends/simd/image.hpp"
#include "core/backends/simd/kernels/image.hpp"

namespace opscope::simd {
namespace {

constexpr float kGone = -std::numeric_limits<float>::infinity();

/// The boxes above a score, as columns in the step's scratch memory.
class Candidates {
 public:
  Candidates(std::span<const Tensor> inputs, float above, const ImageKernels& kernels, Workers& workers)
      : kernels_(kernels), stride_(inputs[1].size()) {
    std::byte* memory = workers.scratch(stride_ * (7 * sizeof(float) + sizeof(int32_t)));
    columns_ = reinterpret_cast<float*>(memory);
    scores_ = columns_ + 5 * stride_;
    overlaps_ = scores_ + stride_;
    rows_ = reinterpret_cast<int32_t*>(overlaps_ + stride_);
    const float* scores = inputs[1].data<float>();
    for (int32_t row = 0; row < stride_; ++row) {
      if (scores[row] > above) add(row, inputs[0].data<float>() + row * inputs[0].dim(1), scores[row]);
    }
  }

  /// The best that is left, the earliest of equals. It becomes the box that `overlap` measures against.
  std::optional<int64_t> best() {
    const int64_t index = std::max_element(scores_, scores_ + count_) - scores_;
    if (index == count_ || scores_[index] == kGone) return std::nullopt;
    kernels_.overlaps({columns_, count_, stride_}, index, overlaps_);
    return index;
  }

  int64_t count() const { return count_; }
  int32_t row(int64_t index) const { return rows_[index]; }
  float score(int64_t index) const { return scores_[index]; }
  float overlap(int64_t index) const { return overlaps_[index]; }
  void remove(int64_t index) { scores_[index] = kGone; }

 private:
  void add(int32_t row, const float* box, float score) {
    for (int axis = 0; axis < 2; ++axis) {
      columns_[axis * stride_ + count_] = std::min(box[axis], box[axis + 2]);
      columns_[(axis + 2) * stride_ + count_] = std::max(box[axis], box[axis + 2]);
    }
    columns_[4 * stride_ + count_] = std::abs((box[2] - box[0]) * (box[3] - box[1]));
    scores_[count_] = score;
    rows_[count_++] = row;
  }

  const ImageKernels& kernels_;
  int64_t stride_;
  int64_t count_ = 0;
  float* columns_;
  float* scores_;
  float* overlaps_;
  int32_t* rows_;
};

float numberOf(const Tensor& scalar) { return static_cast<float>(scalar.numberAt(0)); }

void clear(std::span<Tensor> outputs) {
  for (Tensor& output : outputs) std::fill_n(output.bytes(), output.byteSize(), std::byte{0});
}

void suppress(std::span<const Tensor> inputs, std::span<Tensor> outputs, const ImageKernels& kernels,
              Workers& workers) {
  Candidates candidates(inputs, numberOf(inputs[4]), kernels, workers);
  const float threshold = numberOf(inputs[3]);
  clear(outputs);
  for (int32_t& taken = *outputs[2].data<int32_t>(); taken < outputs[1].size(); ++taken) {
    const std::optional<int64_t> best = candidates.best();
    if (!best) return;
    outputs[0].data<int32_t>()[taken] = candidates.row(*best);
    outputs[1].data<float>()[taken] = candidates.score(*best);
    for (int64_t i = 0; i < candidates.count(); ++i) {
      if (i == *best || candidates.overlap(i) >= threshold) candidates.remove(i);
    }
  }
}

/// Assigns outputs that are only as long as the number of boxes taken.
void suppressUnpadded(std::span<const Tensor> inputs, std::span<Tensor> outputs, const ImageKernels& kernels,
                      Workers& workers) {
  const int64_t most = std::clamp<int64_t>(inputs[2].integerAt(0), 0, inputs[1].size());
  std::array padded{Tensor(DType::Int32, {most}), Tensor(DType::Float32, {most}), Tensor(DType::Int32, {})};
  suppress(inputs, padded, kernels, workers);
  const int64_t taken = padded[2].integerAt(0);
  outputs[0] = Tensor::copyOf(DType::Int32, {taken}, std::as_bytes(padded[0].values<int32_t>().first(taken)));
  outputs[1] = Tensor::copyOf(DType::Float32, {taken}, std::as_bytes(padded[1].values<float>().first(taken)));
  outputs[2] = padded[2];
}

void merge(std::span<const Tensor> inputs, std::span<Tensor> outputs, const ImageKernels& kernels, Workers& workers) {
  Candidates candidates(inputs, std::nextafter(numberOf(inputs[4]), kGone), kernels, workers);
  const float threshold = numberOf(inputs[3]);
  const int64_t length = inputs[0].dim(1);
  clear(outputs);
  for (int32_t& taken = *outputs[2].data<int32_t>(); taken < outputs[1].size(); ++taken) {
    const std::optional<int64_t> best = candidates.best();
    if (!best) return;
    outputs[1].data<float>()[taken] = candidates.score(*best);
    float* mean = outputs[0].data<float>() + taken * length;
    float total = 0;
    for (int64_t i = 0; i < candidates.count(); ++i) {
      const float weight = candidates.score(i);
      if (weight == kGone || !(i == *best || candidates.overlap(i) > threshold)) continue;
      const float* row = inputs[0].data<float>() + candidates.row(i) * length;
      for (int64_t k = 0; k < length; ++k) mean[k] += weight * row[k];
      total += weight;
      candidates.remove(i);
    }
    for (int64_t k = 0; k < length; ++k) mean[k] /= total;
  }
}

Offer offerWith(const OpSite& site, std::string name, decltype(suppress)* run, InstructionSet set) {
  return site.offer(std::move(name), [run, set] {
    return [run, kernels = &imageKernels(set)](std::span<const Tensor> inputs, std::span<Tensor> outputs,
                                               Workers& workers) { run(inputs, outputs, *kernels, workers); };
  });
}

}  // namespace

Offer offerSuppression(const OpSite& site, const ops::NonMaxSuppression& suppression, InstructionSet set) {
  const Constant& sigma = site.input(5).constant;
  if (!sigma || sigma.tensor().numberAt(0) > 0) return Offer::refuse("it has no soft suppression");
  return offerWith(site, "suppress", suppression.padded ? suppress : suppressUnpadded, set);
}

Offer offerWeightedSuppression(const OpSite& site, const ops::WeightedNonMaxSuppression& /*suppression*/,
                               InstructionSet set) {
  return offerWith(site, "weighted suppress", merge, set);
}

}  // namespace opscope::simd
