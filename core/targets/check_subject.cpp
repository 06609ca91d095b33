#include "core/targets/check_subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/framework/translation.hpp"

namespace opscope {
namespace {

void addReport(TargetReport& whole, TargetReport part, NodeId firstNode) {
  for (Finding& finding : part.findings) {
    for (NodeId& node : finding.nodes) node += firstNode;
    addFinding(whole.findings, std::move(finding));
  }
  std::ranges::move(part.answers, whole.answers.begin() + firstNode);
  for (std::string& note : part.notes) {
    if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(std::move(note));
  }
}

void moveToOrigins(Finding& finding, const std::vector<NodeId>& origins) {
  std::set<NodeId> seen;
  for (NodeId& node : finding.nodes) node = origins[node];
  std::erase_if(finding.nodes, [&](NodeId node) { return !seen.insert(node).second; });
}

/// The report on a converted model, told about the nodes of its source.
TargetReport checkConverted(const CheckSubject::Conversion& conversion, const Graph& source,
                            const NamedTarget& target) {
  TargetReport report = checkSubject(conversion.subject, target);
  for (Finding& finding : report.findings) moveToOrigins(finding, conversion.origins);
  std::vector<NodeAnswer> answers(source.nodes.size());
  for (size_t id = 0; id < report.answers.size(); ++id) {
    NodeAnswer& answer = answers[conversion.origins[id]];
    for (std::string& kernel : report.answers[id].kernels) {
      if (std::ranges::count(answer.kernels, kernel) == 0) answer.kernels.push_back(std::move(kernel));
    }
    for (Finding& finding : report.answers[id].findings) {
      moveToOrigins(finding, conversion.origins);
      answer.findings.push_back(std::move(finding));
    }
    answer.evidence = std::max(answer.evidence, report.answers[id].evidence);
  }
  report.answers = std::move(answers);
  if (conversion.isRepaired) return report;
  report.notes.push_back(
      fmt::format("The {} is checked as opscope converts it to a {}, before any repair. Another converter writes other "
                  "ops and loops, so check its result too.",
                  source.formatName(), conversion.subject.graph->formatName()));
  return report;
}

/// Where the target cannot load the model, and `fix` can convert it.
TargetReport withConversionOffered(TargetReport report, const Graph& graph, const NamedTarget& target) {
  const Dialect* wanted = target.family->dialect();
  const auto refusal = std::ranges::find(report.findings, FindingKind::UnsupportedFormat, &Finding::kind);
  if (refusal == report.findings.end() || wanted == nullptr || !isTranslatedTo(*wanted, graph)) return report;
  Remedies& remedies = refusal->remedies;
  if (std::ranges::count(remedies, Remedy::Kind::Fix, &Remedy::kind) == 0) {
    const std::string advice = fmt::format("Convert it to the format of {}: ", wanted->name());
    remedies.insert(remedies.begin(), Remedy::fix(target.name, {advice}));
  }
  return report;
}

TargetReport checkPart(const CheckSubject::Part& part, const NamedTarget& target) {
  const auto conversion =
      std::ranges::find(part.conversions, target.family->dialect(), &CheckSubject::Conversion::dialect);
  if (conversion == part.conversions.end())
    return withConversionOffered(checkSubject(part.subject, target), *part.subject.graph, target);
  if (conversion->refusal.empty()) return checkConverted(*conversion, *part.subject.graph, target);
  TargetReport report = checkSubject(part.subject, target);
  report.findings.push_back({.kind = FindingKind::UnsupportedFormat,
                             .reason = fmt::format("It cannot be converted: {}.", conversion->refusal)});
  return report;
}

}  // namespace

TargetReport checkAgainst(const CheckSubject& subject, const NamedTarget& target) {
  TargetReport report{.target = target.name, .answers = std::vector<NodeAnswer>(subject.nodeNames.size())};
  if (!target.note.empty()) report.notes.push_back(target.note);
  for (const CheckSubject::Part& part : subject.parts) addReport(report, checkPart(part, target), part.firstNode);
  for (const CheckSubject::Call& call : subject.calls) {
    NodeAnswer answer = target.target->checkKernel(call.kernel);
    for (Finding& finding : answer.findings) {
      finding.nodes = call.nodes;
      if (hasStandIn(*target.family, finding))
        finding.remedies.insert(afterUpgrade(finding.remedies),
                                standInRemedy(call.kernel, subject.pipeline, target.name));
      finding.when = call.when.empty() ? "on every frame" : call.when;
      addFinding(report.findings, finding);
    }
    for (const NodeId node : call.nodes) report.answers[node] = answer;
  }
  conclude(report);
  return report;
}

bool hasStandIn(const TargetFamily& family, const Finding& finding) {
  const KernelStandIns* standIns = family.standIns();
  return finding.kind == FindingKind::MissingKernel && standIns != nullptr && standIns->has(finding.kernel);
}

Remedy standInRemedy(const std::string& kernel, const std::string& pipeline, const std::string& target) {
  Remedy remedy = Remedy::fixPipeline(
      pipeline, target, {"Register a replacement, which ", " writes.", "Register a replacement for the kernel."});
  remedy.kernel = kernel;
  return remedy;
}

}  // namespace opscope
