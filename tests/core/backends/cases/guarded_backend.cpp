#include "tests/core/backends/cases/guarded_backend.hpp"

#include <cstring>

#include "core/tensor/error.hpp"

namespace opscope::test {
namespace {

constexpr size_t kMargin = 512;
constexpr int kPoison = 0xFF;  // four of these are a NaN

bool isPlain(const Tensor& tensor) { return elementSize(tensor.dtype()) != 0; }

Tensor poisonedLike(const Tensor& tensor) {
  if (!isPlain(tensor)) return tensor;
  const std::shared_ptr<std::byte> memory = allocateAligned(tensor.byteSize() + 2 * kMargin);
  std::memset(memory.get(), kPoison, tensor.byteSize() + 2 * kMargin);
  return Tensor::view(tensor.dtype(), tensor.shape(), memory.get() + kMargin, memory);
}

void copyElements(const Tensor& from, Tensor& to) {
  if (isPlain(to) && to.size() > 0) {
    std::memcpy(to.bytes(), from.bytes(), to.byteSize());
  } else {
    to = from;
  }
}

void checkMargins(const Tensor& guarded) {
  static const std::vector<unsigned char> untouched(kMargin, kPoison);
  if (std::memcmp(guarded.bytes() - kMargin, untouched.data(), kMargin) != 0 ||
      std::memcmp(guarded.bytes() + guarded.byteSize(), untouched.data(), kMargin) != 0) {
    fail("the kernel wrote outside a tensor of shape {}", shapeText(guarded.shape()));
  }
}

void runGuarded(const Kernel& kernel, std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
  std::vector<Tensor> guardedInputs;
  std::vector<Tensor> guardedOutputs;
  for (const Tensor& input : inputs) {
    guardedInputs.push_back(poisonedLike(input));
    if (input.size() > 0) copyElements(input, guardedInputs.back());
  }
  for (const Tensor& output : outputs) guardedOutputs.push_back(poisonedLike(output));
  kernel(guardedInputs, guardedOutputs, workers);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!isPlain(inputs[i]) || inputs[i].size() == 0) continue;
    checkMargins(guardedInputs[i]);
    if (std::memcmp(guardedInputs[i].bytes(), inputs[i].bytes(), inputs[i].byteSize()) != 0)
      fail("the kernel changed its input {}", i);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (isPlain(outputs[i])) checkMargins(guardedOutputs[i]);
    copyElements(guardedOutputs[i], outputs[i]);
  }
}

}  // namespace

Offer GuardedBackend::prepare(const OpSite& site) const {
  Offer offer = inner_.prepare(site);
  if (!offer.build) return offer;
  offer.build = [build = offer.build]() -> Kernel {
    return [kernel = build()](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      runGuarded(kernel, inputs, outputs, workers);
    };
  };
  return offer;
}

}  // namespace opscope::test
