#pragma once

#include "core/rewrite/repair.hpp"
#include "core/workbench/engine/model_inputs.hpp"

// The part of a model that the user asks about, which `check`, `fix` and `cut` must agree on.
namespace opscope {

/// What the request's outputs need, with its tensors as inputs. They are still found by their old names.
Graph askedPart(const Graph& graph, const RunRequest& request);

/// One value for all of a tensor, such as 0 for a learning phase.
struct Pin {
  std::string name;
  double value = 0;
};

/// The graph with those tensors as constants. What the request says about them, which can only be a shape, is used
/// and taken out of it.
Graph withPins(Graph graph, const std::vector<Pin>& pins, RunRequest& request);

/// The asked part, without the branches that are never taken. A graph that cannot be rewritten is returned as it is.
Graph withBranchesFolded(const Graph& graph, const RunRequest& request);

}  // namespace opscope
