#include "widgets/map/map_picture.hpp"

#include <QPainter>
#include <cmath>
#include <numeric>

#include "widgets/graph/scene_surface.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr double kMargin = 12;
constexpr double kCaptionWidth = 62;
constexpr double kNameWidth = 116;
constexpr double kNamesHeight = 22;
constexpr double kCostHeight = 30;
constexpr double kTrackHeight = 13;
constexpr double kGroupGap = 5;
constexpr double kNarrowestBar = 2;
constexpr double kNarrowestMark = 4;

class MapPainter {
 public:
  MapPainter(QPainter& painter, const MapPicture& map, const Workspace& workspace)
      : painter_(painter), map_(map), workspace_(workspace), strip_(map.strip()) {}

  void paint() {
    paintStretches();
    paintCosts();
    workspace_.times() ? summariseTimes(*workspace_.times()) : summariseWork();
    for (size_t index = 0; index < map_.tracks.size(); ++index) paintTrack(index);
  }

 private:
  double text(const QRectF& box, const QString& words, const QColor& color, QFont::Weight weight = QFont::Normal) {
    return drawLabel(painter_, box, words, paintFont(11, weight), color);
  }
  QRectF summaryOf(const QRectF& row) const {
    return {QPointF(strip_.right() + kMargin, row.top()), QPointF(map_.width - kMargin, row.bottom())};
  }
  void caption(const QRectF& row, const char* words) {
    drawLabel(painter_, {kMargin, row.top(), kCaptionWidth + kNameWidth, row.height()}, words,
              paintFont(9, QFont::DemiBold), theme().muted);
  }

  void paintStretches() {
    size_t number = 0;
    for (const RunningOrder::Stretch& stretch : map_.order.stretches) {
      const QRectF box(QPointF(map_.leftOf(stretch.first), 3),
                       QPointF(map_.leftOf(stretch.first + stretch.count) - 1, map_.costRow().bottom()));
      const QColor color = stretch.name.empty() ? theme().edge : theme().seriesAt(number++);
      if (box.width() >= 2) painter_.fillRect(box, withAlpha(color, 0.1));
      if (box.width() >= 24)
        text({box.left() + 4, box.top(), box.width() - 5, 15}, displayText(stretch.name),
             blend(color, theme().text, 0.3));
    }
  }

  /// Of many slots on one pixel, the tallest bar covers the others.
  void paintCosts() {
    const QRectF row = map_.costRow();
    caption(row.adjusted(0, -12, 0, -16), workspace_.times() ? "TIME" : "MULTIPLY-ADDS");
    text({kMargin, row.top() + 6, kCaptionWidth + kNameWidth, 14}, "a bar per step, in running order", theme().muted);
    if (map_.costs.empty()) return;
    const auto costliest = std::ranges::max_element(map_.costs);
    const double most = std::max(*costliest, workspace_.times() ? workspace_.times()->slowestMs : 0);
    QRectF drawn;
    for (int32_t slot = 0; slot < std::ssize(map_.costs); ++slot) {
      if (map_.costs[slot] <= 0) continue;
      const double fraction = map_.costs[slot] / most;
      const double height = std::max(1.0, std::round(fraction * (row.height() - 1)));
      const double width = std::max(kNarrowestBar, std::floor(map_.leftOf(slot + 1) - map_.leftOf(slot)) - 1);
      const QRectF bar(std::floor(map_.leftOf(slot)), row.bottom() - height, width, height);
      if (drawn.contains(bar)) continue;
      drawn = bar;
      painter_.fillRect(bar, workspace_.times() ? theme().heat(fraction) : theme().edge);
    }
  }

  void summariseTimes(const StepTimes& times) {
    QRectF line = summaryOf({0, 3, 0, 18});
    const double taken =
        drawLabel(painter_, line, timeText(times.totalMs), paintFont(15, QFont::DemiBold), theme().text);
    text(line.adjusted(taken + 6, 2, 0, 0), times.statistic.isEmpty() ? "in all" : "in all, " + times.statistic,
         theme().muted);
    const std::vector<int32_t> slowest = times.slowest(1);
    if (slowest.empty()) return;
    const NodeId lead = times.leads[slowest.front()];
    line = summaryOf({0, 22, 0, 15});
    QString op = lead == kNoNode ? QString() : " for " + displayText(workspace_.document()->graph->node(lead).op);
    if (lead != kNoNode && times.nodes[lead].fusedNodes > 0)
      op += QString(" and %1 fused").arg(times.nodes[lead].fusedNodes);
    text(line, "▼ Slowest step: " + timeText(times.ms[slowest.front()]) + op, theme().heat(1), QFont::DemiBold);
    text(line.translated(0, 15), times.nameOf(slowest.front()), theme().text);
    if (lead != kNoNode && map_.order.slotOf[lead] >= 0) pointAt(map_.order.slotOf[lead]);
  }

