#pragma once

#include "core/targets/report.hpp"

namespace opscope::rewrite {

/// Two analyses of one graph. A target is asked about the likely shapes, but a rewrite may build in only the certain
/// ones, so that a model with a dynamic batch or size keeps it.
struct Knowledge {
  Subject likely;
  Subject certain;

  /// `likelyInputs` gives shapes to inputs that the graph leaves open; a dynamic batch is otherwise likely to be 1.
  Knowledge(const std::shared_ptr<const Graph>& graph, const std::vector<LowerInput>& likelyInputs,
            const Evaluator& evaluator);

  const Graph& graph() const { return *certain.graph; }
};

}  // namespace opscope::rewrite
