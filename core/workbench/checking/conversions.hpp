#pragma once

#include "core/targets/check_subject.hpp"
#include "core/workbench/engine/model_inputs.hpp"

namespace opscope {

/// The asked part of a model as `fix` converts it, for each other dialect that a target takes and that it can become.
std::vector<CheckSubject::Conversion> conversionsOf(const Graph& graph, const RunRequest& request);

}  // namespace opscope
