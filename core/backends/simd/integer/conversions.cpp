// The ops between floats and bytes.
#include "core/backends/simd/chain.hpp"
#include "core/backends/simd/integer/dynamic_range.hpp"
#include "core/backends/simd/integer/handlers.hpp"
#include "core/backends/simd/integer/packed_ending.hpp"
#include "core/backends/simd/reduced_axes.hpp"

namespace opscope::simd {
namespace {

using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;

/// For an op on each element by itself: map(in, out, count).
template <typename In, typename Out, typename Map>
Offer offerMap(const OpSite& site, const Map& map) {
  return offerKernel(site, std::string(site.op().operation->name()),
                     [map](Inputs inputs, Outputs outputs, Workers& workers) {
                       const auto* in = reinterpret_cast<const In*>(inputs[0].bytes());
                       auto* out = reinterpret_cast<Out*>(outputs[0].bytes());
                       shareOut(workers, inputs[0].size(), 1,
                                [&](Range part, int) { map(in + part.begin, out + part.begin, part.size()); });
                     });
}

/// A sum or a mean that follows reads the bytes themselves.
std::optional<Offer> offerSumOfBytes(const OpSite& site, ByteLine line, InstructionSet set) {
  Chain chain(site, "int8", set);
  const std::optional<OpSite> next = chain.next();
  const auto* reduce = next ? next->op().as<ops::Reduce>() : nullptr;
  if (reduce == nullptr || (reduce->kind != ops::ReduceKind::Sum && reduce->kind != ops::ReduceKind::Mean))
    return std::nullopt;
  const std::optional<ReducedAxes> axes = reducedAxesOf(*next);
  if (!axes || axes->folded == 0 || axes->folded > INT32_MAX / UINT8_MAX) return std::nullopt;
  if (reduce->kind == ops::ReduceKind::Mean) line.scale /= static_cast<float>(axes->folded);
  chain.take(*next, "sum");
  return chain.offer([line, axes = *axes, sum = byteKernels(set).sumColumns]() -> Kernel {
    return [=](Inputs inputs, Outputs outputs, Workers& workers) {
      const int64_t block = axes.folded * axes.inner;
      float* out = outputs[0].data<float>();
      shareOut(workers, axes.outer, block, [&](Range part, int) {
        for (int64_t i = part.begin; i < part.end; ++i)
          sum(bytesOf(inputs[0]) + i * block, axes.folded, axes.inner, line, out + i * axes.inner);
      });
    };
  });
}

struct RangeQuantizer {
  ops::DynamicRange range;
  const ByteKernels* kernels;

