#pragma once

#include "app/cli/output.hpp"
#include "core/runtime/timing_note.hpp"

namespace opscope::cli {

/// Adds "renderer", "software_rendering", "total_only" and "sampled" to an object of times, where they apply.
void addTiming(Json& json, const Timing& timing);
/// Prints the note on those times, where they need one.
void printTimingNote(const Timing& timing);

}  // namespace opscope::cli
