#pragma once

#include "core/convert/conversion.hpp"
#include "core/framework/translation.hpp"
#include "core/workbench/engine/runtimes.hpp"

// Models for targets and runtimes of another dialect, by way of the program.
namespace opscope {

/// Converted to the target's dialect and repaired for it, as `fix` would. Throws where it cannot be converted.
convert::Converted convertedFor(const Graph& graph, const NamedTarget& target, const convert::Settings& settings);

/// Whether that runtime runs the model only after a conversion in memory. Quick enough for the GUI thread.
bool runsConverted(std::string_view backend, const Graph& graph);

/// For such a runtime. Its steps and errors name the nodes of the plan's own graph.
std::unique_ptr<Runner> makeConvertedRunner(const ChosenRuntime& chosen, const RunPlan& plan,
                                            const std::stop_token& stop);

}  // namespace opscope
