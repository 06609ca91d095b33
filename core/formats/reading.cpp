#include "core/formats/reading.hpp"

#include <algorithm>

#include "core/tensor/limits.hpp"

namespace opscope {

Tensor tensorIn(const Blob& blob, DType dtype, Shape shape) {
  const size_t each = elementSize(dtype);
  if (each == 0) fail("a {} tensor cannot be stored as plain bytes", dtypeName(dtype));
  if (dtype == DType::Bool) {  // a bool that is neither 0 nor 1 must never be read
    Tensor flags = Tensor::copyOf(dtype, std::move(shape), blob.bytes);
    std::ranges::transform(blob.bytes, flags.bytes(), [](std::byte flag) { return std::min(flag, std::byte{1}); });
    return flags;
  }
  const bool aligned = reinterpret_cast<uintptr_t>(blob.bytes.data()) % each == 0;
  if (aligned && !blob.bytes.empty() && blob.bytes.size() == checkedByteSize(dtype, shape)) {
    return Tensor::view(dtype, std::move(shape), blob.bytes.data(), blob.owner);
  }
  return Tensor::copyOf(dtype, std::move(shape), blob.bytes);
}

void checkNodeCount(size_t count) {
  if (count > static_cast<size_t>(limits().nodes)) {
    fail("it has more nodes than the limit of {}. If that is intended, raise --max-nodes", limits().nodes);
  }
}

void failOutsideFolder(const std::string& relativePath) {
  fail("the path '{}' leads outside the model's folder. Copy the file into the folder, and name it there",
       relativePath);
}

void checkRank(size_t rank) {
  constexpr size_t kMostAxes = 254;  // TensorFlow's own limit
  if (rank > kMostAxes) fail("a shape has {} axes, so the file is damaged. Download or export it again", rank);
}

}  // namespace opscope
