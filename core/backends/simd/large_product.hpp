#pragma once

#include "core/backends/simd/instruction_set.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// For a MatMul by one constant matrix. In a model so large that a packed copy of its weights would matter, they are
/// read where they lie. Nothing for any other model.
std::optional<Offer> offerLargeProduct(const OpSite& site, InstructionSet set);

}  // namespace opscope::simd
