#include "core/backends/simd/block.hpp"
#include "core/backends/simd/chain.hpp"
#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/packed_matrix.hpp"
#include "core/backends/simd/patches.hpp"
#include "core/backends/simd/winograd.hpp"
#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

/// A convolution as matrix products of its windows and its weights.
class Convolution {
 public:
  Convolution(const Layer& layer, InstructionSet set)
      : geometry_(layer.geometry),
        isPointwise_(layer.isPointwise()),
        residualChannels_(layer.epilogue.residualChannels),
        patches_(layer),
        chunkRows_(std::min(geometry_.y.output, divideUp(kChunkPixels, geometry_.x.output))),
        threadFloats_(patches_.scratchFloats(chunkRows_)) {
    const Range channels{0, geometry_.outChannels};
    for (int64_t group = 0; group < layer.groups; ++group) {
      groups_.push_back(packLayer(set, layer, {0, patches_.depth()}, channels.part(group, layer.groups)));
    }
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const float* in = inputs[0].data<float>();
    float* out = outputs[0].data<float>();
    const Residual residual = residualOf(inputs, residualChannels_);
    const int64_t height = geometry_.y.output;
    const int64_t pixels = height * geometry_.x.output;
    if (isPointwise_) {
      const LeftRows left{in, geometry_.batch * pixels, geometry_.inChannels};
      return groups_[0].multiply(workers, left, {out, geometry_.outChannels}, residual);
    }
    float* scratch = scratchFloats(workers, threadFloats_ * workers.count());
    const int64_t rowCost = geometry_.x.output * patches_.depth() * divideUp(geometry_.outChannels, 16);
    shareOut(workers, geometry_.batch * height, rowCost, [&](Range part, int thread) {
      forEachPicture(part, height, [&](int64_t picture, Range rows) {
        for (int64_t row = rows.begin; row < rows.end; row += chunkRows_) {
          const int64_t pixel = picture * pixels + row * geometry_.x.output;
          convolve(in + picture * geometry_.y.input * geometry_.x.input * geometry_.inChannels,
                   {row, std::min(row + chunkRows_, rows.end)}, out + pixel * geometry_.outChannels,
                   shifted(residual, pixel, 0), scratch + thread * threadFloats_);
        }
      });
    });
  }

 private:
  /// Enough to pay for reading the weights, and for padding the rows that neighbouring chunks share.
  static constexpr int64_t kChunkPixels = 256;

  void convolve(const float* picture, Range rows, float* out, const Residual& residual, float* scratch) const {
    const int64_t stride = geometry_.outChannels;
    for (int64_t group = 0; group < std::ssize(groups_); ++group) {
      const Patches::Lines lines = patches_.gather(picture, rows, group, scratch);
      const int64_t channel = group * groups_[group].columns();
      for (int64_t line = 0; line < lines.count; ++line) {
        const int64_t pixel = line * lines.first.count;
        groups_[group].multiply(lines[line], {out + pixel * stride + channel, stride},
                                shifted(residual, pixel, channel));
      }
    }
  }

  ops::WindowGeometry geometry_;
  bool isPointwise_;
  int64_t residualChannels_;
  Patches patches_;
  int64_t chunkRows_;
  int64_t threadFloats_;
  std::vector<PackedMatrix> groups_;
};

Offer requireConstantWeights(const OpSite& site) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  for (size_t i = 1; i < site.op().inputs.size(); ++i) {
    if (!site.input(i).constant) return Offer::refuse("it needs constant weights");
    if (!isFloat(site.input(i))) return refuseType();
  }
  return {};
}

/// Nothing unless the op is a convolution of that kind that we can run.
template <typename Conv>
std::optional<Layer> layerAt(const std::optional<OpSite>& site) {
  const Conv* conv = site ? site->op().as<Conv>() : nullptr;
  if (conv == nullptr || !requireConstantWeights(*site)) return std::nullopt;
  const Shape& weights = *site->input(1).shape;
  Layer layer{conv->geometry(*site->input(0).shape, weights), site->input(1).constant};
  layer.groups = layer.geometry.inChannels / weights[2];
  if (site->op().inputs.size() > 2) layer.epilogue.biases.push_back(site->input(2).constant);
  return layer;
}

std::string describe(std::string_view kind, const Layer& layer) {
  return fmt::format("{} {}x{}", kind, layer.geometry.y.kernel, layer.geometry.x.kernel);
}

/// Goes on from a chain that ends with the block's depthwise convolution.
Offer finishBlock(Chain chain, BlockLayers layers, InstructionSet set, int threads) {
  chain.takeBiases(layers.depthwise.epilogue);
  chain.takeActivation(layers.depthwise.epilogue);
  if (std::optional<Layer> project = layerAt<ops::Conv2D>(chain.next()); project && project->isPointwise()) {
    chain.take(*chain.next(), describe("conv", *project));
    chain.takeBiases(project->epilogue);
    chain.takeResidual(project->epilogue);
    if (!layers.runsInSlabs()) chain.takeActivation(project->epilogue);
    layers.project = std::move(project);
  }
  return chain.offer([layers = std::move(layers), set, threads] { return makeBlockKernel(layers, set, threads); });
}

}  // namespace

Offer offerConv(const OpSite& site, const ops::Conv2D& /*conv*/, InstructionSet set) {
  std::optional<Layer> layer = layerAt<ops::Conv2D>(site);
  if (!layer) return requireConstantWeights(site);
  Chain chain(site, describe("conv", *layer), set);
  chain.takeAll(layer->epilogue);
  const std::optional<Layer> depthwise = layerAt<ops::DepthwiseConv2D>(chain.next());
  if (depthwise && depthwise->geometry.outChannels == layer->geometry.outChannels && layer->groups == 1 &&
      layer->epilogue.residualChannels == 0) {
    chain.take(*chain.next(), describe("depthwise", *depthwise));
    return finishBlock(std::move(chain), {std::move(layer), *depthwise}, set, site.threads());
  }
  return chain.offer([layer = std::move(*layer), set] {
    Kernel kernel = makeWinogradKernel(layer, set);
    return kernel ? std::move(kernel) : Convolution(layer, set);
  });
}

Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& /*conv*/, InstructionSet set) {
  const std::optional<Layer> layer = layerAt<ops::DepthwiseConv2D>(site);
  if (!layer) return requireConstantWeights(site);
  return finishBlock(Chain(site, describe("depthwise", *layer), set), {std::nullopt, *layer}, set, site.threads());
}

}  // namespace opscope::simd
