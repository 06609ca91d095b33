// The ops that combine neighbouring pixels without weights.
#include "core/backends/simd/kernels/pooling.hpp"

#include <cstring>

#include "core/backends/simd/integer/handlers.hpp"
#include "core/backends/simd/kernels/elementwise.hpp"
#include "core/backends/simd/parallel.hpp"
#include "core/backends/simd/reduced_axes.hpp"

namespace opscope::simd {
namespace {

/// The inputs that one output's window covers, less the padding.
struct Span {
  int64_t first = 0;
  int64_t count = 0;
};

Span spanOf(const ops::AxisGeometry& axis, int64_t output) {
  const int64_t start = output * axis.stride - axis.padBefore;
  const int64_t skipped = divideUp(std::max<int64_t>(-start, 0), axis.dilation);
  const int64_t end = std::min(axis.kernel, divideUp(axis.input - start, axis.dilation));
  return {start + skipped * axis.dilation, end - skipped};
}

std::vector<Span> spansOf(const ops::AxisGeometry& axis) {
  std::vector<Span> spans(axis.output);
  for (int64_t output = 0; output < axis.output; ++output) spans[output] = spanOf(axis, output);
  return spans;
}

/// Whether some window may lie wholly in the padding. Only the first and the last are looked at, since a file may claim
/// any number of them. One between those can miss the input only where the dilation is wider than the input.
bool mayMissInput(const ops::AxisGeometry& axis) {
  return axis.dilation > axis.input || spanOf(axis, 0).count <= 0 || spanOf(axis, axis.output - 1).count <= 0;
}

struct Pool {
  ops::WindowGeometry geometry;
  PoolingKernels::FoldBlock fold;
  bool averages;
  std::vector<Span> rows = spansOf(geometry.y);
  std::vector<Span> columns = spansOf(geometry.x);

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t channels = geometry.inChannels;
    const int64_t line = geometry.x.input * channels;
    shareOut(workers, geometry.batch * geometry.y.output, line * geometry.y.kernel, [&](Range part, int) {
      float* out = outputs[0].data<float>() + part.begin * geometry.x.output * channels;
      for (int64_t row = part.begin; row < part.end; ++row) {
        const Span y = rows[row % geometry.y.output];
        const float* in = inputs[0].data<float>() + (row / geometry.y.output * geometry.y.input + y.first) * line;
        for (const Span x : columns) {
          fold({in + x.first * channels, y.count, line * geometry.y.dilation, x.count, channels * geometry.x.dilation,
                channels},
               averages ? 1.0F / static_cast<float>(y.count * x.count) : 1, out);
          out += channels;
        }
      }
    });
  }
};

/// Blends two input rows into one, then blends along it.
struct Resampling {
  const PoolingKernels* kernels;
  bool isBilinear;
  std::vector<ops::ResizeTap> rows;
  std::vector<ops::ResizeTap> columns;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const Shape& shape = inputs[0].shape();
    const int64_t channels = shape[3];
    const int64_t line = shape[2] * channels;
    const int64_t height = std::ssize(rows);
    const int64_t outLine = std::ssize(columns) * channels;
    float* scratch = scratchFloats(workers, line * workers.count());
    shareOut(workers, shape[0] * height, outLine, [&](Range part, int thread) {
      for (int64_t row = part.begin; row < part.end; ++row) {
        const float* image = inputs[0].data<float>() + row / height * shape[1] * line;
        const ops::ResizeTap y = rows[row % height];
        const float* source = image + y.low * line;
        if (isBilinear) {
          kernels->blend(source, image + y.high * line, y.fraction, scratch + thread * line, line);
          source = scratch + thread * line;
        }
        resampleRow(source, channels, outputs[0].data<float>() + row * outLine);
      }
    });
  }

  void resampleRow(const float* in, int64_t channels, float* out) const {
    for (const ops::ResizeTap& x : columns) {
      if (isBilinear) {
        kernels->blend(in + x.low * channels, in + x.high * channels, x.fraction, out, channels);
      } else {
        std::memcpy(out, in + x.low * channels, channels * sizeof(float));
      }
      out += channels;
    }
  }
};

