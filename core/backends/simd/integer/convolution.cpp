// Convolutions and matrix products on whole numbers. A band of input rows is copied once, with its padding, into the
// form that the kernel multiplies. Its windows are then read where they lie, and each few rows of sums are finished
// while they are in the first cache level.
#include <cstring>
#include <numeric>

#include "core/backends/simd/integer/layers.hpp"
#include "core/backends/simd/kernels/integer_gemm.hpp"
#include "core/backends/simd/packed_matrix.hpp"
#include "core/backends/simd/patches.hpp"
#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kBandPixels = 384;     ///< enough to pay for reading the weights
constexpr int64_t kBandBytes = 1 << 18;  ///< a band stays in the second cache level
constexpr int64_t kRowsAtOnce = 48;      ///< whole tiles of any height

struct Panel {
  Range channels;
  int64_t leftOffset = 0;  ///< of its group's first input channel, in bytes
  std::span<const int32_t> weights;
};

std::vector<int32_t> sumsOf(const WholeWeights& weights) {
  std::vector<int32_t> sums;
  sums.reserve(weights.channels());
  for (auto first = weights.levels.begin(); first != weights.levels.end(); first += weights.depth)
    sums.push_back(std::accumulate(first, first + weights.depth, 0));
  return sums;
}

class IntegerConvolution {
 public:
  IntegerConvolution(const IntegerLayer& layer, const Epilogue& epilogue, int32_t zero, InstructionSet set)
      : geometry_(layer.geometry),
        gemm_(integerGemmKernels(set)),
        bytes_(&byteKernels(set)),
        inputBytes_(gemm_.quads != nullptr && layer.weights.fitInBytes ? 1 : 2),
        lineBytes_(elementCount({paddedLength(geometry_.x), geometry_.inChannels, inputBytes_})),
        residualChannels_(epilogue.residualChannels),
        curve_(epilogue.curve),
        ending_(layer, epilogue, sumsOf(layer.weights), zero, set) {
    layOutBand();
    layOutRuns(layer.groups);
    pack(layer);
    multiply_ = inputBytes_ == 1 ? gemm_.quads : gemm_.pairs;
    if (inputBytes_ == 1 && slides(layer)) multiply_ = gemm_.slidingQuads;
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    auto* scratch = reinterpret_cast<std::byte*>(scratchFloats(workers, threadBytes_ / 4 * workers.count()));
    const int64_t height = geometry_.y.output;
    const int64_t pixels = geometry_.batch * height * geometry_.x.output;
    const auto work = [&](Range rows, Range panels, int thread) {
      forEachPicture(rows, height, [&](int64_t picture, Range own) {
        const int64_t bands = divideUp(own.size(), bandRows_);
        for (int64_t band = 0; band < bands; ++band)
          convolve({inputs, outputs[0].bytes(), picture, own.part(band, bands), scratch + thread * threadBytes_},
                   panels);
      });
    };
    // The threads divide the larger operand between them, and each reads all of the smaller.
    const Range allRows{0, geometry_.batch * height};
    const Range allPanels{0, std::ssize(panels_)};
    if (geometry_.outChannels > pixels && allPanels.size() >= workers.count()) {
      const int64_t cost = std::ssize(panels_[0].weights) * divideUp(pixels, 16);
      shareOut(workers, allPanels.size(), cost, [&](Range part, int thread) { work(allRows, part, thread); });
    } else {
      const int64_t cost = geometry_.x.output * storage_.size() / 16;
      shareOut(workers, allRows.size(), cost, [&](Range part, int thread) { work(part, allPanels, thread); });
    }
  }

 private:
  struct Band {
    std::span<const Tensor> inputs;
    std::byte* out;
    int64_t picture;
    Range rows;
    std::byte* scratch;  ///< the sums, then the copy of the input
  };

  int64_t sumsBytes() const { return kRowsAtOnce * gemm_.mostVectors * gemm_.lanes * 4; }

  bool slides(const IntegerLayer& layer) const {
    const ops::AxisGeometry& x = geometry_.x;
    return layer.groups == 1 && x.kernel == 3 && x.stride == 1 && x.dilation == 1 && x.output % 8 == 0 &&
           geometry_.inChannels % 4 == 0 && geometry_.outChannels <= 2 * gemm_.lanes;
  }

