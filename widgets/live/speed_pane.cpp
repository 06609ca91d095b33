#include "widgets/live/speed_pane.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

#include "widgets/live/picture_feed.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr size_t kSlowestShown = 5;
constexpr double kLine = 17;
constexpr int kInset = 5;

/// Draws the text at the left of the line, which then starts after it.
void write(QPainter& painter, QRectF& line, const QString& text, const QFont& font, const QColor& color, double gap) {
  if (line.width() > 20) line.setLeft(line.left() + drawLabel(painter, line, text, font, color) + gap);
}

/// The parts of a step's name that fit into the width, and the rest.
std::pair<QString, QString> wrapped(const QString& name, const QFont& font, double width) {
  const QFontMetricsF metrics(font);
  qsizetype end = name.size();
  while (end > 0 && metrics.horizontalAdvance(name.left(end)) > width) end = name.lastIndexOf(" · ", end - 1);
  if (end <= 0) end = name.contains(" · ") ? name.indexOf(" · ") : name.size();
  return {name.left(end), name.mid(end + 3)};
}

}  // namespace

class SpeedPane::Rates : public QWidget {
 public:
  explicit Rates(const PictureFeed& feed) : feed_(feed) { setAccessibleName("Frame rate and stages"); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const auto& times = feed_.workspace().times();
    if (!times) return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF area = rect().adjusted(kInset, 0, -kInset, 0);
    paintHeadline(painter, {area.left(), 0, area.width(), 28}, times->totalMs);
    drawLabel(painter, {area.left(), 27, area.width(), kLine}, times->statistic, paintFont(11), theme().muted);
    drawLabel(painter, {area.left(), 42, area.width(), kLine}, details(), paintFont(11), theme().muted);
    paintStages(painter, area.adjusted(0, 66, 0, 0), times->stageMs);
  }

 private:
  void paintHeadline(QPainter& painter, QRectF line, double totalMs) const {
    const QFont large = paintFont(20, QFont::DemiBold);
    const double rate = feed_.framesPerSecond();
    if (feed_.isPlaying()) {
      write(painter, line, rate > 0 ? QString::number(rate, 'f', rate < 10 ? 1 : 0) : "–", large, theme().text, 4);
      write(painter, line, "fps", paintFont(12), theme().muted, 14);
    }
    write(painter, line, timeText(totalMs), large, theme().text, 4);
    write(painter, line, feed_.live().showsModel() ? "a run" : "of work", paintFont(12), theme().muted, 0);
  }

  QString details() const {
    const auto& picture = feed_.picture();
    const LiveFrame* tracked = picture ? picture->tracked.get() : nullptr;
    QStringList parts;
    if (tracked != nullptr) parts << displayText(tracked->backend) + QString(" ×%1").arg(tracked->threads);
    if (tracked != nullptr && !feed_.isPlaying())
      parts << (feed_.live().hasFailed() ? "stopped" : QString("paused on frame %1").arg(tracked->frame.position));
    if (feed_.latencyMs() > 0) parts << QString("%1 ms lag").arg(qRound(feed_.latencyMs()));
    if (tracked != nullptr && tracked->droppedFrames > 0) parts << countText(tracked->droppedFrames) + " dropped";
    return parts.join(" · ");
  }

  void paintStages(QPainter& painter, const QRectF& area, const std::vector<double>& ms) const {
    const std::vector<Section>& stages = feed_.workspace().document()->sections;
    std::vector<size_t> running;
    double total = 0;
    for (size_t i = 0; i < std::min(ms.size(), stages.size()); ++i) {
      if (ms[i] <= 0) continue;
      running.push_back(i);
      total += ms[i];
    }
    double left = area.left();
    QRectF cell(area.left(), area.top() + 13, area.width() / 2 - 8, kLine);
    for (const size_t i : running) {
      const double width = 3 + (area.width() + 2 - 5.0 * static_cast<double>(running.size())) * ms[i] / total;
      fillRounded(painter, {left, area.top(), width, 8}, 2, theme().seriesAt(i));
      left += width + 2;
      fillRounded(painter, {cell.left(), cell.center().y() - 3.5, 7, 7}, 2, theme().seriesAt(i));
      const double taken = drawLabel(painter, cell, QString::number(ms[i], 'f', ms[i] < 10 ? 2 : 0), paintFont(11),
                                     theme().text, Qt::AlignRight);
      drawLabel(painter, cell.adjusted(11, 0, -taken - 3, 0), displayText(stages[i].name), paintFont(11),
                theme().muted);
      cell.moveTo(cell.left() == area.left() ? QPointF(area.right() - cell.width(), cell.top())
                                             : QPointF(area.left(), cell.bottom()));
    }
  }

