#pragma once

#include "core/workbench/compare/comparing.hpp"
#include "core/workbench/tracking/pipeline_run.hpp"

// Comparing and profiling a whole document, which is one model or the stages of a pipeline. Node ids, also those of
// a NodeError, are the document's.
namespace opscope {

/// A model, or one stage of a pipeline, with the tensors that it is fed.
struct FrozenStage {
  std::shared_ptr<const Graph> graph;
  BoundRequest request;
  NodeId firstNode = 0;
  std::string prefix;  ///< of its nodes' names in the document
};
using FrozenInput = std::vector<FrozenStage>;

/// Tracks one frame, and keeps the stages that ran on it. Those that run for each hand keep the last hand's inputs.
FrozenInput freezeFrame(const std::string& pipeline, TrackSettings settings, const Frame& frame,
                        const std::stop_token& stop = {});

/// Each stage gets the same inputs on both sides. A second contender without a graph runs the same one as the first.
Comparison compareStages(const FrozenInput& input, const RunSettings& first, const Contender& second,
                         const std::stop_token& stop = {});

/// A column's `error` is that of the first stage that it could not run, and its times are those of the others.
std::vector<BackendProfile> profileStages(const FrozenInput& input, const std::vector<std::string>& backends,
                                          const RunSettings& settings, int runs, const std::stop_token& stop = {});

}  // namespace opscope
