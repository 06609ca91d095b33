#pragma once

#include "core/frameworks/tfjs/targets/layers/layer_call.hpp"

namespace opscope::tfjs {

/// What the survey of kernels knows about the sizes with which a layer calls its main kernel. `target` is asked about
/// the node of a graph model that makes the same call.
std::vector<Finding> findingsOnSizes(const LayerCall& call, const Target& target);

}  // namespace opscope::tfjs
