#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"

namespace opscope::cli {
namespace {

std::vector<tfjs::ReleaseRange> rangesOf(const std::string& backend, const std::string& kernel) {
  const tfjs::Presence& kernels = tfjsFacts().kernels.at(backend);
  return kernels.contains(kernel) ? kernels.at(kernel) : std::vector<tfjs::ReleaseRange>{};
}

std::vector<std::string> kernelsOf(const Arguments& arguments) {
  if (!arguments.has("--kernel")) return tfjsFacts().kernelNames();
  std::vector<std::string> chosen = arguments.all("--kernel");
  std::ranges::for_each(chosen, requireKernel);
  return chosen;
}

Json jsonOf(const std::vector<std::string>& kernels) {
  Json json{{"releases", Json::array()}, {"kernels", Json::object()}};
  for (const Release& release : tfjsFacts().releases) json["releases"].push_back(release.text());
  for (const std::string& kernel : kernels) {
    for (const std::string& backend : tfjsFacts().backends) {
      Json& ranges = json["kernels"][kernel]["tfjs-" + backend] = Json::array();
      for (const auto& [first, end] : rangesOf(backend, kernel)) {
        ranges.push_back({{"since", first.text()}, {"removed_in", end ? Json(end->text()) : Json()}});
      }
    }
  }
  return json;
}

std::string cellOf(const std::vector<tfjs::ReleaseRange>& ranges) {
  std::vector<std::string> parts;
  parts.reserve(ranges.size());
  for (const auto& [first, end] : ranges)
    parts.push_back(end ? fmt::format("{} until {}", first.text(), end->text()) : first.text());
  return parts.empty() ? "never" : joined(parts);
}

Status run(const Arguments& arguments) {
  const std::vector<std::string> kernels = kernelsOf(arguments);
  if (arguments.has("--json")) {
    printLine(jsonText(jsonOf(kernels)));
    return Status::Yes;
  }
  std::vector<std::vector<std::string>> rows{{"kernel"}};
  for (const std::string& backend : tfjsFacts().backends) rows[0].push_back("tfjs-" + backend);
  for (const std::string& kernel : kernels) {
    std::vector<std::string>& row = rows.emplace_back(1, kernel);
    for (const std::string& backend : tfjsFacts().backends) row.push_back(cellOf(rangesOf(backend, kernel)));
  }
  printTable(rows);
  printLine(fmt::format("\nEach cell is the release that the kernel arrived in. The facts run from {} to {}.",
                        tfjsFacts().releases.front().text(), tfjsFacts().releases.back().text()));
  return Status::Yes;
}

}  // namespace

Command matrixCommand() {
  return {"matrix",
          "List TensorFlow.js's kernels by backend and release",
          "matrix --kernel FlipLeftRight",
          {repeated("--kernel", "NAME", "Only this kernel"), jsonFlag()},
          run};
}

}  // namespace opscope::cli
