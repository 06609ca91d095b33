#pragma once

#include <optional>

#include "core/workbench/profiling/recording.hpp"

namespace opscope {

/// The report's summary, frame history, timeline and tables, as HTML.
std::string profileSection(const Recording& recording, const std::optional<Recording>& baseline);

}  // namespace opscope