  const PictureFeed& feed_;
};

/// A tall row gives a long name two lines.
class SpeedPane::StepRow : public QAbstractButton {
 public:
  explicit StepRow(Workspace& workspace) : workspace_(workspace) {
    setObjectName("slowStep");
    setAccessibleName("A slow step");
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    connect(this, &QAbstractButton::clicked, this, [this] { workspace_.select(node_); });
    connect(&workspace, &Workspace::selectionChanged, this, qOverload<>(&QWidget::update));
  }

  void showStep(const StepTimes& times, int32_t step) {
    if (isDown()) return;  // a click goes to the step that was pressed
    name_ = times.nameOf(step);
    node_ = times.leads[step];
    ms_ = times.ms[step];
    fraction_ = times.slowestMs > 0 ? ms_ / times.slowestMs : 0;
    setAccessibleName(name_);
    setToolTip(plainTooltip(name_));
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool isSelected = node_ != kNoNode && node_ == workspace_.selection();
    if (isSelected || underMouse() || hasFocus())
      fillRounded(painter, rect(), 4, isSelected ? theme().selection : theme().hover);
    const QFont font = paintFont(12);
    const bool isTall = height() > 2 * kLine;
    QRectF line(kInset, isTall ? (height() - 36) / 2.0 : 0, width() - 2 * kInset, kLine);
    drawMeter(painter, {line.left(), line.top() + (isTall ? 34 : 18), line.width(), 2}, fraction_,
              theme().heat(fraction_), theme().border);
    const double taken =
        drawLabel(painter, line, timeText(ms_), paintFont(12, QFont::Medium), theme().text, Qt::AlignRight);
    const QRectF first = line.adjusted(0, 0, -taken - 8, 0);
    const auto [start, rest] = isTall ? wrapped(name_, font, first.width()) : std::pair(name_, QString());
    drawLabel(painter, first, start, font, theme().text);
    drawLabel(painter, line.translated(0, kLine - 2), rest, paintFont(11), theme().muted);
  }

 private:
  Workspace& workspace_;
  QString name_;
  NodeId node_ = kNoNode;
  double ms_ = 0;
  double fraction_ = 0;
};

SpeedPane::SpeedPane(PictureFeed& feed)
    : feed_(feed),
      parts_(new QHBoxLayout(this)),
      rates_(new Rates(feed)),
      heading_(plainLabel("Slowest steps", "muted")) {
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  heading_->setContentsMargins(kInset, 0, 0, 3);
  auto* steps = new QVBoxLayout;
  steps->setSpacing(0);
  steps->addWidget(heading_);
  for (size_t i = 0; i < kSlowestShown; ++i) steps->addWidget(rows_.emplace_back(new StepRow(feed.workspace())), 1);
  steps->addStretch();
  parts_->setContentsMargins(7, 3, 7, 3);
  parts_->addWidget(rates_);
  parts_->addLayout(steps, 1);
  connect(&feed.workspace(), &Workspace::timesChanged, this, &SpeedPane::follow);
  connect(&feed.workspace(), &Workspace::documentChanged, this, &SpeedPane::follow);
  connect(&feed, &PictureFeed::stateChanged, this, &SpeedPane::follow);
  setIsColumn(false);
  follow();
}

void SpeedPane::setIsColumn(bool isColumn) {
  parts_->setDirection(isColumn ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
  parts_->setSpacing(isColumn ? 2 : 14);
  // The column claims no height, so that the panel can shrink until the strip takes over.
  parts_->setSizeConstraint(QLayout::SetNoConstraint);
  setMinimumSize(isColumn ? kColumnWidth : 1, isColumn ? 1 : kStripHeight);
  setMaximumSize(isColumn ? kColumnWidth : QWIDGETSIZE_MAX, isColumn ? QWIDGETSIZE_MAX : kStripHeight);
  const int stagesHeight = feed_.live().showsModel() ? 0 : 68;
  rates_->setFixedSize(kColumnWidth - 14, isColumn ? 64 + stagesHeight : kStripHeight - 6);
  for (StepRow* row : rows_) {
    row->setMinimumHeight(isColumn ? 38 : 21);
    row->setMaximumHeight(isColumn ? 48 : 21);
  }
}

void SpeedPane::follow() {
  const auto& times = feed_.workspace().times();
  const std::vector<int32_t> slowest = times ? times->slowest(kSlowestShown) : std::vector<int32_t>{};
  heading_->setVisible(!slowest.empty());
  for (size_t i = 0; i < rows_.size(); ++i) {
    rows_[i]->setVisible(i < slowest.size());
    if (i < slowest.size()) rows_[i]->showStep(*times, slowest[i]);
  }
  rates_->update();
}

}  // namespace opscope
