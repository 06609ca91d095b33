#include "widgets/profiler/timeline_view.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr double kAxisHeight = 15;
constexpr double kStageHeight = 15;
constexpr double kDeepestZoom = 10'000;
constexpr auto kBetweenParts = " · ";
constexpr double kShortestMs = 1e-6;

/// 1, 2 or 5 times a power of ten.
double roundInterval(double atLeast) {
  const double power = std::pow(10, std::floor(std::log10(atLeast)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= atLeast) return factor * power;
  }
  return 10 * power;
}

/// Shows as many of the name's parts as fit whole. `parts` is called only where there may be room.
template <typename Parts>
void paintSlice(QPainter& painter, const QRectF& box, const QColor& color, const Parts& parts) {
  painter.fillRect(box.width() > 3 ? box.adjusted(0, 0, -1, 0) : box, color);
  if (box.width() < 30) return;
  const QRectF room = box.adjusted(3, 0, -2, 0);
  const QFont font = paintFont(10);
  for (QStringList shown = parts(); !shown.isEmpty(); shown.removeLast()) {
    const QString text = shown.join(kBetweenParts);
    if (QFontMetricsF(font).horizontalAdvance(text) >= room.width()) continue;
    drawLabel(painter, room, text, font, theme().text);
    return;
  }
}

/// The lane above names the stage.
QStringList partsOf(const RecordedStep& step) {
  return displayText(step.shownName()).split(kBetweenParts).mid(step.stage >= 0 && !step.name.empty() ? 1 : 0);
}

}  // namespace

TimelineView::TimelineView(std::function<void(int)> chosen) : chosen_(std::move(chosen)) {
  setObjectName("timeline");
  setAccessibleName("Timeline of a frame");
  setAccessibleDescription("Left and Right go from step to step, and Plus and Minus zoom.");
  setFocusPolicy(Qt::StrongFocus);
  setMinimumWidth(200);
}

void TimelineView::show(const std::shared_ptr<const ShownProfile>& shown,
                        const std::shared_ptr<const FrameTimes>& picked) {
  if (!shown || !shown_ || &shown->plan() != &shown_->plan()) zoomAt(0, 1 / kDeepestZoom);
  shown_ = shown;
  const FrameTimes* frame = picked ? picked.get() : shown ? &shown->typical : nullptr;
  timeline_ = frame ? timelineOf(shown->plan(), *frame) : Timeline();
  timeline_.totalMs = std::max(timeline_.totalMs, kShortestMs);
  stageLabels_.clear();
  caption_.clear();
  update();
  if (!frame) return;
  for (const TimeSlice& stage : timeline_.stages)
    stageLabels_ << displayText(stageLabel(shown->plan(), *frame, stage.index));
  const QString noun = shown->plan().stages.empty() ? " run, " : " frame, ";
  caption_ = (frame->isWarmUp ? "Warm-up" : picked ? "Picked" : "Typical") + noun + timeText(frame->totalMs);
}

void TimelineView::highlight(int step) {
  if (std::exchange(highlighted_, step) == step) return;
  const QRectF box = boxOfStep(step);
  if (!box.isNull() && (box.right() < 0 || box.left() > width())) panBy(width() / 2.0 - box.center().x());
  update();
}

double TimelineView::xOf(double ms) const { return (ms / timeline_.totalMs - start_) * zoom_ * width(); }

QRectF TimelineView::boxOf(const TimeSlice& slice, double top, double bottom) const {
  return {QPointF(xOf(slice.startMs), top), QPointF(xOf(slice.endMs), bottom)};
}

double TimelineView::stepsTop() const { return kAxisHeight + (timeline_.stages.empty() ? 0 : kStageHeight); }

QRectF TimelineView::boxOfStep(int step) const {
  const auto slice = std::ranges::find(timeline_.steps, step, &TimeSlice::index);
  return slice == timeline_.steps.end() ? QRectF() : boxOf(*slice, stepsTop(), height());
}

const TimeSlice* TimelineView::sliceAt(double x) const {
  const double ms = (start_ + x / (zoom_ * width())) * timeline_.totalMs;
  const auto slice = std::ranges::upper_bound(timeline_.steps, ms, {}, &TimeSlice::endMs);
  return slice == timeline_.steps.end() ? nullptr : &*slice;
}

void TimelineView::zoomAt(double x, double factor) {
  start_ += x / (zoom_ * width());
  zoom_ = std::clamp(zoom_ * factor, 1.0, kDeepestZoom);
  panBy(x);
}

