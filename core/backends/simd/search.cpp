// The ops that find or fetch elements by their places.
#include <cmath>
#include <cstring>
#include <utility>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/parallel.hpp"
#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;

/// A tensor as [outer, length, inner].
struct AroundAxis {
  AroundAxis(const Shape& shape, const Constant& axisOperand) {
    const size_t axis = normalizeAxis(axisOperand.tensor().integerAt(0), shape.size());
    outer = productOf(shape, 0, axis);
    length = shape[axis];
    inner = productOf(shape, axis + 1, shape.size());
  }

  int64_t outer;
  int64_t length;
  int64_t inner;
};

void checkIndex(int64_t index, int64_t size) {
  if (index < 0 || index >= size) fail("its index {} is not in [0, {}). Check the input's values", index, size);
}

/// The bytes that a ScatterNd writes, in order. Exporters write an assignment to a slice element by element, so
/// neighbours are joined.
std::vector<Range> runsOf(const Shape& shape, int64_t depth, const std::vector<int64_t>& indices,
                          int64_t elementBytes) {
  const int64_t bytes = productOf(shape, depth, shape.size()) * elementBytes;
  std::vector<Range> runs;
  for (auto index = indices.begin(); index != indices.end();) {
    int64_t slice = 0;
    for (int64_t axis = 0; axis < depth; ++axis, ++index) {
      checkIndex(*index, shape[axis]);
      slice = slice * shape[axis] + *index;
    }
    if (runs.empty() || runs.back().end != slice * bytes) runs.push_back({slice * bytes, slice * bytes});
    runs.back().end += bytes;
  }
  return runs;
}

template <typename Index, size_t KnownBytes>
void gatherRuns(const AroundAxis& shape, Inputs inputs, Tensor& output) {
  const size_t bytes = KnownBytes > 0 ? KnownBytes : shape.inner * elementSize(output.dtype());
  const std::span<const Index> indices = inputs[1].values<Index>();
  for (const Index index : indices) checkIndex(index, shape.length);
  std::byte* out = output.bytes();
  for (int64_t block = 0; block < shape.outer; ++block) {
    const std::byte* in = inputs[0].bytes() + block * shape.length * bytes;
    for (const Index index : indices) std::memcpy(std::exchange(out, out + bytes), in + index * bytes, bytes);
  }
}

/// Lines that lie side by side are searched together, so that memory is read in order.
template <typename Beats>
void findExtremes(const float* in, const AroundAxis& shape, float* __restrict best, int32_t* __restrict places) {
  if (shape.inner == 1) {
    float extreme = in[0];
    *places = 0;
    for (int32_t i = 1; i < shape.length; ++i) {
      if (!Beats()(in[i], extreme)) continue;
      extreme = in[i];
      *places = i;
    }
    return;
  }
  std::copy_n(in, shape.inner, best);
  std::fill_n(places, shape.inner, 0);
  for (int32_t place = 1; place < shape.length; ++place) {
    const float* line = in + place * shape.inner;
    for (int64_t i = 0; i < shape.inner; ++i) {
      const int32_t beats = Beats()(line[i], best[i]) ? -1 : 0;
      places[i] = (place & beats) | (places[i] & ~beats);
      best[i] = Beats()(line[i], best[i]) ? line[i] : best[i];
    }
  }
}

struct Candidate {
  float value;  ///< a NaN counts as infinite, so that the order is total
  int32_t place;

  bool operator<(const Candidate& other) const {
    return value > other.value || (value == other.value && place < other.place);
  }
};

/// Keeps up to 2k candidates. Whenever it has that many it drops the worse half, and the worst that is left is then the
/// bar, which most elements fail with one comparison.
void findLargest(std::span<const float> row, int64_t k, Candidate* candidates) {
  int64_t count = 0;
  float bar = NAN;  // nothing fails it
  for (int32_t place = 0; place < std::ssize(row); ++place) {
    if (row[place] <= bar) continue;
    candidates[count++] = {std::isnan(row[place]) ? INFINITY : row[place], place};
    if (count < 2 * k) continue;
    std::nth_element(candidates, candidates + k - 1, candidates + count);
    bar = candidates[k - 1].value;
    count = k;
  }
  std::nth_element(candidates, candidates + k - 1, candidates + count);
  std::sort(candidates, candidates + k);
}

