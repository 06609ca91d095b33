#include "app/cli/tryouts.hpp"

#include <nlohmann/json.hpp>

#include "app/cli/interruptible.hpp"

namespace opscope::cli {

Option runFlag() {
  return flag("--run", "Also run it on the real runtime, which is installed if need be, and compare with reference");
}

RealRuntime installedForTryout(const std::string& name) {
  RealRuntime runtime;
  // npm's own lines would bury the answer. The `install` command shows them.
  if (needsInstall(whyNotTried(name))) printMessage("note", "installing " + name + " with npm");
  untilInterrupted([&](const std::stop_token& stop) { runtime = madeReady(name, {}, stop); });
  return runtime;
}

void warnOfGaps(const Tryout& tryout) {
  for (const Tryout::Run& run : tryout.runs) {
    if (run.outcome == Tryout::Outcome::NotTried || run.outcome == Tryout::Outcome::NotCompared)
      printMessage("warning", run.text);
  }
}

Json jsonOf(const Tryout& tryout) {
  const Tryout::Run& worst = tryout.worst();
  const std::optional<double> largest = tryout.largestDifference();
  return {{"runtime", tryout.runtime},
          {"outcome", nameOf(worst.outcome)},
          {"node", worst.nodes.empty() ? Json() : Json(worst.nodeName)},
          {"largest_difference", largest ? Json(*largest) : Json()},
          {"detail", worst.text}};
}

}  // namespace opscope::cli
