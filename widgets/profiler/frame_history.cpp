#include "widgets/profiler/frame_history.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr double kWidestBar = 14;
constexpr double kLabelWidth = 26;
constexpr double kMarkHeight = 4;
/// The top of the plot, in p95s. A slower frame is cut off, so that it does not flatten the others.
constexpr double kHeadroom = 1.3;

QString describeFrame(const FrameTimes& frame) {
  QString text = timeText(frame.totalMs) + (frame.isWarmUp ? ", warm-up" : "");
  if (frame.dropped > 0) text += QString(", after %1 dropped").arg(frame.dropped);
  return text;
}

}  // namespace

FrameHistory::FrameHistory(std::function<void()> picked) : picked_(std::move(picked)) {
  setObjectName("frameHistory");
  setAccessibleName("Recent frame times");
  setAccessibleDescription("Left and Right pick a frame for the timeline, and Escape goes back to the typical frame.");
  setFocusPolicy(Qt::StrongFocus);
  setMinimumWidth(120);
}

void FrameHistory::show(const std::shared_ptr<const ShownProfile>& shown) {
  if (!shown || !shown_ || &shown->plan() != &shown_->plan()) pickedFrame_.reset();
  shown_ = shown;
  update();
}

QRectF FrameHistory::plot() const { return QRectF(rect()).adjusted(3, 3, -kLabelWidth, -kMarkHeight - 2); }

double FrameHistory::pitch() const { return std::min(plot().width() / std::max(frameCount(), 1), kWidestBar); }

int FrameHistory::frameAt(double x) const {
  const double place = (x - plot().left()) / pitch();
  return place >= 0 && place < frameCount() ? static_cast<int>(place) : -1;
}

double FrameHistory::yOf(double ms) const {
  return plot().bottom() - plot().height() * std::min(ms / std::max(kHeadroom * shown_->summary.p95Ms, 1e-6), 1.0);
}

void FrameHistory::pick(int frame) {
  pickedFrame_ = frame < 0 ? nullptr : shown_->table.recording.frames[frame];
  update();
  picked_();
}

bool FrameHistory::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int frame = frameAt(help->x());
  QToolTip::showText(help->globalPos(), frame < 0 ? QString() : describeFrame(*shown_->table.recording.frames[frame]),
                     this);
  return true;
}

void FrameHistory::mousePressEvent(QMouseEvent* event) {
  const int frame = frameAt(event->position().x());
  pick(frame >= 0 && shown_->table.recording.frames[frame] != pickedFrame_ ? frame : -1);
}

void FrameHistory::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return pick(-1);
  const int move = event->key() == Qt::Key_Left ? -1 : event->key() == Qt::Key_Right ? 1 : 0;
  if (move == 0 || frameCount() == 0) return QWidget::keyPressEvent(event);
  const auto& frames = shown_->table.recording.frames;
  const auto current = static_cast<int>(std::ranges::find(frames, pickedFrame_) - frames.begin());
  pick(std::clamp(current + move, 0, frameCount() - 1));
}

void FrameHistory::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? theme().accent : theme().border);
  painter.setBrush(theme().canvas);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
  if (frameCount() == 0) return;
  painter.setRenderHint(QPainter::Antialiasing, false);
  paintBars(painter);
  paintLevels(painter);
}

void FrameHistory::paintBars(QPainter& painter) const {
  const QRectF box = plot();
  const double step = pitch();
  const double width = step > 3 ? step - 1 : std::max(step, 1 / devicePixelRatioF());
  const QColor usual = blend(theme().canvas, theme().accent, 0.55);
  QRectF pickedBar;
  for (int i = 0; const auto& frame : shown_->table.recording.frames) {
    const double left = box.left() + step * i++;
    const QRectF bar(QPointF(left, yOf(frame->totalMs)), QPointF(left + width, box.bottom()));
    const bool isSlow = frame->totalMs > shown_->summary.p95Ms;
    painter.fillRect(bar, frame->isWarmUp ? theme().edge : isSlow ? theme().warning : usual);
    if (frame->dropped > 0 && !frame->isWarmUp)
      painter.fillRect(QRectF(left, box.bottom() + 1, std::max(width, 1.5), kMarkHeight - 1), theme().bad);
    if (frame == pickedFrame_) pickedBar = bar;
  }
  if (!pickedBar.isNull()) painter.fillRect(pickedBar.adjusted(-0.5, 0, 0.5, 0), theme().text);
}

void FrameHistory::paintLevels(QPainter& painter) const {
  if (shown_->summary.frames == 0) return;
  constexpr double kLineHeight = 11;
  const QRectF box = plot();
  double labelY = -kLineHeight;
  for (const auto& [name, ms] : {std::pair{"p95", shown_->summary.p95Ms}, {"p50", shown_->summary.p50Ms}}) {
    const double y = yOf(ms);
    painter.setPen(QPen(withAlpha(theme().text, 0.6), 1, Qt::DotLine));
    painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y));
    labelY = std::max(y, labelY + kLineHeight);
    drawLabel(painter, {box.right() + 3, labelY - kLineHeight / 2, kLabelWidth, kLineHeight}, name, paintFont(10),
              theme().muted);
  }
}

}  // namespace opscope
