// The ops that fold many elements into one: depthwise convolution, pooling, reductions and softmax.
#include <limits>

#include "core/backends/eigen/arrays.hpp"
#include "core/backends/eigen/handlers.hpp"

namespace opscope::eigen {
namespace {

using ops::ReduceKind;

/// Calls compute(pixel, its channels) for each output pixel.
template <typename Compute>
void forEachPixel(const ops::WindowGeometry& geometry, Tensor& output, Workers& workers, const Compute& compute) {
  const int64_t channels = geometry.outChannels;
  float* const result = output.data<float>();
  inParts(workers, outputPixels(geometry), geometry.y.kernel * geometry.x.kernel * channels,
          [&](int64_t begin, int64_t end, int) {
            for (int64_t pixel = begin; pixel < end; ++pixel) compute(pixel, Out(result + pixel * channels, channels));
          });
}

void convolveDepthwise(const ops::WindowGeometry& geometry, std::span<const Tensor> inputs, Tensor& output,
                       Workers& workers) {
  const float* const input = inputs[0].data<float>();
  const float* const weights = inputs[1].data<float>();
  const float* const bias = inputs.size() > 2 ? inputs[2].data<float>() : nullptr;
  const int64_t depth = geometry.inChannels;
  const int64_t multiplier = geometry.outChannels / depth;
  forEachPixel(geometry, output, workers, [&](int64_t pixel, Out sum) {
    sum.setZero();
    forEachTap(geometry, pixel, [&](int64_t tap, int64_t source) {
      const In values(input + source * depth, depth);
      const In factors(weights + tap * sum.size(), sum.size());
      if (multiplier == 1) {
        sum += values * factors;
        return;
      }
      for (int64_t i = 0; i < depth; ++i)
        sum.segment(i * multiplier, multiplier) += values[i] * factors.segment(i * multiplier, multiplier);
    });
    if (bias != nullptr) sum += In(bias, sum.size());
  });
}

void fold(ReduceKind kind, const In& values, Out& result) {
  switch (kind) {
    case ReduceKind::Max: result = result.max(values); break;
    case ReduceKind::Min: result = result.min(values); break;
    case ReduceKind::Prod: result *= values; break;
    default: result += values;
  }
}

float foldAll(ReduceKind kind, const In& values) {
  switch (kind) {
    case ReduceKind::Max: return values.maxCoeff();
    case ReduceKind::Min: return values.minCoeff();
    case ReduceKind::Prod: return values.prod();
    default: return values.sum();
  }
}

void pool(const ops::WindowGeometry& geometry, bool averages, const float* input, Tensor& output, Workers& workers) {
  forEachPixel(geometry, output, workers, [&](int64_t pixel, Out result) {
    result.setConstant(averages ? 0 : -std::numeric_limits<float>::infinity());
    float taps = 0;
    forEachTap(geometry, pixel, [&](int64_t /*tap*/, int64_t source) {
      fold(averages ? ReduceKind::Sum : ReduceKind::Max, In(input + source * result.size(), result.size()), result);
      ++taps;
    });
    if (averages && taps > 0) result /= taps;
  });
}

/// Folds the middle axis of [outer, length, inner].
struct Pass {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

/// One pass for each run of reduced axes, and at least one.
std::vector<Pass> passesOf(const Shape& shape, const std::vector<bool>& reduced) {
  std::vector<Pass> passes;
  int64_t outer = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) {
      outer *= shape[axis];
      continue;
    }
    if (passes.empty() || passes.back().outer != outer) passes.push_back({.outer = outer});
    passes.back().length *= shape[axis];
    passes.back().inner = productOf(shape, axis + 1, shape.size());
  }
  if (passes.empty()) passes.push_back({.inner = outer});
  return passes;
}

/// Halving the run keeps the rounding error of a long sum small.
void foldRows(ReduceKind kind, const float* first, int64_t rows, int64_t stride, Out result) {
  constexpr int64_t kMostRowsInTurn = 1024;
  const int64_t half = rows / 2;
  if (rows > kMostRowsInTurn) {
    Eigen::ArrayXf rest(result.size());
    foldRows(kind, first, half, stride, result);
    foldRows(kind, first + half * stride, rows - half, stride, Out(rest.data(), rest.size()));
    fold(kind, In(rest.data(), rest.size()), result);
    return;
  }
  result = In(first, result.size());
  for (int64_t row = 1; row < rows; ++row) fold(kind, In(first + row * stride, result.size()), result);
}

void runPass(ReduceKind kind, const Pass& pass, const float* input, float* output, Workers& workers) {
  constexpr int64_t kLongestPlainRun = 4096;
  inParts(workers, pass.outer * pass.inner, pass.length, [&](int64_t begin, int64_t end, int) {
    while (begin < end) {
      const int64_t column = begin % pass.inner;
      const int64_t count = std::min(end - begin, pass.inner - column);
      const float* const first = input + (begin - column) * pass.length + column;
      if (pass.inner == 1 && pass.length <= kLongestPlainRun) {
        output[begin] = foldAll(kind, In(first, pass.length));
      } else {
        foldRows(kind, first, pass.length, pass.inner, Out(output + begin, count));
      }
      begin += count;
    }
  });
}

void reduce(ReduceKind kind, const std::vector<Pass>& passes, const Tensor& input, Tensor& output, Workers& workers) {
  const int64_t largest = passes.size() > 1 ? passes[0].outer * passes[0].inner : 0;
  auto* const scratch = reinterpret_cast<float*>(workers.scratch(2 * largest * sizeof(float)));
  const float* source = input.data<float>();
  for (size_t i = 0; i < passes.size(); ++i) {
    float* const target = i + 1 == passes.size() ? output.data<float>() : scratch + i % 2 * largest;
    runPass(kind, passes[i], source, target, workers);
    source = target;
  }
  const int64_t folded = input.size() / output.size();
  if (kind == ReduceKind::Mean) Out(output.data<float>(), output.size()) /= static_cast<float>(folded);
}

void softmax(bool logarithm, const Tensor& input, Tensor& output, Workers& workers) {
  const int64_t width = input.shape().back();
  inParts(workers, input.size() / width, 8 * width, [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      const In logits(input.data<float>() + row * width, width);
      Out result(output.data<float>() + row * width, width);
      const float largest = logits.maxCoeff();
      result = (logits - largest).exp();
      const float sum = result.sum();
      if (logarithm) {
        result = logits - largest - std::log(sum);
      } else {
        result /= sum;
      }
    }
  });
}

}  // namespace

Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& conv) {
  const ops::WindowGeometry geometry = conv.geometry(*site.input(0).shape, *site.input(1).shape);
  return offerKernel(site, "depthwise conv",
                     [geometry](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       convolveDepthwise(geometry, inputs, outputs[0], workers);
                     });
}

