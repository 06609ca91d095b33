#pragma once

#include "core/targets/target.hpp"

// Faults that only some data meets. WebGL and WebGPU compute with int32 values as floats, which hold whole numbers only
// up to 2^24. The TopK of wasm before 3.8.0 puts equal values in any order.
namespace opscope::tfjs {

/// Where a constant shows that a node meets such an integer on the GPU.
std::optional<Finding> largeIntegerFinding(const NodeView& view);

/// For each such fault of the backend, a note that names the nodes at risk.
std::vector<std::string> dataNotes(const Subject& subject, const std::vector<NodeAnswer>& answers,
                                   std::string_view variant, Release release);

}  // namespace opscope::tfjs
