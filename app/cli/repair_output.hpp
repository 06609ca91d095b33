#pragma once

#include "app/cli/output.hpp"
#include "core/workbench/repair/pipeline_repair.hpp"

// The result of a repair or a cut as text and JSON.
namespace opscope::cli {

Json jsonOf(const Repair& repair);
Json jsonOf(const PipelineRepair& repair);
std::string textOf(const Repair& repair);
std::string textOf(const PipelineRepair& repair);

}  // namespace opscope::cli