  void pointAt(int32_t slot) {
    const double x = (map_.leftOf(slot) + std::max(map_.leftOf(slot + 1) - 1, map_.leftOf(slot) + kNarrowestBar)) / 2;
    const double y = map_.costRow().top();
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(theme().heat(1));
    painter_.drawConvexPolygon(QPolygonF{{x - 4, y - 5}, {x + 4, y - 5}, {x, y}});
  }

  void summariseWork() {
    const auto total = static_cast<int64_t>(std::reduce(map_.costs.begin(), map_.costs.end()));
    const QRectF line = summaryOf({0, 12, 0, 18});
    const double taken = drawLabel(painter_, line, countText(total), paintFont(15, QFont::DemiBold), theme().text);
    text(line.adjusted(taken + 6, 2, 0, 0), "multiply-adds, where shapes are known", theme().muted);
    text(line.translated(0, 18), "Run it to see where the time goes.", theme().muted);
  }

  void paintTrack(size_t index) {
    const MapTrack& track = map_.tracks[index];
    const QRectF row = map_.trackRow(index);
    if (index == 0 || map_.tracks[index - 1].isTarget != track.isTarget)
      caption(row, track.isTarget ? "SHIP TO" : "RUN HERE");
    text({kMargin + kCaptionWidth, row.top(), kNameWidth, row.height()}, track.name,
         track.isTarget ? theme().text : theme().muted);
    const bool isQuiet = !track.isTarget && track.summary.state != Badge::State::No;
    const QColor color = !isQuiet                   ? track.summary.color(theme())
                         : track.exceptions.empty() ? theme().muted
                                                    : theme().warning;
    if (!track.summary.reason.isEmpty())
      text(summaryOf(row), track.summary.glyph() + ' ' + track.summary.reason, color);
    if (!track.cannotLoad.isEmpty()) {
      text({strip_.left(), row.top(), strip_.width(), row.height()}, track.cannotLoad, theme().muted);
      return;
    }
    painter_.fillRect(QRectF(strip_.left(), std::floor(row.center().y()), strip_.width(), 1),
                      blend(theme().border, theme().edge, 0.4));
    paintExceptions(track, row, isQuiet);
  }

  /// The worst come last, so that they show however many slots share a pixel.
  void paintExceptions(const MapTrack& track, const QRectF& row, bool isQuiet) {
    using enum drawing::Answer;
    for (const drawing::Answer answer : {Elsewhere, Unknown, Suspect, No}) {
      const QColor color = isQuiet ? blend(theme().panel, theme().warning, 0.6)
                                   : QColor::fromRgba(colorOf(answer, graphPalette(theme())));
      const double inset = isQuiet ? 4 : 2;
      double reached = 0;
      for (const MapTrack::Exception& exception : track.exceptions) {
        const double left = std::floor(map_.leftOf(exception.slot));
        const double right = std::max(std::floor(map_.leftOf(exception.slot + 1)), left + kNarrowestMark);
        if (exception.answer != answer || right <= reached) continue;
        painter_.fillRect(QRectF(QPointF(left, row.top() + inset), QPointF(right, row.bottom() - inset)), color);
        reached = right;
      }
    }
  }

  QPainter& painter_;
  const MapPicture& map_;
  const Workspace& workspace_;
  QRectF strip_;
};

}  // namespace

double MapPicture::height() const { return (tracks.empty() ? costRow() : trackRow(tracks.size() - 1)).bottom() + 6; }

QRectF MapPicture::strip() const {
  constexpr double kLeft = kMargin + kCaptionWidth + kNameWidth;
  const double summaryWidth = std::clamp(0.29 * width, 200.0, 440.0);
  return {kLeft, 2, std::max(width - kLeft - summaryWidth, 100.0), height() - 6};
}

QRectF MapPicture::namesRow() const { return {0, 0, width, kNamesHeight}; }

QRectF MapPicture::costRow() const { return {0, kNamesHeight, width, kCostHeight}; }

QRectF MapPicture::trackRow(size_t track) const {
  const bool followsTargets = tracks.front().isTarget && !tracks[track].isTarget;
  const double top = costRow().bottom() + kGroupGap * (followsTargets ? 2 : 1);
  return {0, top + kTrackHeight * static_cast<double>(track), width, kTrackHeight};
}

int32_t MapPicture::slotAt(double x) const {
  const auto after = std::ranges::upper_bound(places, (x - strip().left()) / strip().width());
  return static_cast<int32_t>(std::clamp<ptrdiff_t>(after - places.begin() - 1, 0, std::ssize(order.nodes) - 1));
}

void MapPicture::paint(QPainter& painter, const Workspace& workspace) const {
  painter.setRenderHint(QPainter::Antialiasing);
  MapPainter(painter, *this, workspace).paint();
}

}  // namespace opscope
