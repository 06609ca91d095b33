#pragma once

#include "core/backends/simd/integer/packed_ending.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// `zero` is the input's, where that is known before the run.
Kernel makeIntegerConvolution(const IntegerLayer& layer, const Epilogue& epilogue, int32_t zero, InstructionSet set);
Kernel makeIntegerDepthwise(const IntegerLayer& layer, const Epilogue& epilogue, InstructionSet set);

}  // namespace opscope::simd
