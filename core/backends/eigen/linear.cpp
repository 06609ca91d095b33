// The ops that come down to matrix products.
#include "core/backends/eigen/handlers.hpp"
#include "core/backends/eigen/product.hpp"

namespace opscope::eigen {
namespace {

bool readsOwnPixel(const ops::AxisGeometry& axis) {
  return axis.kernel == 1 && axis.stride == 1 && axis.padBefore == 0 && axis.input == axis.output;
}

/// Gathers the windows of a few output pixels as the rows of a matrix, and multiplies that by the weights.
class Convolution {
 public:
  Convolution(const ops::WindowGeometry& geometry, int64_t groupChannels)
      : geometry_(geometry),
        groupIn_(groupChannels),
        groups_(geometry.inChannels / groupChannels),
        depth_(geometry.y.kernel * geometry.x.kernel * groupChannels),
        tilePixels_(std::clamp<int64_t>(kTileFloats / depth_, 1, 512)) {}

  bool isPointwise() const { return readsOwnPixel(geometry_.y) && readsOwnPixel(geometry_.x); }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t tileFloats = isPointwise() ? 0 : tilePixels_ * depth_;
    auto* const scratch = reinterpret_cast<float*>(workers.scratch(workers.count() * tileFloats * sizeof(float)));
    inParts(workers, outputPixels(geometry_), depth_ * geometry_.outChannels,
            [&](int64_t begin, int64_t end, int thread) {
              for (int64_t first = begin; first < end; first += tilePixels_) {
                runTile(inputs, first, std::min(tilePixels_, end - first), scratch + thread * tileFloats,
                        outputs[0].data<float>());
              }
            });
  }

 private:
  static constexpr int64_t kTileFloats = int64_t{1} << 17;

  void runTile(std::span<const Tensor> inputs, int64_t first, int64_t pixels, float* windows, float* output) const {
    const int64_t channels = geometry_.outChannels;
    const int64_t groupOut = channels / groups_;
    float* const result = output + first * channels;
    if (inputs.size() > 2) {
      for (int64_t i = 0; i < pixels; ++i) std::copy_n(inputs[2].data<float>(), channels, result + i * channels);
    } else {
      std::fill_n(result, pixels * channels, 0.0F);
    }
    for (int64_t group = 0; group < groups_; ++group) {
      const Factor rows = gather(inputs[0].data<float>() + group * groupIn_, first, pixels, windows);
      addProduct(rows, {inputs[1].data<float>() + group * groupOut, channels}, {pixels, depth_, groupOut},
                 result + group * groupOut, channels);
    }
  }

  Factor gather(const float* input, int64_t first, int64_t pixels, float* windows) const {
    if (isPointwise()) return {input + first * geometry_.inChannels, geometry_.inChannels};
    std::fill_n(windows, pixels * depth_, 0.0F);
    for (int64_t i = 0; i < pixels; ++i) {
      forEachTap(geometry_, first + i, [&](int64_t tap, int64_t source) {
        std::copy_n(input + source * geometry_.inChannels, groupIn_, windows + i * depth_ + tap * groupIn_);
      });
    }
    return {windows, depth_};
  }

  ops::WindowGeometry geometry_;
  int64_t groupIn_;
  int64_t groups_;
  int64_t depth_;
  int64_t tilePixels_;
};

/// Adds one row of x, through one row of taps, to one row of the result. `forward` maps the result to x.
void spreadRow(const ops::WindowGeometry& forward, const float* row, const float* taps, float* result) {
  const ops::AxisGeometry& axis = forward.x;
  const int64_t depth = forward.outChannels;
  const int64_t channels = forward.inChannels;
  for (int64_t tap = 0; tap < axis.kernel; ++tap) {
    int64_t begin = 0;
    int64_t end = axis.output;
    while (begin < end && inputAt(axis, begin, tap) < 0) ++begin;
    while (begin < end && inputAt(axis, end - 1, tap) >= axis.input) --end;
    if (begin == end) continue;
    addProduct({row + begin * depth, depth}, {taps + tap * channels * depth, depth, true},
               {end - begin, depth, channels}, result + inputAt(axis, begin, tap) * channels, axis.stride * channels);
  }
}

void transposedConvolve(const ops::WindowGeometry& forward, std::span<const Tensor> inputs, float* output,
                        Workers& workers) {
  const ops::AxisGeometry& axis = forward.y;
  const int64_t resultRow = forward.x.input * forward.inChannels;
  const int64_t inputRow = forward.x.output * forward.outChannels;
  const int64_t tapRow = forward.x.kernel * forward.inChannels * forward.outChannels;
  inParts(workers, forward.batch * axis.input, tapRow * forward.x.output, [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      std::fill_n(output + row * resultRow, resultRow, 0.0F);
      for (int64_t tap = 0; tap < axis.kernel; ++tap) {
        const int64_t reach = row % axis.input - inputAt(axis, 0, tap);
        if (reach < 0 || reach % axis.stride != 0 || reach / axis.stride >= axis.output) continue;
        const int64_t source = row / axis.input * axis.output + reach / axis.stride;
        spreadRow(forward, inputs[0].data<float>() + source * inputRow, inputs[1].data<float>() + tap * tapRow,
                  output + row * resultRow);
      }
    }
  });
}

