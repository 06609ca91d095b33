#include "core/workbench/checking/finding_text.hpp"

#include <fmt/core.h>

#include "core/tensor/text.hpp"

namespace opscope {

std::string subjectOf(const Finding& finding) {
  if (finding.op.empty()) return "the whole file";
  return finding.kernel.empty() || finding.kernel == finding.op
             ? finding.op
             : fmt::format("{} (kernel {})", finding.op, finding.kernel);
}

std::string placeOf(const Finding& finding, const std::vector<std::string>& nodeNames) {
  constexpr size_t kMostNodesShown = 3;
  if (!finding.when.empty()) return "called by the library " + finding.when;
  return finding.nodes.empty() ? "" : "at " + abridged(namesOf(finding, nodeNames), kMostNodesShown);
}

std::vector<std::string> namesOf(const Finding& finding, const std::vector<std::string>& nodeNames) {
  std::vector<std::string> names;
  names.reserve(finding.nodes.size());
  for (const NodeId node : finding.nodes) names.push_back(nodeNames.at(node));
  return names;
}

std::vector<std::string> remarksOn(const TargetReport& report, const Outlook& outlook) {
  std::vector<std::string> remarks = report.notes;
  if (outlook.oldestRelease)
    remarks.push_back(fmt::format("All of it runs from release {} on.", outlook.oldestRelease->text()));
  if (report.verdict != Verdict::Runs && !outlook.runsToday.empty())
    remarks.push_back(fmt::format("It runs today on {}.", joined(outlook.runsToday)));
  return remarks;
}

}  // namespace opscope
