#pragma once

#include "core/rewrite/knowledge.hpp"
#include "core/rewrite/patch.hpp"

namespace opscope::rewrite {

/// Of all the node's constant operands together.
int64_t constantElementsIn(const Subject& known, const Node& node);
/// Folding must not turn a few bytes, such as a Fill, into megabytes of weights.
bool isWorthStoring(const Fact& result, int64_t constantElements);
/// Replaces the fragment's nodes whose results are certain by constants. False where it cannot run.
bool foldFragment(Patch& patch, const Evaluator& evaluator);

}  // namespace opscope::rewrite
