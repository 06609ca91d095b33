#include "core/backends/simd/winograd.hpp"

#include <cmath>

#include "core/backends/simd/kernels/winograd.hpp"
#include "core/backends/simd/packed_matrix.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kMostPoints = 36;

int64_t tilesOf(const ops::WindowGeometry& geometry, int64_t side) {
  return geometry.batch * divideUp(geometry.y.output, side) * divideUp(geometry.x.output, side);
}

/// The weights grow with the points, so a larger tile pays only where there are tiles enough to use each weight often.
std::optional<int64_t> tileSideFor(const Layer& layer) {
  const ops::WindowGeometry& geometry = layer.geometry;
  const auto isPlain = [](const ops::AxisGeometry& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output >= 4;
  };
  if (layer.groups != 1 || !isPlain(geometry.y) || !isPlain(geometry.x) ||
      std::min(geometry.inChannels, geometry.outChannels) < 12)
    return std::nullopt;
  const int64_t pairs = geometry.inChannels * geometry.outChannels;
  if (tilesOf(geometry, 4) >= 24 && pairs <= int64_t{256} * 256) return 4;
  return tilesOf(geometry, 2) >= 12 && pairs <= int64_t{512} * 512 ? std::optional(2) : std::nullopt;
}

/// Takes a group of tiles to their points, multiplies each point's channels by that point's weights, and goes back.
class WinogradConvolution {
 public:
  WinogradConvolution(const Layer& layer, int64_t side, InstructionSet set)
      : geometry_(layer.geometry),
        side_(side),
        kernels_(&winogradKernels(set, side)),
        inStride_(roundUp(geometry_.inChannels, gemmKernels(set).lanes)),
        outStride_(roundUp(geometry_.outChannels, gemmKernels(set).lanes)),
        residualChannels_(layer.epilogue.residualChannels),
        biases_(layer.epilogue.bias({0, geometry_.outChannels})),
        rectifier_(layer.epilogue, {0, geometry_.outChannels}, outStride_),
        curve_(layer.epilogue.curve),
        zeros_(geometry_.inChannels) {
    biases_.resize(outStride_);
    pack(layer.weights.tensor().data<float>(), set);
    constexpr int64_t kGroupFloats = 1 << 16;  // a group's points stay in the second cache level
    constexpr int64_t kWholeTiles = 24;        // of the matrix product
    const int64_t fitting = kGroupFloats / (std::ssize(matrices_) * (inStride_ + outStride_));
    groupTiles_ = side == 2 && fitting < kWholeTiles
                      ? 54
                      : std::clamp(fitting / kWholeTiles, int64_t{1}, int64_t{2}) * kWholeTiles;
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t threadFloats = std::ssize(matrices_) * (pointStride(inStride_) + pointStride(outStride_));
    float* scratch = scratchFloats(workers, threadFloats * workers.count());
    shareOut(workers, tilesOf(geometry_, side_), inStride_ * outStride_, [&](Range part, int thread) {
      for (int64_t first = part.begin; first < part.end;) {
        const int64_t count = part.end - first <= groupTiles_ + kSpareTiles ? part.end - first : groupTiles_;
        convolve(inputs, outputs[0].data<float>(), {first, first + count}, scratch + thread * threadFloats);
        first += count;
      }
    });
  }

 private:
  /// So few join the last group, rather than have all the weights read again for them.
  static constexpr int64_t kSpareTiles = 6;

  struct Corner {
    int64_t picture;
    int64_t row;
    int64_t column;
  };

  void pack(const float* weights, InstructionSet set) {
    const auto shares = winogradWeightShares(side_);
    const int64_t pairs = geometry_.inChannels * geometry_.outChannels;
    std::vector<double> sums(pairs);
    std::vector<float> matrix(pairs);
    for (const auto& down : shares) {
      for (const auto& across : shares) {
        std::ranges::fill(sums, 0);
        for (int64_t tap = 0; tap < 9; ++tap) {
          const double share = down.at(tap / 3) * across.at(tap % 3);
          for (int64_t i = 0; i < pairs && share != 0; ++i) sums[i] += share * weights[tap * pairs + i];
        }
        std::ranges::copy(sums, matrix.begin());
        matrices_.emplace_back(set, geometry_.inChannels, Range{0, geometry_.outChannels}, Epilogue{})
            .pack(matrix.data(), geometry_.outChannels, 1);
      }
    }
  }

