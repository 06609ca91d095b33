#include "core/backends/simd/chain.hpp"
#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/packed_matrix.hpp"
#include "core/backends/simd/patches.hpp"

namespace opscope::simd {
namespace {

std::vector<float> repeated(const std::vector<float>& values, int64_t times) {
  std::vector<float> result;
  result.reserve(values.size() * times);
  for (int64_t i = 0; i < times; ++i) result.insert(result.end(), values.begin(), values.end());
  return result;
}

/// Each output row gathers from the input rows whose windows reach it: a product gives what one such row adds
/// through one line of the window, and that is then added in at its strided places. No two threads share an output.
class TransposedConvolution {
 public:
  TransposedConvolution(const Layer& layer, InstructionSet set)
      : forward_(layer.geometry),
        add_(elementwiseKernels(set).binary(ops::BinaryKind::Add)),
        biasRow_(repeated(layer.epilogue.bias({0, forward_.inChannels}), forward_.x.input)) {
    const int64_t depth = forward_.outChannels;
    const int64_t columns = forward_.x.kernel * forward_.inChannels;
    for (int64_t line = 0; line < forward_.y.kernel; ++line) {
      lines_.emplace_back(set, depth, Range{0, columns}, Epilogue{});
      lines_.back().pack(layer.weights.tensor().data<float>() + line * columns * depth, 1, depth);
    }
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t height = forward_.y.input;
    const int64_t products = forward_.x.output * lines_[0].columns();
    float* scratch = scratchFloats(workers, products * workers.count());
    shareOut(
        workers, forward_.batch * height, products * divideUp(forward_.outChannels, 8), [&](Range part, int thread) {
          for (int64_t row = part.begin; row < part.end; ++row) {
            gatherRow(
                inputs[0].data<float>() + row / height * forward_.y.output * forward_.x.output * forward_.outChannels,
                row % height, outputs[0].data<float>() + row * forward_.x.input * forward_.inChannels,
                scratch + thread * products);
          }
        });
  }

 private:
  void gatherRow(const float* picture, int64_t row, float* out, float* products) const {
    const ops::AxisGeometry& y = forward_.y;
    const int64_t width = forward_.x.output;
    const int64_t depth = forward_.outChannels;
    std::ranges::copy(biasRow_, out);
    for (int64_t line = 0; line < y.kernel; ++line) {
      const int64_t start = row + y.padBefore - line * y.dilation;
      if (start < 0 || start % y.stride != 0 || start / y.stride >= y.output) continue;
      lines_[line].multiply({picture + start / y.stride * width * depth, width, depth},
                            {products, lines_[line].columns()});
      scatter(products, out);
    }
  }

  void scatter(const float* products, float* out) const {
    const ops::AxisGeometry& x = forward_.x;
    const int64_t channels = forward_.inChannels;
    // Windows that lie side by side, as in most upsampling, make one run.
    if (x.stride == x.kernel && x.dilation == 1 && x.padBefore == 0)
      return add_({out, 0, 1}, {products, 0, 1}, out, 1, std::min(x.input, x.output * x.kernel) * channels);
    for (int64_t source = 0; source < x.output; ++source) {
      for (int64_t tap = 0; tap < x.kernel; ++tap, products += channels) {
        const int64_t column = source * x.stride + tap * x.dilation - x.padBefore;
        if (column < 0 || column >= x.input) continue;
        float* pixel = out + column * channels;
        add_({pixel, 0, 1}, {products, 0, 1}, pixel, 1, channels);
      }
    }
  }

  ops::WindowGeometry forward_;
  BinaryRows add_;
  std::vector<float> biasRow_;
  std::vector<PackedMatrix> lines_;
};

}  // namespace

Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv, InstructionSet set) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  if (!site.input(1).constant) return Offer::refuse("it needs constant weights");
  Layer layer{conv.forwardGeometry(*site.output().shape, *site.input(1).shape), site.input(1).constant};
  if ((*site.input(1).shape)[2] != layer.geometry.inChannels) return Offer::refuse("it has no kernel for groups");
  Chain chain(site, "transposed conv", set);
  chain.takeBiases(layer.epilogue);
  return chain.offer([layer, set] { return Kernel(TransposedConvolution(layer, set)); });
}

}  // namespace opscope::simd
