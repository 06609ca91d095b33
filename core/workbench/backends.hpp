#pragma once

#include "core/lower/lower.hpp"
#include "core/runtime/backend.hpp"
#include "core/workbench/engine.hpp"

namespace opscope {

/// Our own backends, in the order of fallback.
const std::vector<const Backend*>& ownBackends();
/// Folds constants on the reference backend.
const Evaluator& constantEvaluator();
std::vector<LowerInput> lowerInputsOf(const std::vector<Feed>& feeds);

}  // namespace opscope
