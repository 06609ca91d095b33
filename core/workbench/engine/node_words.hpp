#pragma once

#include "core/program/program.hpp"
#include "core/workbench/engine/document.hpp"

namespace opscope {

/// Fills in each node's `work` and `place`. A model with skip connections has blocks, and any other has layers.
void putNodesIntoWords(const Program& program, std::vector<NodeReport>& reports);

}  // namespace opscope