  void operator()(Inputs inputs, Outputs outputs, Workers& workers) const {
    const int64_t run = inputs[0].size() / outputs[1].size();
    const float* in = inputs[0].data<float>();
    auto* zeros = outputs[1].data<float>();
    auto* scales = outputs[2].data<float>();
    shareOut(workers, outputs[1].size(), run, [&](Range part, int) {
      // A run's levels take a chain of divisions, which goes on while the run before it is quantised.
      RunLevels next = RunLevels::of(*kernels, range, in + part.begin * run, run);
      for (int64_t i = part.begin; i < part.end; ++i) {
        const RunLevels levels = next;
        if (i + 1 < part.end) next = RunLevels::of(*kernels, range, in + (i + 1) * run, run);
        levels.quantize(*kernels, in + i * run, bytesOf(outputs[0]) + i * run, run);
        zeros[i] = static_cast<float>(levels.line.zero);
        scales[i] = levels.line.scale;
      }
    });
  }
};

Kernel rescaleKernel(const PackedEnding& ending, int64_t width) {
  return [ending, width](Inputs inputs, Outputs outputs, Workers& workers) {
    constexpr int64_t kElementsAtOnce = 4096;
    const int64_t size = inputs[0].size();
    const auto finish = [&](int64_t row, int64_t rows, int64_t columns) {
      ending({.sums = inputs[0].data<float>() + row * width,
              .areFloats = true,
              .stride = width,
              .rows = rows,
              .columns = columns,
              .out = outputs[0].bytes() + row * width,
              .outStride = width});
    };
    const int64_t chunk = divideUp(kElementsAtOnce, width);
    shareOut(workers, size / width, width, [&](Range part, int) {
      for (int64_t row = part.begin; row < part.end; row += chunk) finish(row, std::min(chunk, part.end - row), width);
    });
    finish(size / width, 1, size % width);
  };
}

template <typename Entry>
Offer offerTable(const OpSite& site, InstructionSet set) {
  const Constant table = site.input(1).constant;
  const int32_t flip = flipOf(site.input(0).dtype);
  std::array<Entry, UINT8_MAX + 1> entries{};
  for (size_t bits = 0; bits < entries.size(); ++bits)
    entries[bits] = reinterpret_cast<const Entry*>(table.tensor().bytes())[bits ^ flip];
  return offerMap<uint8_t, Entry>(
      site, [entries, &kernels = byteKernels(set)](const uint8_t* in, Entry* out, int64_t count) {
        if constexpr (sizeof(Entry) == 1) {
          kernels.lookUp(in, out, count, entries.data());
        } else {
          std::transform(in, in + count, out, [&entries](uint8_t bits) { return entries[bits]; });
        }
      });
}

}  // namespace

Offer offerDequantize(const OpSite& site, const ops::Dequantize& dequantize, InstructionSet set) {
  const std::optional<ByteLine> line = byteLineOf(dequantize.quantization, site.input(0).dtype);
  if (!line) return refuseUnlessBytes();
  if (std::optional<Offer> sum = offerSumOfBytes(site, *line, set)) return std::move(*sum);
  return offerMap<uint8_t, float>(
      site, [line = *line, kernel = byteKernels(set).dequantize](const uint8_t* in, float* out, int64_t count) {
        kernel(in, out, count, line);
      });
}

Offer offerQuantize(const OpSite& site, const ops::Quantize& quantize, InstructionSet set) {
  const std::optional<ByteRange> range = byteRangeOf(quantize.levels);
  if (!range || !isFloat(site.input(0))) return refuseUnlessBytes();
  return offerMap<float, uint8_t>(
      site, [factor = 1 / quantize.scale, range = *range, kernel = byteKernels(set).quantize](
                const float* in, uint8_t* out, int64_t count) { kernel(in, out, count, factor, range); });
}

Offer offerQuantizeToEven(const OpSite& site, const QuantizeToEven& quantize, InstructionSet set) {
  return offerMap<float, uint8_t>(
      site, [quantize, kernel = byteKernels(set).quantizeToEven](const float* in, uint8_t* out, int64_t count) {
        kernel(in, out, count, quantize.divisor, quantize.range);
      });
}

Offer offerQuantizeToRange(const OpSite& site, const QuantizeToRange& quantize, InstructionSet set) {
  return offerKernel(site, "Quantize", RangeQuantizer{quantize.range, &byteKernels(set)});
}

Offer offerRoundToRange(const OpSite& site, const ops::RoundToRange& round, InstructionSet set) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  const Shape& shape = *site.input(0).shape;
  const int64_t run = round.byImage ? elementCount(shape) / shape.front() : shape.back();
  return offerKernel(
      site, "RoundToRange",
      [range = round.range, run, &kernels = byteKernels(set)](Inputs inputs, Outputs outputs, Workers& workers) {
        auto* bytes = reinterpret_cast<uint8_t*>(workers.scratch(run));
        for (int64_t at = 0; at < inputs[0].size(); at += run)
          roundRun(kernels, range, inputs[0].data<float>() + at, bytes, outputs[0].data<float>() + at, run);
      });
}

Offer offerRescale(const OpSite& site, const ops::Rescale& rescale, InstructionSet set) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  if (!byteRangeOf(rescale.levels) || rescale.rounding == ops::Rounding::Wide) return refuseUnlessBytes();
  const bool hasBias = site.op().inputs.size() > 1;
  if (hasBias && (!site.input(1).constant || site.input(1).dtype != DType::Int32))
    return Offer::refuse("it needs a constant bias of int32");
  constexpr int64_t kAnyWidth = 64;  // where all channels are alike
  const Shape& shape = *site.input(0).shape;
  const int64_t width = hasBias || rescale.factors.size() > 1 ? (shape.empty() ? 1 : shape.back()) : kAnyWidth;
  return site.offer("Rescale", [&rescale, bias = hasBias ? site.input(1).constant : Constant(), width, set] {
    return rescaleKernel(PackedEnding(rescale, bias ? bias.tensor().integers() : std::vector<int64_t>(), width, set),
                         width);
  });
}

Offer offerLookup(const OpSite& site, const ops::Lookup& /*lookup*/, InstructionSet set) {
  if (!isByte(site.input(0).dtype) || !site.input(1).constant) return refuseUnlessBytes();
  if (isFloat(site.input(1))) return offerTable<float>(site, set);
  return isByte(site.input(1).dtype) ? offerTable<uint8_t>(site, set) : refuseUnlessBytes();
}

}  // namespace opscope::simd
