#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::rewrite {

/// Replaces each If, Case and Switch whose condition never changes by the side that it takes. Calls are inlined first,
/// since a condition may be passed to them. Throws where an output lies on a side that is never taken.
Rewritten withoutDecidedBranches(const Graph& graph, const Evaluator& evaluator);

}  // namespace opscope::rewrite
