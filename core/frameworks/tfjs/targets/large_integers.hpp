#pragma once

#include "core/targets/target.hpp"

// WebGL and WebGPU compute with int32 values as floats, which hold whole numbers only up to 2^24.
namespace opscope::tfjs {

/// Where a constant shows that a node meets such a value on the GPU.
std::optional<Finding> largeIntegerFinding(const NodeView& view);
/// Names the nodes at which only the data can show it. Nothing where there are none.
std::optional<std::string> largeIntegerNote(const Subject& subject, const std::vector<NodeAnswer>& answers);

}  // namespace opscope::tfjs
