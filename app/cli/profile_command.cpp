#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/files.hpp"
#include "core/workbench/profile.hpp"

namespace opscope::cli {
namespace {

std::vector<std::string> nodeNames(const Graph& graph, const StepInfo& step) {
  std::vector<std::string> names;
  names.reserve(step.nodes.size());
  for (const NodeId id : step.nodes) names.push_back(graph.node(id).name);
  return names;
}

Json jsonOf(const Graph& graph, const Profile& profile) {
  Json steps = Json::array();
  for (const auto& [info, medianMs] : profile.steps) {
    steps.push_back({{"nodes", nodeNames(graph, info)},
                     {"kernel", info.kernel},
                     {"backend", info.backend},
                     {"median_ms", medianMs},
                     {"multiply_adds", info.multiplyAdds},
                     {"bytes", info.bytes}});
    if (!info.fallbackReason.empty()) steps.back()["fallback_reason"] = info.fallbackReason;
  }
  return {{"min_ms", profile.minMs},
          {"median_ms", profile.medianMs},
          {"warm_up_ms", profile.warmUpMs},
          {"runs", profile.runs},
          {"steps", steps}};
}

/// Chrome's trace format, with the steps' median times laid end to end.
Json traceOf(const Graph& graph, const Profile& profile) {
  Json events = Json::array();
  double microseconds = 0;
  for (const auto& [info, medianMs] : profile.steps) {
    events.push_back({{"name", info.kernel},
                      {"cat", info.backend},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", microseconds},
                      {"dur", medianMs * 1000},
                      {"args", {{"nodes", nodeNames(graph, info)}}}});
    microseconds += medianMs * 1000;
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ms"}};
}

void printProfile(const Graph& graph, Profile profile) {
  std::ranges::stable_sort(profile.steps, std::greater(), &StepProfile::medianMs);
  std::vector<std::vector<std::string>> rows{{"ms", "%", "GFLOP/s", "backend", "kernel", "nodes"}};
  for (const auto& [info, ms] : profile.steps) {
    rows.push_back(
        {fmt::format("{:.3f}", ms), fmt::format("{:.1f}", 100 * ms / profile.medianMs),
         info.multiplyAdds > 0 ? fmt::format("{:.1f}", 2e-6 * static_cast<double>(info.multiplyAdds) / ms) : "",
         info.backend + (info.fallbackReason.empty() ? "" : " (fallback)"), info.kernel,
         abridged(nodeNames(graph, info), 1)});
  }
  printTable(rows);
  printLine(fmt::format("\n{} runs: fastest {:.3f} ms, median {:.3f} ms; warm-up {:.3f} ms", profile.runs,
                        profile.minMs, profile.medianMs, profile.warmUpMs));
}

Status run(const Arguments& arguments) {
  const auto runs = static_cast<int>(arguments.integer("--runs", 20, 1, 1'000'000));
  refuseToOverwrite(arguments.text("MODEL"), arguments.text("--trace"));
  const auto graph = openModel(arguments, arguments.text("MODEL"));
  const BoundRequest request = boundRequestOf(*graph, arguments);
  const auto runner = makeRunner(*graph, request.feeds, request.fetches, runSettingsOf(arguments));
  const Profile profile = profileRunner(*runner, request.tensors, runs);
  if (arguments.has("--trace")) writeFileAtomically(arguments.text("--trace"), jsonText(traceOf(*graph, profile), -1));
  if (arguments.has("--json")) {
    printLine(jsonText(jsonOf(*graph, profile)));
  } else {
    printProfile(*graph, profile);
  }
  return Status::Yes;
}

}  // namespace

Command profileCommand() {
  return Command{"profile",
                 "Time each step of a model",
                 "profile model.tflite --threads 1 --runs 50",
                 {modelArgument(), single("--runs", "N", "Timed runs after the warm-up (default 20)"), jsonFlag(),
                  single("--trace", "FILE", "Also save a Chrome trace")},
                 run}
      .with(tensorOptions())
      .with(backendOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
