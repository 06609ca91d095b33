#pragma once

#include "core/workbench/engine/document.hpp"

namespace opscope {

/// A different name for each step: "landmarks · block 4 · depthwise 5×5 · 28×28×144". Its parts are the stage, the
/// place, the work and the result's shape, as far as the step has them. A name that comes again ends in "#2".
std::vector<std::string> nameSteps(const Document& document, const std::vector<StepInfo>& steps);
/// "loop 2", from the name of that loop's own step.
std::string nameOfWhole(const std::string& stepName);
/// The index of the section that holds the first of these nodes, or -1.
int stageOf(const Document& document, const std::vector<NodeId>& nodes);

}  // namespace opscope
