#pragma once

#include "core/backends/simd/layer.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// A 3x3 convolution by Winograd's method, which needs up to four times fewer multiplications. Empty where that would
/// not pay, or where the sums must be exact. It reads the weights.
Kernel makeWinogradKernel(const Layer& layer, InstructionSet set);

}  // namespace opscope::simd
