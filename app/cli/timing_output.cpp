#include "app/cli/timing_output.hpp"

#include <nlohmann/json.hpp>

namespace opscope::cli {

void addTiming(Json& json, const Timing& timing) {
  if (!timing.renderer.empty()) json.update({{"renderer", timing.renderer}, {"software_rendering", timing.isSoftware}});
  if (timing.isTotalOnly) json["total_only"] = true;
  if (timing.isSampled) json["sampled"] = true;
}

void printTimingNote(const Timing& timing) {
  if (const std::string note = timingNote(timing); !note.empty()) printMessage("note", note);
}

}  // namespace opscope::cli
