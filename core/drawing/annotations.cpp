#include "core/drawing/annotations.hpp"

#include <fmt/core.h>

namespace opscope::drawing {
namespace {

Answer answerOf(const Column& column, NodeId node) {
  return node < std::ssize(column.answers) ? column.answers[node] : Answer::NotNeeded;
}

const Mark* markOf(const Annotations& annotations, NodeId node) {
  const bool isMarked = node < std::ssize(annotations.marks) && !annotations.marks[node].text.empty();
  return isMarked ? &annotations.marks[node] : nullptr;
}

bool isFaulty(const Scene& scene, const Annotations& annotations, NodeId node) {
  const Mark* mark = markOf(annotations, node);
  const auto fails = [node](const Column& column) { return column.isTarget && answerOf(column, node) == Answer::No; };
  return (mark && mark->isWrong) || !scene.source.nodes[node].problem.empty() ||
         std::ranges::any_of(annotations.columns, fails);
}

bool isWorse(const Mark& mark, const Mark* other) {
  return !other || std::pair(mark.isWrong, mark.severity) > std::pair(other->isWrong, other->severity);
}

}  // namespace

std::string_view glyphOf(Answer answer) {
  return std::array{"–", "✓", "↪", "?", "!", "✗"}[static_cast<size_t>(answer)];
}

Color colorOf(Answer answer, const Palette& palette) {
  return std::array{
      palette.muted, palette.good, palette.accent, palette.series[1], palette.warning, palette.bad}[static_cast<size_t>(
      answer)];
}

CardStatus statusOf(const Scene& scene, const Card& card, const Annotations& annotations) {
  CardStatus status;
  double tintedMs = 0;
  for (const NodeId node : card.nodes()) {
    status.isDimmed &= node < std::ssize(annotations.isDimmed) && annotations.isDimmed[node];
    if (card.form == Card::Form::Connector) break;
    const Timing time = annotations.timeOf(node);
    status.faults += isFaulty(scene, annotations, node) ? 1 : 0;
    status.isPlanned |= time.lead != kNoNode;
    status.fellBack |= time.fellBack;
    if (time.ms >= 0) status.ms = std::max(status.ms, 0.0) + time.ms;
    if (const Mark* mark = markOf(annotations, node); mark && isWorse(*mark, status.mark)) status.mark = mark;
    const Color tint = node < std::ssize(annotations.colors) ? annotations.colors[node] : kNoColor;
    if (tint != kNoColor && (status.tint == kNoColor || time.ms > tintedMs)) {
      status.tint = tint;
      tintedMs = time.ms;
    }
  }
  return status;
}

Color colorOf(const Card& card, const CardStatus& status, const Annotations& annotations, const Palette& palette) {
  Color color = status.faults > 0 ? palette.bad : palette.seriesAt(static_cast<size_t>(card.kind));
  if (!annotations.colors.empty()) color = status.tint;
  if (color == kNoColor || card.form == Card::Form::Connector) color = blend(palette.border, palette.edge, 0.5);
  return status.isDimmed ? palette.faded(color) : color;
}

Color tileColorOf(const Card& card, const CardStatus& status, const Annotations& annotations, const Palette& palette) {
  const Color own = colorOf(card, status, annotations, palette);
  if (!annotations.colors.empty() || status.faults > 0) return own;
  if (annotations.slowestMs <= 0) return blend(own, palette.canvas, 0.5);  // so that what fails stands out
  // A node that is fused into a step shares that step's colour.
  const double ms = std::max(status.ms, annotations.timeOf(annotations.timeOf(card.node).lead).ms);
  const double fraction = std::clamp(ms / annotations.slowestMs, 0.0, 1.0);
  const Color color = blend(palette.border, palette.heat(fraction), ms < 0 ? 0 : std::min(0.15 + 1.4 * fraction, 1.0));
  return status.isDimmed ? palette.faded(color) : color;
}

BadgeStatus badgeOf(const Card& card, const Annotations& annotations, int column) {
  BadgeStatus badge;
  bool runsElsewhere = false;
  for (const NodeId node : card.nodes()) {
    const Timing time = annotations.timeOf(node);
    const bool runsHere = time.column == column;
    const Answer alone = answerOf(annotations.columns[column], node);
    // A backend may take a node together with its neighbours that it refuses alone.
    badge.answer = std::max(badge.answer, runsHere && alone == Answer::No ? Answer::Yes : alone);
    badge.isRunning |= runsHere;
    runsElsewhere |= !runsHere && time.lead != kNoNode;
  }
  badge.isRunning &= !runsElsewhere;
  return badge;
}

std::string timeText(double ms) { return fmt::format("{:.{}f} ms", ms, ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0); }

}  // namespace opscope::drawing
