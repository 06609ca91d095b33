#include "widgets/state/badges.hpp"

#include <set>
#include "widgets/state/step_times.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

Badge backendBadge(const NodeReport& report, size_t backend) {
  if (!report.problem.empty()) return {Badge::State::No, displayText(report.problem)};
  const Availability answer = backend < report.availability.size() ? report.availability[backend] : Availability{};
  const QString detail = displayText(answer.detail);
  const auto detailOr = [&](const char* otherwise) { return detail.isEmpty() ? QString(otherwise) : detail; };
  switch (answer.state) {
    case Availability::State::Available: return {Badge::State::Yes, detailOr("has a kernel")};
    case Availability::State::Missing: return {Badge::State::No, detailOr("has no kernel")};
    case Availability::State::Deferred: return {Badge::State::Unknown, detailOr("is asked while the model runs")};
    case Availability::State::NotNeeded: break;
  }
  return {Badge::State::NotNeeded, detailOr("needs no kernel")};
}

}  // namespace

QString Badge::glyph() const { return QString("✓✗?–!↪").at(static_cast<int>(state)); }

QColor Badge::color(const Theme& colors) const {
  return std::array{
      colors.good, colors.bad, colors.series[1], colors.muted, colors.warning, colors.accent}[static_cast<size_t>(
      state)];
}

Badge BadgeColumn::liveBadge(const Document& document, NodeId node, const StepTimes* times) const {
  Badge result = badge(document, node);
  if (!times || times->nodes[node].step < 0) return result;
  const StepInfo& step = (*times->steps)[times->nodes[node].step];
  result.isRunning = step.backend == name;
  // A backend may take a node together with its neighbours that it refuses alone.
  if (result.isRunning && result.state == Badge::State::No) {
    return {Badge::State::Yes, QString("only within %1. Alone: %2").arg(displayText(step.kernel), result.reason), true};
  }
  return result;
}

QString fewNames(const std::vector<std::string_view>& names) {
  constexpr qsizetype kMostNamed = 2;
  std::set<std::string_view> seen;
  QStringList named;
  for (const std::string_view name : names) {
    if (seen.insert(name).second && named.size() < kMostNamed) named << displayText(name);
  }
  const qsizetype more = std::ssize(seen) - named.size();
  return more == 0 ? named.join(" and ") : named.join(", ") + QString(" and %1 more").arg(more);
}

std::vector<BadgeColumn> backendColumns() {
  std::vector<BadgeColumn> columns;
  for (const std::string& name : backendNames()) {
    columns.push_back({name, name == "reference" ? "ref" : displayText(name),
                       [index = columns.size()](const Document& document, NodeId node) {
                         return backendBadge(document.nodes[node], index);
                       }});
  }
  return columns;
}

}  // namespace opscope
