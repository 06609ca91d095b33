#include "widgets/targets/target_badges.hpp"

#include <QStringList>

#include "core/tensor/text.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

QString labelOf(const NamedTarget& target) { return displayText(badgeLabelOf(target)); }

Badge badgeOf(const NodeAnswer& answer) {
  const QString kernels = "calls " + displayText(joined(answer.kernels));
  if (answer.findings.empty())
    return {Badge::State::Yes,
            (answer.kernels.empty() ? "nothing stops it" : kernels) + '\n' + evidenceText(answer.evidence)};
  const Finding& worst =
      *std::ranges::max_element(answer.findings, {}, [](const Finding& finding) { return verdictOf(finding.kind); });
  QStringList lines;
  for (const Finding& finding : answer.findings) lines << displayText(finding.reason);
  if (!answer.kernels.empty()) lines << kernels;
  if (worst.fixedIn) lines << "fixed in " + displayText(worst.fixedIn->text());
  lines << evidenceText(worst.evidence);
  return {opscope::badgeOf(worst).state, lines.join('\n')};
}

BadgeColumn greyColumn(const NamedTarget& target, const QString& reason) {
  return {target.name, labelOf(target),
          [reason](const Document&, NodeId) {
            return Badge{Badge::State::NotNeeded, reason};
          },
          [](NodeId) { return false; }};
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
  if (!report) return greyColumn(target, "has not been checked yet");
  const auto refusal = std::ranges::find(report->findings, FindingKind::UnsupportedFormat, &Finding::kind);
  if (refusal != report->findings.end()) return greyColumn(target, displayText(refusal->reason));

  const auto sources = std::make_shared<const std::vector<NodeId>>(worstSources(*document, *report));
  const auto badge = [report, sources](const Document& shown, NodeId node) {
    const NodeId source = sources->at(node);
    Badge result = badgeOf(report->answers[source]);
    if (source != node) result.reason.prepend(displayText(shown.graph->node(source).op) + ", in a constant operand\n");
    return result;
  };
  return {target.name, labelOf(target), badge, [report, sources](NodeId node) {
            return verdictOf(report->answers[sources->at(node)].findings) == Verdict::Fails;
          }};
}

}  // namespace opscope