void topK(Inputs inputs, Outputs outputs, Workers& workers) {
  const int64_t length = inputs[0].shape().back();
  const int64_t k = outputs[0].shape().back();
  auto* scratch = reinterpret_cast<Candidate*>(scratchFloats(workers, 4 * k * workers.count()));
  shareOut(workers, inputs[0].size() / length, length, [&](Range part, int thread) {
    Candidate* candidates = scratch + 2 * k * thread;
    for (int64_t row = part.begin; row < part.end; ++row) {
      const std::span<const float> values = inputs[0].values<float>().subspan(row * length, length);
      findLargest(values, k, candidates);
      for (int64_t i = 0; i < k; ++i) {
        outputs[0].data<float>()[row * k + i] = values[candidates[i].place];
        outputs[1].data<int32_t>()[row * k + i] = candidates[i].place;
      }
    }
  });
}

}  // namespace

Offer offerGather(const OpSite& site, const ops::Gather& gather, InstructionSet /*set*/) {
  const DType indices = site.input(1).dtype;
  if (elementSize(site.input(0).dtype) == 0 || elementCount(*site.output().shape) == 0)
    return Offer::refuse("it moves only numbers");
  if (!site.input(2).constant || gather.batchRank(site.input(1).shape->size()) != 0 ||
      (indices != DType::Int32 && indices != DType::Int64))
    return Offer::refuse("it needs a constant axis, indices of int32 or int64, and no batch axes");
  const AroundAxis shape(*site.input(0).shape, site.input(2).constant);
  const bool areWords = shape.inner * elementSize(site.input(0).dtype) == 4;
  const auto forNarrow = areWords ? gatherRuns<int32_t, 4> : gatherRuns<int32_t, 0>;
  const auto forWide = areWords ? gatherRuns<int64_t, 4> : gatherRuns<int64_t, 0>;
  return offerKernel(site, "Gather",
                     [shape, run = indices == DType::Int32 ? forNarrow : forWide](
                         Inputs inputs, Outputs outputs, Workers&) { run(shape, inputs, outputs[0]); });
}

Offer offerScatter(const OpSite& site, const ops::ScatterNd& scatter, InstructionSet /*set*/) {
  const auto bytes = static_cast<int64_t>(elementSize(site.input(0).dtype));
  if (scatter.combine != ops::Combine::Replace || !site.input(1).constant || site.input(2).shape->empty() || bytes == 0)
    return Offer::refuse("it only replaces slices of numbers, at constant indices");
  if (elementCount(*site.input(2).shape) == 0) return Offer::refuse("it takes no tensor of size zero");
  const Shape& shape = *site.input(0).shape;
  const int64_t depth = ops::ScatterNd::depth(shape, *site.input(1).shape, *site.input(2).shape);
  return site.offer("ScatterNd", [shape, depth, bytes, indices = site.input(1).constant]() -> Kernel {
    return [runs = runsOf(shape, depth, indices.tensor().integers(), bytes)](Inputs inputs, Outputs outputs, Workers&) {
      std::copy_n(inputs[0].bytes(), inputs[0].byteSize(), outputs[0].bytes());
      const std::byte* from = inputs[2].bytes();
      for (const Range run : runs)
        std::copy_n(std::exchange(from, from + run.size()), run.size(), outputs[0].bytes() + run.begin);
    };
  });
}

Offer offerArgExtreme(const OpSite& site, const ops::ArgExtreme& extreme, InstructionSet /*set*/) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  if (!site.input(1).constant) return Offer::refuse("it needs a constant axis");
  const AroundAxis shape(*site.input(0).shape, site.input(1).constant);
  const auto find = extreme.largest ? findExtremes<std::greater<>> : findExtremes<std::less<>>;
  return offerKernel(
      site, std::string(extreme.name()), [shape, find](Inputs inputs, Outputs outputs, Workers& workers) {
        float* scratch = scratchFloats(workers, shape.inner * workers.count());
        const float* in = inputs[0].data<float>();
        auto* places = outputs[0].data<int32_t>();
        shareOut(workers, shape.outer, shape.length * shape.inner, [&](Range part, int thread) {
          for (int64_t i = part.begin; i < part.end; ++i)
            find(in + i * shape.length * shape.inner, shape, scratch + thread * shape.inner, places + i * shape.inner);
        });
      });
}

Offer offerTopK(const OpSite& site, const ops::TopK& /*topK*/, InstructionSet /*set*/) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  return offerKernel(site, "TopK", topK);
}

}  // namespace opscope::simd