/// Folds the middle axis of [outer, folded, inner].
struct Reduction {
  PoolingKernels::FoldBlock fold;
  int64_t outer;
  int64_t folded;
  int64_t inner;
  float scale;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    constexpr int64_t kSlab = 64;  // channels; so that a mean over one picture can be shared out too
    const int64_t slabs = divideUp(inner, kSlab);
    const float* in = inputs[0].data<float>();
    float* out = outputs[0].data<float>();
    shareOut(workers, outer * slabs, folded * std::min(inner, kSlab), [&](Range part, int) {
      for (int64_t i = part.begin; i < part.end; ++i) {
        const int64_t channel = i % slabs * kSlab;
        fold({in + i / slabs * folded * inner + channel, 1, 0, folded, inner, std::min(kSlab, inner - channel)}, scale,
             out + i / slabs * inner + channel);
      }
    });
  }
};

bool hasBytes(const OpSite& site) {
  return isByte(site.input(0).dtype) && elementCount(*site.input(0).shape) > 0 &&
         elementCount(*site.output().shape) > 0;
}

std::optional<Fold> foldOf(ops::ReduceKind kind) {
  switch (kind) {
    case ops::ReduceKind::Sum:
    case ops::ReduceKind::Mean: return Fold::Sum;
    case ops::ReduceKind::Max: return Fold::Max;
    case ops::ReduceKind::Min: return Fold::Min;
    default: return std::nullopt;
  }
}

}  // namespace

Offer offerPool(const OpSite& site, const ops::Pool2D& pool, InstructionSet set) {
  const bool isOnBytes = hasBytes(site) && pool.kind == ops::PoolKind::Max;
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site); refusal && !isOnBytes) return *refusal;
  const ops::WindowGeometry geometry = pool.geometry(*site.input(0).shape);
  if (isOnBytes) return offerByteMaxPool(site, geometry);
  if (mayMissInput(geometry.y) || mayMissInput(geometry.x)) return Offer::refuse("a window lies wholly in the padding");
  return site.offer(std::string(pool.name()), [geometry, set, averages = pool.kind == ops::PoolKind::Average] {
    return Kernel(Pool{geometry, poolingKernels(set).folderFor(averages ? Fold::Sum : Fold::Max), averages});
  });
}

Offer offerResize(const OpSite& site, const ops::Resize& resize, InstructionSet set) {
  if (hasBytes(site) && resize.mode == ops::ResizeMode::Nearest) return offerByteResize(site, resize);
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  return site.offer(std::string(resize.name()), [resize, set, in = *site.input(0).shape, out = *site.output().shape] {
    return Kernel(Resampling{&poolingKernels(set), resize.mode == ops::ResizeMode::Bilinear, resize.taps(in[1], out[1]),
                             resize.taps(in[2], out[2])});
  });
}

Offer offerReduce(const OpSite& site, const ops::Reduce& reduce, InstructionSet set) {
  const std::optional<Fold> fold = foldOf(reduce.kind);
  if (!fold) return refuseUnknownOp(site);
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  if (!site.input(1).constant) return Offer::refuse("it needs constant axes");
  const std::optional<ReducedAxes> axes = reducedAxesOf(site);
  if (!axes) return Offer::refuse("it reduces only axes that lie next to each other");
  const Reduction kernel{poolingKernels(set).folderFor(*fold), axes->outer, axes->folded, axes->inner,
                         reduce.kind == ops::ReduceKind::Mean ? 1.0F / static_cast<float>(axes->folded) : 1};
  return site.offer(std::string(reduce.name()), [kernel] { return Kernel(kernel); });
}

Offer offerSoftmax(const OpSite& site, const ops::Softmax& softmax, InstructionSet set) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  const Kernel kernel = [function = elementwiseKernels(set).softmax, logarithm = softmax.logarithm](
                            std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    const int64_t width = inputs[0].rank() == 0 ? 1 : inputs[0].shape().back();
    shareOut(workers, inputs[0].size() / width, width, [&](Range part, int) {
      const int64_t at = part.begin * width;
      function(inputs[0].data<float>() + at, outputs[0].data<float>() + at, part.size(), width, 1, logarithm);
    });
  };
  return site.offer(std::string(softmax.name()), [kernel] { return Kernel(kernel); });
}

}  // namespace opscope::simd