  /// An odd number of cache lines, so that a tile's points do not compete for the same sets of the cache.
  int64_t pointStride(int64_t channels) const {
    return (divideUp((groupTiles_ + kSpareTiles) * channels, 16) | 1) * 16;
  }

  Corner cornerOf(int64_t tile) const {
    const int64_t columns = divideUp(geometry_.x.output, side_);
    const int64_t rows = divideUp(geometry_.y.output, side_);
    return {tile / columns / rows, tile / columns % rows * side_, tile % columns * side_};
  }

  void convolve(std::span<const Tensor> inputs, float* out, Range tiles, float* before) const {
    const int64_t points = std::ssize(matrices_);
    float* after = before + points * pointStride(inStride_);
    for (int64_t i = 0; i < tiles.size(); ++i)
      toPoints(inputs[0].data<float>(), cornerOf(tiles.begin + i),
               {before + i * inStride_, pointStride(inStride_), geometry_.inChannels});
    for (int64_t point = 0; point < points; ++point) {
      matrices_[point].multiply({before + point * pointStride(inStride_), tiles.size(), inStride_},
                                {after + point * pointStride(outStride_), outStride_}, {},
                                matrices_[(point + 1) % points].panelData(0));
    }
    for (int64_t i = 0; i < tiles.size(); ++i)
      fromPoints({after + i * outStride_, pointStride(outStride_), geometry_.outChannels}, cornerOf(tiles.begin + i),
                 residualOf(inputs, residualChannels_), out);
  }

  void toPoints(const float* in, const Corner& corner, const TilePoints& points) const {
    const auto& [batch, channels, outChannels, y, x] = geometry_;
    std::array<const float*, kMostPoints> pixels;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
    const float** next = pixels.data();
    for (int64_t row = corner.row - y.padBefore, bottom = row + side_ + 2; row < bottom; ++row) {
      for (int64_t column = corner.column - x.padBefore, end = column + side_ + 2; column < end; ++column) {
        const bool isInside = row >= 0 && row < y.input && column >= 0 && column < x.input;
        *next++ = isInside ? in + ((corner.picture * y.input + row) * x.input + column) * channels : zeros_.data();
      }
    }
    kernels_->toPoints(pixels.data(), points);
  }

  void fromPoints(const TilePoints& points, const Corner& corner, const Residual& residual, float* out) const {
    const int64_t width = geometry_.x.output;
    const int64_t pixel = (corner.picture * geometry_.y.output + corner.row) * width + corner.column;
    const TileOutput output{out + pixel * points.channels,
                            std::min(side_, geometry_.y.output - corner.row),
                            std::min(side_, width - corner.column),
                            width,
                            biases_.data(),
                            shifted(residual, pixel, 0).data,
                            residual.columns,
                            rectifier_.from(0)};
    kernels_->fromPoints(points, output);
    applyCurve(curve_, output.out, output.rows, output.columns * points.channels, width * points.channels);
  }

  ops::WindowGeometry geometry_;
  int64_t side_;
  const WinogradKernels* kernels_;
  int64_t inStride_;
  int64_t outStride_;
  int64_t residualChannels_;
  std::vector<float> biases_;
  PackedRectifier rectifier_;
  Curve curve_;
  std::vector<float> zeros_;
  std::vector<PackedMatrix> matrices_;  // by point
  int64_t groupTiles_ = 0;
};

}  // namespace

Kernel makeWinogradKernel(const Layer& layer, InstructionSet set) {
  const std::optional<int64_t> side = tileSideFor(layer);
  // Whole weights are those of a quantised model, whose sums are rounded or cut to whole numbers afterwards.
  const auto isWhole = [](float weight) { return weight == std::round(weight); };
  if (!side || std::ranges::all_of(layer.weights.tensor().values<float>(), isWhole)) return {};
  return WinogradConvolution(layer, *side, set);
}

}  // namespace opscope::simd
