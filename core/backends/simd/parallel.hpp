#pragma once

#include <algorithm>
#include <cstdint>

#include "core/runtime/workers.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/tensor.hpp"

namespace opscope::simd {

constexpr int64_t divideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr int64_t roundUp(int64_t value, int64_t multiple) { return divideUp(value, multiple) * multiple; }

struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  /// One of `parts` nearly equal parts.
  Range part(int64_t index, int64_t parts) const {
    return {begin + size() * index / parts, begin + size() * (index + 1) / parts};
  }
  /// From units of `factor` elements to elements, of which there are `limit`.
  Range scaled(int64_t factor, int64_t limit) const { return {begin * factor, std::min(end * factor, limit)}; }
};

/// The step's scratch memory. Throws above `limits().tensorBytes`, since a model file sets the size.
inline float* scratchFloats(Workers& workers, int64_t count) {
  if (count > limits().tensorBytes / int64_t{sizeof(float)}) checkedByteSize(DType::Float32, {count});
  return reinterpret_cast<float*>(workers.scratch(count * sizeof(float)));
}

/// Shares [0, count) between the threads as work(range, thread), where `thread` is below workers.count().
/// `itemCost` is about the number of elements that one item reads. Small jobs stay on the calling thread.
template <typename Work>
void shareOut(Workers& workers, int64_t count, int64_t itemCost, const Work& work) {
  constexpr int64_t kCostWorthAThread = 8192;  // a few microseconds, against about one to hand work over
  const int64_t parts = std::min({int64_t{workers.count()}, count, count * itemCost / kCostWorthAThread});
  const Range all{0, count};
  if (parts > 1) {
    workers.forEach(static_cast<int>(parts), [&](int thread) { work(all.part(thread, parts), thread); });
  } else if (count > 0) {
    work(all, 0);
  }
}

}  // namespace opscope::simd
