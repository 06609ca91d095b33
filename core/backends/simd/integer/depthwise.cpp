// A depthwise window is small, so float32 holds its sums exactly, and a fused multiply-add does as much for one channel
// as any integer instruction. So bytes are widened into a ring of rows, and the float filters do the rest.
#include "core/backends/simd/kernels/depthwise.hpp"

#include "core/backends/simd/integer/layers.hpp"
#include "core/backends/simd/packed_matrix.hpp"
#include "core/backends/simd/patches.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kGroupPixels = 112;    ///< with its ring, a group of rows stays in the first cache level
constexpr int64_t kBandBytes = 1 << 18;  ///< each vector of channels reads the band again, from the second

class IntegerDepthwise {
 public:
  IntegerDepthwise(const IntegerLayer& layer, const Epilogue& epilogue, InstructionSet set)
      : geometry_(layer.geometry),
        lanes_(gemmKernels(set).lanes),
        taps_(layer.weights.depth),
        bytes_(&byteKernels(set)),
        filter_(depthwiseKernels(set).filterFor(geometry_.x)),
        curve_(epilogue.curve),
        ending_(layer, epilogue, {}, 0, set),
        filters_(alignedFloats(roundUp(geometry_.outChannels, lanes_) * (taps_ + 1))),
        groupRows_(std::min(geometry_.y.output, divideUp(kGroupPixels, geometry_.x.output))),
        rowFloats_(paddedLength(geometry_.x) * lanes_),
        ringRows_(std::min(geometry_.y.input, extentOf(geometry_.y, groupRows_))) {
    for (int64_t i = 0; i < geometry_.outChannels; ++i) {
      float* lane = filters_.data<float>() + i / lanes_ * lanes_ * (taps_ + 1) + i % lanes_;
      for (int64_t tap = 0; tap < taps_; ++tap) lane[(tap + 1) * lanes_] = layer.weights.at(tap, i);
    }
    for (int64_t row = 0; row < geometry_.y.input; ++row) rowOffsets_.push_back(row % ringRows_ * rowFloats_);
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t ringFloats = elementCount({ringRows_, rowFloats_});
    const int64_t threadFloats = roundUp(ringFloats + groupRows_ * geometry_.x.output * lanes_, 16);
    float* scratch = scratchFloats(workers, threadFloats * workers.count());
    const int64_t height = geometry_.y.output;
    const int64_t channels = geometry_.outChannels;
    const int64_t bandRows = std::max(4 * groupRows_, kBandBytes / (geometry_.x.input * channels * geometry_.y.stride));
    shareOut(workers, geometry_.batch * height, geometry_.x.output * channels, [&](Range part, int thread) {
      float* ring = scratch + thread * threadFloats;
      std::fill_n(ring, ringFloats, 0.0F);
      forEachPicture(part, height, [&](int64_t picture, Range rows) {
        const Job job{inputs, outputs[0].bytes(), picture, ring, ring + ringFloats};
        for (int64_t band = 0, bands = divideUp(rows.size(), bandRows); band < bands; ++band)
          filterBand(job, rows.part(band, bands));
      });
    });
  }

 private:
  struct Job {
    std::span<const Tensor> inputs;
    std::byte* out;
    int64_t picture;
    float* ring;
    float* sums;
  };

  void filterBand(const Job& job, Range band) const {
    for (int64_t channel = 0; channel < geometry_.outChannels; channel += lanes_) filterChannels(job, band, channel);
    if (!curve_) return;
    const int64_t line = geometry_.x.output * geometry_.outChannels;
    float* out = reinterpret_cast<float*>(job.out) + (job.picture * geometry_.y.output + band.begin) * line;
    curve_(out, out, band.size() * line);
  }

  void filterChannels(const Job& job, Range band, int64_t channel) const {
    const ops::AxisGeometry& x = geometry_.x;
    const ops::AxisGeometry& y = geometry_.y;
    const int64_t channels = geometry_.outChannels;
    const RowLevels levels = rowLevelsOf(job.inputs, geometry_.batch, job.picture, 0);
    const ByteLine line{flipOf(job.inputs[0].dtype()), static_cast<int32_t>(*levels.zeros)};
    const uint8_t* in = bytesOf(job.inputs[0]) + job.picture * y.input * x.input * channels + channel;
    int64_t filled = 0;  // the input rows above this one have been in the ring
    for (int64_t row = band.begin; row < band.end; row += groupRows_) {
      const int64_t rows = std::min(groupRows_, band.end - row);
      const int64_t top = row * y.stride - y.padBefore;
      for (filled = std::max(filled, top); filled < std::min(top + extentOf(y, rows), y.input); ++filled) {
        bytes_->spread(in + filled * x.input * channels, channels, x.input, channels - channel, line,
                       job.ring + rowOffsets_[filled] + x.padBefore * lanes_);
      }
      filter_({&geometry_, job.ring, rowOffsets_.data(), filters_.data<float>() + channel * (taps_ + 1), row, rows,
               job.sums, lanes_, lanes_});
      const int64_t pixel = (job.picture * y.output + row) * x.output;
      ending_({.sums = job.sums,
               .areFloats = true,
               .stride = lanes_,
               .rows = rows * x.output,
               .firstChannel = channel,
               .columns = std::min(lanes_, channels - channel),
               .levels = levels,
               .out = job.out + (pixel * channels + channel) * ending_.elementBytes(),
               .outStride = channels});
    }
  }

  ops::WindowGeometry geometry_;
  int64_t lanes_;
  int64_t taps_;
  const ByteKernels* bytes_;
  DepthwiseKernels::Filter filter_;
  Curve curve_;
  PackedEnding ending_;
  Tensor filters_;  ///< for each vector of channels: a bias of zero, then the taps
  int64_t groupRows_;
  int64_t rowFloats_;
  int64_t ringRows_;
  std::vector<int64_t> rowOffsets_;
};

}  // namespace

Kernel makeIntegerDepthwise(const IntegerLayer& layer, const Epilogue& epilogue, InstructionSet set) {
  return IntegerDepthwise(layer, epilogue, set);
}

}  // namespace opscope::simd