  void layOutBand() {
    const ops::AxisGeometry& x = geometry_.x;
    const ops::AxisGeometry& y = geometry_.y;
    const int64_t fitting = std::max(kBandBytes / (lineBytes_ * y.stride), divideUp(kRowsAtOnce, x.output));
    bandRows_ = std::min({y.output, divideUp(kBandPixels, x.output), fitting});
    // The last word of a run may reach a little beyond the copy.
    const int64_t copyBytes = elementCount({extentOf(y, bandRows_), lineBytes_}) + 4;
    if (copyBytes > INT32_MAX) fail("its windows span {} bytes, which is too many. Choose another backend", copyBytes);
    threadBytes_ = sumsBytes() + roundUp(copyBytes, 64);
    for (int64_t row = 0; row < bandRows_; ++row) {
      for (int64_t column = 0; column < x.output; ++column)
        rowOffsets_.push_back(offsetOf(row * y.stride, column * x.stride));
    }
  }

  int32_t offsetOf(int64_t row, int64_t column) const {
    return static_cast<int32_t>(row * lineBytes_ + column * geometry_.inChannels * inputBytes_);
  }

  /// A whole line of a window is one run, unless other groups' channels or a dilation leave gaps in it.
  void layOutRuns(int64_t groups) {
    const int64_t tapsInRun = groups == 1 && geometry_.x.dilation == 1 ? geometry_.x.kernel : 1;
    runLength_ = tapsInRun * geometry_.inChannels / groups;
    runWords_ = divideUp(runLength_ * inputBytes_, 4);
    for (int64_t line = 0; line < geometry_.y.kernel; ++line) {
      for (int64_t tap = 0; tap < geometry_.x.kernel; tap += tapsInRun)
        runOffsets_.push_back(offsetOf(line * geometry_.y.dilation, tap * geometry_.x.dilation));
    }
  }

  void pack(const IntegerLayer& layer) {
    const int64_t groupChannels = geometry_.outChannels / layer.groups;
    const Range vectors{0, divideUp(groupChannels, gemm_.lanes)};
    const int64_t count = divideUp(vectors.size(), gemm_.mostVectors);
    const int64_t words = std::ssize(runOffsets_) * runWords_;
    storage_ = Tensor(DType::Int32, {layer.groups, vectors.size(), gemm_.lanes, words});
    int32_t* next = storage_.data<int32_t>();
    for (int64_t group = 0; group < layer.groups; ++group) {
      for (int64_t i = 0; i < count; ++i) {
        const Range own = vectors.part(i, count).scaled(gemm_.lanes, groupChannels);
        const Range channels{own.begin + group * groupChannels, own.end + group * groupChannels};
        const std::span<int32_t> weights(next, words * roundUp(own.size(), gemm_.lanes));
        packPanel(layer.weights, channels, weights);
        panels_.push_back({channels, group * geometry_.inChannels / layer.groups * inputBytes_, weights});
        next += weights.size();
      }
    }
  }

  void packPanel(const WholeWeights& weights, Range channels, std::span<int32_t> packed) const {
    const int64_t width = roundUp(channels.size(), gemm_.lanes);
    const int64_t perWord = 4 / inputBytes_;
    const uint32_t mask = inputBytes_ == 1 ? 0xFF : 0xFFFF;
    for (int64_t word = 0; word < std::ssize(packed) / width; ++word) {
      const int64_t inRun = word % runWords_ * perWord;
      const int64_t first = word / runWords_ * runLength_ + inRun;
      for (int64_t column = 0; column < channels.size(); ++column) {
        uint32_t bits = 0;
        for (int64_t i = 0; i < std::min(perWord, runLength_ - inRun); ++i)
          bits |= (static_cast<uint32_t>(weights.at(first + i, channels.begin + column)) & mask)
                  << (8 * inputBytes_ * i);
        packed[word * width + column] = static_cast<int32_t>(bits);
      }
    }
  }

  void fill(std::byte* from, std::byte* to, int32_t level) const {
    if (inputBytes_ == 1) {
      std::fill(from, to, static_cast<std::byte>(level));
    } else {
      std::fill(reinterpret_cast<int16_t*>(from), reinterpret_cast<int16_t*>(to), static_cast<int16_t>(level));
    }
  }

  const uint8_t* inputRow(const Band& band, int64_t row) const {
    return bytesOf(band.inputs[0]) +
           (band.picture * geometry_.y.input + row) * geometry_.x.input * geometry_.inChannels;
  }

  void copy(const Band& band, int64_t row, int64_t rows, std::byte* to) const {
    const int64_t line = geometry_.x.input * geometry_.inChannels;
    const uint8_t* from = inputRow(band, row);
    const int32_t flip = flipOf(band.inputs[0].dtype());
    if (inputBytes_ == 1) return bytes_->copyUnsigned(from, reinterpret_cast<uint8_t*>(to), rows * line, flip);
    bytes_->widenUnsigned(from, reinterpret_cast<int16_t*>(to), rows * line, flip);
  }

