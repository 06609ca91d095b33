#include "core/backends/simd/simd_backend.hpp"

#include <algorithm>
#include <array>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/image.hpp"
#include "core/backends/simd/integer/handlers.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace simd {
namespace {

using Handler = std::optional<Offer> (*)(const OpSite&, InstructionSet);

/// Asks `MakeOffer` about the ops of one kind.
template <typename Kind, Offer (*MakeOffer)(const OpSite&, const Kind&, InstructionSet)>
std::optional<Offer> on(const OpSite& site, InstructionSet set) {
  const Kind* operation = site.op().as<Kind>();
  if (operation == nullptr) return std::nullopt;
  if (!site.program().isStatic(site.op())) return Offer::refuse("it needs the output's shape before the run");
  return MakeOffer(site, *operation, set);
}

/// Unpadded suppression assigns its own outputs, so it needs no shapes for them.
std::optional<Offer> onUnpaddedSuppression(const OpSite& site, InstructionSet set) {
  const auto* suppression = site.op().as<ops::NonMaxSuppression>();
  if (suppression == nullptr || suppression->padded) return std::nullopt;
  return offerSuppression(site, *suppression, set);
}

constexpr std::array kHandlers = std::to_array<Handler>({
    offerWarp,
    on<ops::FlipLeftRight, offerFlip>,
    onUnpaddedSuppression,
    on<ops::NonMaxSuppression, offerSuppression>,
    on<ops::WeightedNonMaxSuppression, offerWeightedSuppression>,
    on<ops::Unary, offerUnary>,
    on<ops::Clamp, offerClamp>,
    on<ops::Binary, offerBinary>,
    on<Swish, offerSwish>,
    on<AddToFirstChannels, offerAddToFirstChannels>,
    on<ops::Conv2D, offerConv>,
    on<ops::DepthwiseConv2D, offerDepthwise>,
    on<ops::TransposedConv2D, offerTransposedConv>,
    on<ops::MatMul, offerMatMul>,
    on<ops::Pool2D, offerPool>,
    on<ops::Resize, offerResize>,
    on<ops::Reduce, offerReduce>,
    on<ops::Softmax, offerSoftmax>,
    on<ops::Concat, offerConcat>,
    on<ops::Split, offerSplit>,
    on<ops::Pad, offerPad>,
    on<ops::SliceLike, offerSlice>,
    on<ops::Transpose, offerTranspose>,
    on<ops::BroadcastTo, offerBroadcast>,
    on<ops::Tile, offerTile>,
    on<LayerNorm, offerLayerNorm>,
    on<ops::Select, offerSelect>,
    on<ops::Cast, offerCast>,
    on<ops::Gather, offerGather>,
    on<ops::ArgExtreme, offerArgExtreme>,
    on<ops::ScatterNd, offerScatter>,
    on<ops::TopK, offerTopK>,
    on<ops::RecurrentLayer, offerRecurrentLayer>,
    on<ops::Recurrence, offerRecurrence>,
    on<IntegerLayer, offerIntegerLayer>,
    on<IntegerBinary, offerIntegerBinary>,
    on<ops::Dequantize, offerDequantize>,
    on<ops::Quantize, offerQuantize>,
    on<QuantizeToEven, offerQuantizeToEven>,
    on<QuantizeToRange, offerQuantizeToRange>,
    on<ops::RoundToRange, offerRoundToRange>,
    on<ops::Rescale, offerRescale>,
    on<ops::Lookup, offerLookup>,
    on<ops::FixedPointResize, offerFixedPointResize>,
});

class SimdBackend final : public Backend {
 public:
  explicit SimdBackend(InstructionSet set) : set_(set) {}

  std::string_view name() const override { return "simd"; }

  Offer prepare(const OpSite& site) const override {
    if (site.op().operation->isView()) return site.offerView();
    for (const Handler handler : kHandlers) {
      if (std::optional<Offer> offer = handler(site, set_)) return std::move(*offer);
    }
    return refuseUnknownOp(site);
  }

  void optimize(Program& program, const Evaluator& evaluator) const override { optimizeProgram(program, evaluator); }

 private:
  InstructionSet set_;
};

}  // namespace
}  // namespace simd

const Backend& simdBackend() { return simdBackend(simd::chosenInstructionSet()); }

const Backend& simdBackend(simd::InstructionSet set) {
  static const std::vector<simd::InstructionSet> sets = simd::availableInstructionSets();
  static const std::vector<simd::SimdBackend> backends(sets.begin(), sets.end());
  const auto found = std::ranges::find(sets, set);
  if (found == sets.end()) fail("This CPU lacks {}. Choose another instruction set.", simd::instructionSetName(set));
  return backends[found - sets.begin()];
}

}  // namespace opscope
