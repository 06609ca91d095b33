#pragma once

#include "core/backends/simd/instruction_set.hpp"
#include "core/runtime/backend.hpp"

namespace opscope {

/// Fused Highway micro-kernels, on `simd::chosenInstructionSet()`.
const Backend& simdBackend();

/// The same on one of `simd::availableInstructionSets()`. Throws for any other.
const Backend& simdBackend(simd::InstructionSet set);

}  // namespace opscope