void TimelineView::panBy(double pixels) {
  start_ = std::clamp(start_ - pixels / (zoom_ * width()), 0.0, 1 - 1 / zoom_);
  update();
}

void TimelineView::walk(int direction) {
  const std::vector<TimeSlice>& steps = timeline_.steps;
  if (steps.empty()) return;
  const auto current = std::ranges::find(steps, highlighted_, &TimeSlice::index);
  const ptrdiff_t next = current == steps.end() ? 0 : current - steps.begin() + direction;
  chosen_(steps[std::clamp<ptrdiff_t>(next, 0, std::ssize(steps) - 1)].index);
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text = "Scroll to zoom, and drag to pan.";
  if (const TimeSlice* slice = sliceAt(help->x()); slice && help->y() > kAxisHeight)
    text = timeText(slice->endMs - slice->startMs) + "  " + describeStep(shown_->plan().steps[slice->index]);
  QToolTip::showText(help->globalPos(), plainTooltip(text), this);
  return true;
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  pressedX_ = event->position().x();
  isDragging_ = false;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  isDragging_ |= std::abs(x - pressedX_) > 3;
  if (isDragging_) panBy(x - std::exchange(pressedX_, x));
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  if (const TimeSlice* slice = sliceAt(event->position().x()); slice && !isDragging_) chosen_(slice->index);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  zoomAt(event->position().x(), std::pow(1.003, event->angleDelta().y()));
  panBy(event->angleDelta().x());
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  const QRectF box = boxOfStep(highlighted_);
  const double anchor = box.isNull() ? width() / 2.0 : box.center().x();
  switch (event->key()) {
    case Qt::Key_Left: return walk(-1);
    case Qt::Key_Right: return walk(1);
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomAt(anchor, 2);
    case Qt::Key_Minus: return zoomAt(anchor, 0.5);
    default: QWidget::keyPressEvent(event);
  }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  if (caption_.isEmpty()) return;
  QPainter painter(this);
  painter.fillRect(QRectF(0, kAxisHeight, width(), height()), theme().hover);
  paintAxis(painter);
  paintSlices(painter);
  if (const QRectF box = boxOfStep(highlighted_); !box.isNull()) {
    painter.setPen(QPen(theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(box.adjusted(0, 1, 0, -1) & QRectF(-4, 0, width() + 8, height()));
  }
}

void TimelineView::paintAxis(QPainter& painter) const {
  constexpr double kTickRoom = 64;
  const double captionWidth = drawLabel(painter, QRectF(0, 0, width(), kAxisHeight - 2), caption_,
                                        paintFont(11, QFont::Medium), hasFocus() ? theme().accent : theme().text);
  const double interval = roundInterval(timeline_.totalMs * kTickRoom / (zoom_ * width()));
  for (auto tick = static_cast<int64_t>(start_ * timeline_.totalMs / interval);; ++tick) {
    const double ms = static_cast<double>(tick) * interval;
    const double x = xOf(ms);
    if (x > width() - 40) return;
    if (x < captionWidth + 8) continue;
    painter.fillRect(QRectF(x, 3, 1, kAxisHeight - 3), theme().edge);
    drawLabel(painter, {x + 4, 0, kTickRoom, kAxisHeight - 2}, QString::number(ms) + " ms", paintFont(10),
              theme().muted);
  }
}

void TimelineView::paintSlices(QPainter& painter) const {
  const QRectF view = rect();
  for (int i = 0; const TimeSlice& stage : timeline_.stages) {
    paintSlice(painter, boxOf(stage, kAxisHeight, stepsTop() - 1) & view,
               blend(theme().panel, theme().seriesAt(stage.index), 0.25), [&] { return QStringList{stageLabels_[i]}; });
    ++i;
  }
  const double pixel = 1 / devicePixelRatioF();
  double paintedTo = -1;
  for (const TimeSlice& step : timeline_.steps) {
    QRectF box = boxOf(step, stepsTop(), height()) & view;
    if (box.isEmpty() || box.right() < paintedTo) continue;  // of the steps within one pixel, the first stands for all
    box.setWidth(std::max(box.width(), pixel));
    paintedTo = box.right();
    paintSlice(painter, box, blend(theme().panel, theme().seriesAt(shown_->colors[step.index]), 0.5),
               [&] { return partsOf(shown_->plan().steps[step.index]); });
  }
}

}  // namespace opscope
