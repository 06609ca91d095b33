#pragma once

#include "core/workbench/profiling/profile_table.hpp"

namespace opscope {

/// A line for each row of the table's outline, but none for a whole loop, so that the lines add up. No text in it can
/// be taken for a formula.
std::string csvOf(const ProfileTable& table);
/// Chrome's trace format: the newest frames end to end, each over its stages and steps.
std::string chromeTraceOf(const Recording& recording);

}  // namespace opscope