  /// The band's input as the kernel takes it: mostly a copy, with its padding.
  const std::byte* prepare(const Band& band) const {
    std::byte* to = band.scratch + sumsBytes();
    const ops::AxisGeometry& y = geometry_.y;
    const int64_t top = band.rows.begin * y.stride - y.padBefore;
    const int64_t rows = extentOf(y, band.rows.size());
    const bool isUnpadded = paddedLength(geometry_.x) == geometry_.x.input && top >= 0 && top + rows <= y.input;
    const bool skipsRows = y.kernel == 1 && y.stride > 1;
    const bool isReady = inputBytes_ == 1 && band.inputs[0].dtype() == DType::UInt8 && runLength_ % 4 == 0;
    if (isUnpadded && isReady) return reinterpret_cast<const std::byte*>(inputRow(band, top));
    if (isUnpadded && !skipsRows) {
      copy(band, top, rows, to);
      return to;
    }
    const auto zero = static_cast<int32_t>(*rowLevelsOf(band.inputs, geometry_.batch, band.picture, 0).zeros);
    for (int64_t row = 0; row < rows; row += skipsRows ? y.stride : 1) {
      std::byte* line = to + row * lineBytes_;
      std::byte* rest = line;
      if (top + row >= 0 && top + row < y.input) {
        fill(line, line + offsetOf(0, geometry_.x.padBefore), zero);
        copy(band, top + row, 1, line + offsetOf(0, geometry_.x.padBefore));
        rest += offsetOf(0, geometry_.x.padBefore + geometry_.x.input);
      }
      fill(rest, line + lineBytes_, zero);
    }
    return to;
  }

  void convolve(const Band& band, Range panels) const {
    const std::byte* left = prepare(band);
    const int64_t pixels = band.rows.size() * geometry_.x.output;
    for (int64_t i = panels.begin; i < panels.end; ++i) {
      const Panel& panel = panels_[i];
      const std::span<const int32_t> next = i + 1 < panels.end ? panels_[i + 1].weights : std::span<const int32_t>();
      for (int64_t pixel = 0; pixel < pixels; pixel += kRowsAtOnce) {
        const Range part{pixel, std::min(pixel + kRowsAtOnce, pixels)};
        const IntegerProduct product{
            left + panel.leftOffset,
            std::span(rowOffsets_).subspan(part.begin, part.size()),
            runOffsets_,
            runWords_,
            panel.weights.data(),
            divideUp(panel.channels.size(), gemm_.lanes),
            reinterpret_cast<int32_t*>(band.scratch),
            next.subspan(next.size() * part.begin / pixels, next.size() * part.size() / pixels)};
        multiply_(product);
        finish(band, panel.channels, part);
      }
    }
    if (!curve_) return;
    const Range channels{panels_[panels.begin].channels.begin, panels_[panels.end - 1].channels.end};
    const int64_t first =
        (band.picture * geometry_.y.output + band.rows.begin) * geometry_.x.output * geometry_.outChannels;
    applyCurve(curve_, reinterpret_cast<float*>(band.out) + first + channels.begin, pixels, channels.size(),
               geometry_.outChannels);
  }

  void finish(const Band& band, Range channels, Range pixels) const {
    const int64_t inPicture = band.rows.begin * geometry_.x.output + pixels.begin;
    const int64_t pixel = band.picture * geometry_.y.output * geometry_.x.output + inPicture;
    ending_({.sums = band.scratch,
             .stride = roundUp(channels.size(), gemm_.lanes),
             .rows = pixels.size(),
             .firstChannel = channels.begin,
             .columns = channels.size(),
             .levels = rowLevelsOf(band.inputs, geometry_.batch, band.picture, inPicture),
             .residual = shifted(residualOf(band.inputs, residualChannels_), pixel, channels.begin),
             .out = band.out + (pixel * geometry_.outChannels + channels.begin) * ending_.elementBytes(),
             .outStride = geometry_.outChannels});
  }

  ops::WindowGeometry geometry_;
  IntegerGemmKernels gemm_;
  const ByteKernels* bytes_;
  int64_t inputBytes_;  ///< of each input and each weight, as the kernel takes them
  int64_t lineBytes_;   ///< of a padded row in the copy
  int64_t residualChannels_;
  Curve curve_;
  PackedEnding ending_;
  IntegerGemmKernels::Multiply multiply_ = nullptr;

  int64_t bandRows_ = 0;
  int64_t threadBytes_ = 0;
  std::vector<int32_t> rowOffsets_;
  std::vector<int32_t> runOffsets_;
  int64_t runLength_ = 0;
  int64_t runWords_ = 0;
  Tensor storage_;
  std::vector<Panel> panels_;
};

}  // namespace

Kernel makeIntegerConvolution(const IntegerLayer& layer, const Epilogue& epilogue, int32_t zero, InstructionSet set) {
  return IntegerConvolution(layer, epilogue, zero, set);
}

}  // namespace opscope::simd
