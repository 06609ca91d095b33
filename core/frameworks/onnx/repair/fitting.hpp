#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::onnx::repair {

/// The model within the target's limits, and with its faulty nodes replaced. It keeps its own opset, or gets the
/// target's highest, unless another leaves fewer faults.
rewrite::Rewritten fitted(const std::shared_ptr<const Graph>& graph, const Target& target,
                          const rewrite::RewriteSettings& settings);

/// Goes on from a step: takes the next one's graph, without its dead nodes, and adds its changes.
void append(rewrite::Rewritten& steps, rewrite::Rewritten next);

}  // namespace opscope::onnx::repair
