#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {

KernelFamilies allKernelFamilies() {
  KernelFamilies all;
  for (const auto list : {
           choiceFamilies,
           convolutionFamilies,
           elementwiseFamilies,
           imageFamilies,
           movementFamilies,
           quantizedFamilies,
           sequenceFamilies,
       }) {
    for (KernelFamily& family : list()) all.push_back(std::move(family));
  }
  return all;
}

int64_t KernelCase::channels() { return oneIn(2) ? between(1, 9) : oneOf({8, 15, 16, 17, 24, 32, 33, 48, 67}); }

Shape KernelCase::shape(int64_t leastRank, int64_t mostRank) {
  Shape sizes(between(leastRank, mostRank));
  const int64_t longest = oneIn(6) ? 19 : 6;  // some are large enough to be shared between threads
  for (int64_t& size : sizes) size = between(1, longest);
  if (!sizes.empty()) sizes.back() = channels();
  return sizes;
}

ValueId KernelCase::input(const Tensor& tensor) {
  inputs.push_back(tensor);
  return builder.input(tensor.dtype(), tensor.shape());
}

ValueId KernelCase::input(const Shape& shape, float low, float high) {
  return input(randomFloats(random, shape, low, high));
}

ValueId KernelCase::weights(const Shape& shape) { return builder.constant(randomFloats(random, shape)); }

}  // namespace opscope::test
