#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::rewrite {

/// Replaces a Dequantize of constants by one constant. Where one scale and one offset give the same values, that stays
/// in 8 or 16 bits, which a TF.js file can hold and a GraphDef cannot.
std::optional<Patch> asQuantizedWeight(const Knowledge& known, NodeId id, const Evaluator& evaluator);

}  // namespace opscope::rewrite
