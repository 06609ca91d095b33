#include "app/cli/findings_output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/tryouts.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/checking/finding_text.hpp"

namespace opscope::cli {
namespace {

Json jsonOf(const std::optional<Release>& release) { return release ? Json(release->text()) : Json(); }

/// Names come from the model, and must not become links, tags or cells.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|#&!~@:$").find(letter) != std::string_view::npos) result += '\\';
    result += letter == '\n' ? ' ' : letter;
  }
  return result;
}

/// A model that cannot be converted is still refused for the reason that has been given.
bool isSameRefusal(const Finding& finding, const TargetReport& before) {
  return finding.kind == FindingKind::UnsupportedFormat &&
         std::ranges::count(before.findings, finding.reason, &Finding::reason) > 0;
}

}  // namespace

Json jsonOf(const Finding& finding, const std::vector<std::string>& nodeNames) {
  Json json{{"kind", nameOf(finding.kind)},
            {"op", finding.op},
            {"kernel", finding.kernel},
            {"nodes", namesOf(finding, nodeNames)},
            {"fixed_in", jsonOf(finding.fixedIn)},
            {"reason", finding.reason},
            {"remedies", textsOf(finding.remedies)},
            {"evidence", nameOf(finding.evidence)}};
  if (!finding.when.empty()) json["when"] = finding.when;
  if (!finding.origin.empty()) json["origin"] = finding.origin;
  return json;
}

Json jsonOf(const CheckResult& result) {
  Json targets = Json::array();
  for (const auto& [report, outlook, tryout, afterConversion] : result.targets) {
    Json findings = Json::array();
    for (const Finding& finding : report.findings) findings.push_back(jsonOf(finding, result.nodeNames));
    targets.push_back({{"target", report.target},
                       {"verdict", nameOf(report.verdict)},
                       {"findings", findings},
                       {"notes", report.notes},
                       {"oldest_release", jsonOf(outlook.oldestRelease)},
                       {"runs_today", outlook.runsToday}});
    if (tryout) targets.back()["run"] = cli::jsonOf(*tryout);
    if (afterConversion) targets.back()["after_conversion"] = nameOf(afterConversion->verdict);
  }
  Json json{{"model", result.title}, {"targets", targets}, {"notes", result.notes}};
  if (!result.error.empty()) json["error"] = result.error;
  return json;
}

std::string textOf(const Finding& finding, const std::vector<std::string>& nodeNames) {
  std::vector<std::string> lines{
      fmt::format("  {}: {} [{}]", nameOf(finding.kind), subjectOf(finding),
                  finding.evidence == Evidence::Seen ? "seen by running" : "read from the registry")};
  for (const std::string& line : {placeOf(finding, nodeNames), finding.reason, finding.origin}) {
    if (!line.empty()) lines.push_back(line);
  }
  for (size_t i = 0; i < finding.remedies.size(); ++i)
    lines.push_back(fmt::format("{}. {}", i + 1, finding.remedies[i].text));
  return joinedLines(lines, "\n    ");
}

std::string textOf(const CheckResult& result) {
  std::vector<std::string> lines;
  if (!result.error.empty()) lines.push_back(printableLine(result.title) + ": could not be checked");
  for (const CheckResult::OnTarget& target : result.targets) {
    lines.push_back(
        fmt::format("{} on {}: {}", printableLine(result.title), target.report.target, nameOf(target.report.verdict)));
    for (const Finding& finding : target.report.findings) lines.push_back(textOf(finding, result.nodeNames));
    for (const std::string& remark : remarksOn(target.report, target.outlook))
      lines.push_back("  " + printableLine(remark));
    if (!target.afterConversion) continue;
    lines.push_back(fmt::format("After conversion: {}", nameOf(target.afterConversion->verdict)));
    for (const Finding& finding : target.afterConversion->findings) {
      if (!isSameRefusal(finding, target.report)) lines.push_back(textOf(finding, result.nodeNames));
    }
  }
  for (const std::string& note : result.notes) lines.push_back(printableLine(note));
  return joined(lines, "\n");
}

std::string markdownOf(const CheckResult& result) {
  std::string text = fmt::format("## {}\n", escaped(result.title));
  if (!result.error.empty()) text += fmt::format("\nIt could not be checked: {}\n", escaped(result.error));
  for (const std::string& note : result.notes) text += fmt::format("\n{}\n", escaped(note));
  for (const CheckResult::OnTarget& target : result.targets) {
    text += fmt::format("\n### {}: {}\n", target.report.target, nameOf(target.report.verdict));
    if (!target.report.findings.empty())
      text += "\n| Kind | Op | Where | Fixed in | Reason | Remedies |\n|---|---|---|---|---|---|\n";
    for (const Finding& finding : target.report.findings) {
      text += fmt::format("| {} | {} | {} | {} | {} | {} |\n", nameOf(finding.kind), escaped(subjectOf(finding)),
                          escaped(placeOf(finding, result.nodeNames)), finding.fixedIn ? finding.fixedIn->text() : "",
                          escaped(finding.reason), escaped(joined(textsOf(finding.remedies), " ")));
    }
    for (const std::string& remark : remarksOn(target.report, target.outlook))
      text += fmt::format("\n{}\n", escaped(remark));
    if (target.afterConversion)
      text += fmt::format("\nAfter conversion: {}\n", nameOf(target.afterConversion->verdict));
  }
  return text;
}

}  // namespace opscope::cli
