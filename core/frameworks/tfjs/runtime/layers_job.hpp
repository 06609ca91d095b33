#pragma once

#include "core/hosts/session.hpp"

namespace opscope::tfjs {

/// A Layers model as its file describes it, for resources/scripts/tfjs/layers_job.js. Throws unless exactly the
/// model's inputs are fed.
hosts::Job layersJobOf(const Graph& graph, const std::vector<TensorRef>& feeds, const std::vector<TensorRef>& fetches);

}  // namespace opscope::tfjs
