#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::onnx::repair {

/// Replaces each call of a local function by its nodes. What analysis knows of a node then holds wherever it runs,
/// which is not so in a function that has several callers.
rewrite::Rewritten withCallsInlined(const Graph& graph);

/// Replaces each If whose condition never changes by the nodes of the branch that it takes. Calls must have been
/// inlined.
rewrite::Rewritten withoutDecidedBranches(const Graph& graph, const Evaluator& evaluator);

}  // namespace opscope::onnx::repair
