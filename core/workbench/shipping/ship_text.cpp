#include "core/workbench/shipping/ship_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/tensor/text.hpp"
#include "core/workbench/checking/finding_text.hpp"
#include "core/workbench/profiling/recording.hpp"

namespace opscope {
namespace {

std::string sizeText(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes == 0) return "";
  return size < 1e6 ? fmt::format("{:.1f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

std::string changesOf(const ShipRow& row) {
  if (row.isConverted) return row.isRepaired ? "converted, repaired" : "converted";
  return row.isRepaired ? "repaired" : "as it is";
}

std::string timeOf(const ShipRow& row) {
  if (!row.measurement) return "";
  if (!row.measurement->medianMs) return "not run";
  return msText(*row.measurement->medianMs) + (row.measurement->isSoftware ? " ms (no GPU)" : " ms");
}

std::string obstaclesOf(const ShipRow& row) {
  std::vector<std::string> titles;
  for (const Finding& finding : row.findings) {
    const bool isAboutFormat = finding.kind == FindingKind::UnsupportedFormat && finding.op.empty();
    std::string title = isAboutFormat ? finding.reason.substr(0, finding.reason.find('\n')) : subjectOf(finding);
    if (verdictOf(finding.kind) == row.verdict && std::ranges::count(titles, title) == 0)
      titles.push_back(std::move(title));
  }
  if (titles.empty()) return "";
  return abridged(titles, 2) + (row.verdict == Verdict::Runs ? " on the CPU" : "");
}

std::string choiceOf(const ShipRow& best) {
  std::string name = best.outlet.target.family->name();
  if (best.verdict == Verdict::Runs) return name;
  return best.verdict == Verdict::Unknown ? name + " (try it first)" : "nothing yet";
}

}  // namespace

std::array<std::string, kShipHeadings.size()> cellsOf(const ShipRow& row) {
  constexpr std::array kPlatforms{"browser", "Node", "phone", ""};
  const std::optional<double> error = row.measurement ? row.measurement->largestError : std::nullopt;
  return {row.outlet.target.name,
          kPlatforms.at(static_cast<size_t>(row.outlet.platform)),
          fmt::format("{} ({})", nameOf(row.verdict), row.evidence == Evidence::Seen ? "seen" : "predicted"),
          changesOf(row),
          sizeText(row.bytes),
          timeOf(row),
          error ? fmt::format("{:.2g}", *error) : "",
          obstaclesOf(row)};
}

std::vector<std::string> detailsOf(const ShipRow& row) {
  std::vector<std::string> lines;
  lines.reserve(row.findings.size() + 1);
  for (const Finding& finding : row.findings) {
    const std::string place = placeOf(finding, row.nodeNames);
    lines.push_back(place.empty() ? finding.reason
                                  : fmt::format("{} {}: {}", subjectOf(finding), place, finding.reason));
  }
  if (row.measurement) lines.push_back(row.measurement->text);
  return lines;
}

std::string recommendation(const std::vector<ShipRow>& rows) {
  constexpr std::array kPlaces{std::pair(Platform::Browser, "in a browser"), std::pair(Platform::Node, "in Node"),
                               std::pair(Platform::Phone, "on a phone")};
  std::vector<std::string> choices;
  bool anyRuns = false;
  for (const auto& [platform, words] : kPlaces) {
    const auto best = std::ranges::find(rows, platform, [](const ShipRow& row) { return row.outlet.platform; });
    if (best == rows.end()) continue;
    choices.push_back(fmt::format("{} {}", choiceOf(*best), words));
    anyRuns = anyRuns || best->verdict <= Verdict::Unknown;
  }
  if (choices.empty()) return "";
  if (!anyRuns) return "None of these runtimes runs it yet: see what is in the way.";
  const std::string last = std::move(choices.back());
  choices.pop_back();
  return fmt::format("Use {}{}{}.", joined(choices), choices.empty() ? "" : " and ", last);
}

}  // namespace opscope
