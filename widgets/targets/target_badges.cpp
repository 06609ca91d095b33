#include "widgets/targets/target_badges.hpp"

#include <QStringList>

#include "core/framework/dialect.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

QString labelOf(const NamedTarget& target) { return displayText(badgeLabelOf(target)); }

Badge badgeOf(const NodeAnswer& answer) {
  const QString kernels = "calls " + displayText(joined(answer.kernels));
  if (answer.findings.empty())
    return {.state = Badge::State::Yes,
            .reason = answer.kernels.empty() ? "nothing stops it" : kernels,
            .evidence = evidenceText(answer.evidence)};
  const Finding& worst =
      *std::ranges::max_element(answer.findings, {}, [](const Finding& finding) { return verdictOf(finding.kind); });
  QStringList lines;
  for (const Finding& finding : answer.findings) lines << displayText(finding.reason);
  if (!answer.kernels.empty()) lines << kernels;
  if (worst.fixedIn) lines << "fixed in " + displayText(worst.fixedIn->text());
  return {.state = opscope::badgeOf(worst).state, .reason = lines.join('\n'), .evidence = evidenceText(worst.evidence)};
}

/// True for a pipeline's image op that stands for no call to the runtime.
bool isApplicationCode(const Document& document, NodeId node, const NodeAnswer& answer) {
  const int section = sectionOf(document, node);
  return section >= 0 && document.sections[section].graph->dialect->isLibraryCode() && answer.kernels.empty() &&
         answer.findings.empty();
}

BadgeColumn greyColumn(const NamedTarget& target, const QString& reason, const Badge& summary) {
  const auto badge = [reason](const Document&, NodeId) { return Badge{Badge::State::NotNeeded, reason}; };
  return {.name = target.name,
          .label = labelOf(target),
          .badge = badge,
          .fails = [](NodeId) { return false; },
          .summary = summary};
}

/// From the findings and not from the nodes, since some are about a library's calls or the whole runtime.
Badge summaryOf(const TargetReport& report) {
  if (report.findings.empty()) return {opscope::badgeOf(report.verdict).state, verdictText(report.verdict)};
  const Badge::State state = opscope::badgeOf(report.findings.front()).state;
  std::vector<std::string_view> names;
  bool areMissing = true;
  for (const Finding& finding : report.findings) {
    if (opscope::badgeOf(finding).state != state) continue;
    areMissing &= finding.kind == FindingKind::MissingKernel || finding.kind == FindingKind::UnknownOp;
    const std::string& name = finding.kernel.empty() ? finding.op : finding.kernel;
    if (!name.empty()) names.emplace_back(name);
  }
  const QString verdict = verdictText(report.verdict);
  if (names.empty()) return {state, verdict};
  if (state == Badge::State::Elsewhere) return {state, "runs, with " + fewNames(names) + " on the CPU"};
  if (state == Badge::State::Unknown) return {state, verdict + ": not known for " + fewNames(names)};
  return {state, verdict + (areMissing ? ": it lacks " : " at ") + fewNames(names)};
}

}  // namespace

Badge badgeOf(Verdict verdict) {
  using enum Badge::State;
  return {std::array{Yes, Unknown, Suspect, No}[static_cast<size_t>(verdict)]};
}

Badge badgeOf(const Finding& finding) {
  return finding.kind == FindingKind::NotDelegated ? Badge{Badge::State::Elsewhere} : badgeOf(verdictOf(finding.kind));
}

QString verdictText(Verdict verdict) {
  return std::array{"runs", "may run", "may give wrong values", "fails"}[static_cast<size_t>(verdict)];
}

QString evidenceText(Evidence evidence) {
  return evidence == Evidence::Seen ? "seen by running the real runtime"
                                    : "from the facts about it; this model was not run";
}

BadgeColumn targetColumn(const NamedTarget& target, const std::shared_ptr<const TargetReport>& report,
                         const Document* document) {
  if (!report) return greyColumn(target, "has not been checked yet", {Badge::State::NotNeeded, "not checked yet"});
  const auto refusal = std::ranges::find(report->findings, FindingKind::UnsupportedFormat, &Finding::kind);
  if (refusal != report->findings.end()) {
    BadgeColumn column =
        greyColumn(target, displayText(refusal->reason), {Badge::State::No, "cannot load this format"});
    column.cannotLoad = displayText(refusal->reason);
    return column;
  }

  const auto sources = std::make_shared<const std::vector<NodeId>>(worstSources(*document, *report));
  const auto badge = [report, sources](const Document& shown, NodeId node) {
    const NodeId source = sources->at(node);
    if (isApplicationCode(shown, node, report->answers[source]))
      return Badge{Badge::State::NotNeeded, "the application does this, and not the runtime"};
    Badge result = badgeOf(report->answers[source]);
    if (source == node) return result;
    result.source = source;
    result.reason.prepend(displayText(shown.graph->node(source).op) + ", in a constant operand\n");
    return result;
  };
  const auto fails = [report, sources](NodeId node) {
    return verdictOf(report->answers[sources->at(node)].findings) == Verdict::Fails;
  };
  return {.name = target.name, .label = labelOf(target), .badge = badge, .fails = fails, .summary = summaryOf(*report)};
}

BadgeColumn convertedColumn(const NamedTarget& target, const std::shared_ptr<const TargetReport>& report,
                            const std::shared_ptr<const TargetReport>& converted, const Document* document) {
  BadgeColumn asItIs = targetColumn(target, report, document);
  if (asItIs.cannotLoad.isEmpty()) return asItIs;
  BadgeColumn column = targetColumn(target, converted, document);
  if (!column.cannotLoad.isEmpty()) return asItIs;
  column.label.prepend("→ ");
  column.summary.reason.prepend("after conversion: ");
  column.badge = [plain = column.badge](const Document& shown, NodeId node) {
    Badge badge = plain(shown, node);
    if (badge.state != Badge::State::NotNeeded) badge.reason += "\nafter conversion";
    return badge;
  };
  return column;
}

}  // namespace opscope