Shape batchAxes(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

class MatrixProduct {
 public:
  MatrixProduct(const ops::MatMul& matMul, const Shape& a, const Shape& b, const Shape& result)
      : transposeA_(matMul.transposeA),
        transposeB_(matMul.transposeB),
        size_{result[result.size() - 2], a[a.size() - (transposeA_ ? 2 : 1)], result.back()},
        matrixOfA_(batchAxes(a), batchAxes(result)),
        matrixOfB_(batchAxes(b), batchAxes(result)) {}

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t rows = outputs[0].size() / size_.columns;
    float* const result = outputs[0].data<float>();
    std::fill_n(result, outputs[0].size(), 0.0F);
    if (rows == 1) {
      inParts(workers, size_.columns, size_.depth,
              [&](int64_t begin, int64_t end, int) { addBlock(inputs, 0, 1, begin, end - begin, result); });
      return;
    }
    inParts(workers, rows, size_.depth * size_.columns, [&](int64_t begin, int64_t end, int) {
      while (begin < end) {
        const int64_t count = std::min(end - begin, size_.rows - begin % size_.rows);
        addBlock(inputs, begin, count, 0, size_.columns, result);
        begin += count;
      }
    });
  }

 private:
  /// Rows are counted through the whole batch, and lie in one matrix.
  void addBlock(std::span<const Tensor> inputs, int64_t row, int64_t rows, int64_t column, int64_t columns,
                float* result) const {
    const int64_t matrix = row / size_.rows;
    const float* const a = inputs[0].data<float>() + matrixOfA_(matrix) * size_.rows * size_.depth;
    const float* const b = inputs[1].data<float>() + matrixOfB_(matrix) * size_.depth * size_.columns;
    const int64_t top = row % size_.rows;
    addProduct(transposeA_ ? Factor{a + top, size_.rows, true} : Factor{a + top * size_.depth, size_.depth},
               transposeB_ ? Factor{b + column * size_.depth, size_.depth, true} : Factor{b + column, size_.columns},
               {rows, size_.depth, columns}, result + row * size_.columns + column, size_.columns);
  }

  bool transposeA_;
  bool transposeB_;
  ProductSize size_;
  Broadcast matrixOfA_;
  Broadcast matrixOfB_;
};

}  // namespace

Offer offerConv(const OpSite& site, const ops::Conv2D& conv) {
  const Shape& weights = *site.input(1).shape;
  const Convolution convolution(conv.geometry(*site.input(0).shape, weights), weights[2]);
  return offerKernel(site, convolution.isPointwise() ? "conv 1x1 as a product" : "conv by im2col", convolution);
}

Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv) {
  const ops::WindowGeometry forward = conv.forwardGeometry(*site.output().shape, *site.input(1).shape);
  return offerKernel(site, "transposed conv as products",
                     [forward](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       transposedConvolve(forward, inputs, outputs[0].data<float>(), workers);
                     });
}

Offer offerMatMul(const OpSite& site, const ops::MatMul& matMul) {
  return offerKernel(site, "matrix product",
                     MatrixProduct(matMul, *site.input(0).shape, *site.input(1).shape, *site.output().shape));
}

}  // namespace opscope::eigen