Offer offerPool(const OpSite& site, const ops::Pool2D& pooling) {
  const ops::WindowGeometry geometry = pooling.geometry(*site.input(0).shape);
  const bool averages = pooling.kind == ops::PoolKind::Average;
  return offerKernel(site, std::string(pooling.name()),
                     [=](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       pool(geometry, averages, inputs[0].data<float>(), outputs[0], workers);
                     });
}

Offer offerReduce(const OpSite& site, const ops::Reduce& reduction) {
  const ReduceKind kind = reduction.kind;
  if (kind == ReduceKind::All || kind == ReduceKind::Any) return refuseUnknownOp(site);
  if (!site.input(1).constant) return Offer::refuse("it needs constant axes");
  const Shape& shape = *site.input(0).shape;
  const std::vector<Pass> passes =
      passesOf(shape, ops::Reduce::reducedAxes(shape.size(), site.input(1).constant.tensor()));
  return offerKernel(site, std::string(reduction.name()),
                     [=](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       reduce(kind, passes, inputs[0], outputs[0], workers);
                     });
}

Offer offerSoftmax(const OpSite& site, const ops::Softmax& operation) {
  const bool logarithm = operation.logarithm;
  return offerKernel(site, std::string(operation.name()),
                     [=](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       softmax(logarithm, inputs[0], outputs[0], workers);
                     });
}

}  // namespace opscope::eigen
