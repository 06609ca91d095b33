#include "widgets/tensors/figures_view.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <QtMath>
#include <cmath>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr double kRow = 18;
constexpr double kKeyWidth = 68;
constexpr double kAxisHeight = 16;
constexpr double kLowestBars = 16;
constexpr auto kNotFinite = "Not finite";

QString brief(double value) { return QString::number(value, 'g', 4); }

QString shareText(int64_t count, int64_t size) {
  if (count == 0) return "none";
  return QString("%L1 (%2%)").arg(count).arg(QString::number(100.0 * count / size, 'g', 3));
}

std::vector<std::pair<QString, QString>> figuresOf(const TensorReading& reading, const QString& origin) {
  const Tensor& tensor = reading.tensor;
  const TensorSummary& summary = reading.summary;
  QString type = displayText(dtypeName(tensor.dtype()));
  if (reading.storedType != tensor.dtype()) type += ", stored as " + displayText(dtypeName(reading.storedType));
  std::vector<std::pair<QString, QString>> figures{
      {"Shape", displayText(shapeText(tensor.shape())).replace('x', u'×') + QString(" = %L1").arg(tensor.size())},
      {"Type", type}};
  if (reading.quantization) figures.emplace_back("Quantised", quantizationText(reading.quantization));
  if (summary.finite > 0) {
    figures.emplace_back("Range", brief(summary.min) + " to " + brief(summary.max));
    figures.emplace_back("Mean", brief(summary.mean) + ", deviation " + brief(summary.deviation));
    figures.emplace_back("Zeros", shareText(summary.zeros, tensor.size()));
  }
  if (summary.nans + summary.infinities > 0) {
    figures.emplace_back(kNotFinite, QString("✗ %L1 NaN, %L2 infinite").arg(summary.nans).arg(summary.infinities));
  } else if (isFloating(tensor.dtype())) {
    figures.emplace_back("NaNs", "none");
  }
  figures.emplace_back("From", origin);
  return figures;
}

}  // namespace

QString quantizationText(const Quantization& quantization) {
  if (!quantization) return {};
  const auto [least, most] = std::ranges::minmax(quantization.scales);
  QString text = quantization.scales.size() == 1 ? "scale " + brief(least)
                                                 : QString("%L1 scales on axis %2, %3 to %4")
                                                       .arg(quantization.scales.size())
                                                       .arg(quantization.axis)
                                                       .arg(brief(least), brief(most));
  if (quantization.offset != 0) return text + ", min " + brief(quantization.offset);
  if (quantization.zeroPoints.empty()) return text;
  const auto [lowest, highest] = std::ranges::minmax(quantization.zeroPoints);
  return text + (lowest == highest ? QString(", zero point %1").arg(lowest)
                                   : QString(", zero points %1 to %2").arg(lowest).arg(highest));
}

FiguresView::FiguresView() {
  setObjectName("tensorFigures");
  setAccessibleName("Figures and histogram");
}

void FiguresView::showReading(std::shared_ptr<const TensorReading> reading, const QString& origin) {
  reading_ = std::move(reading);
  figures_.clear();
  if (reading_) figures_ = figuresOf(*reading_, origin);
  constexpr int kHistogramHeight = 62;
  if (reading_) setFixedHeight(qCeil(kRow * static_cast<double>(figures_.size())) + kHistogramHeight);
  QStringList lines;
  for (const auto& [key, value] : figures_) lines << key + ": " + value;
  setAccessibleDescription(lines.join('\n'));
  update();
}

QRectF FiguresView::barsArea() const {
  return QRectF(rect()).adjusted(0, kRow * static_cast<double>(figures_.size()) + 8, 0, -kAxisHeight);
}

void FiguresView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  QRectF line(0, 0, width(), kRow);
  for (const auto& [key, value] : figures_) {
    drawLabel(painter, line, key, paintFont(12), theme().muted);
    drawLabel(painter, line.adjusted(kKeyWidth, 0, 0, 0), value, paintFont(12),
              key == kNotFinite ? theme().bad : theme().text);
    line.translate(0, kRow);
  }
  if (reading_ && !reading_->histogram.counts.empty() && barsArea().height() >= kLowestBars) paintHistogram(painter);
}

/// Heights go by the square root, so that the zeros after a ReLU do not flatten the rest.
void FiguresView::paintHistogram(QPainter& painter) const {
  const Histogram& histogram = reading_->histogram;
  const QRectF area = barsArea();
  const double step = area.width() / static_cast<double>(histogram.counts.size());
  const auto most = static_cast<double>(std::ranges::max(histogram.counts));
  double bin = 0;
  for (const int64_t count : histogram.counts) {
    const double height = count == 0 ? 0 : std::max(1.5, area.height() * std::sqrt(static_cast<double>(count) / most));
    const bool isNegative = histogram.low + (bin + 0.5) * histogram.binWidth < 0;
    painter.fillRect(QRectF(area.left() + bin * step, area.bottom() - height, step - 1, height),
                     theme().seriesAt(isNegative ? 0 : 3));
    ++bin;
  }
  painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme().border);
  const QRectF axis(area.left(), area.bottom() + 1, area.width(), kAxisHeight - 1);
  drawLabel(painter, axis, brief(reading_->summary.min), paintFont(10), theme().muted);
  drawLabel(painter, axis, "height: √count", paintFont(10), theme().muted, Qt::AlignHCenter);
  drawLabel(painter, axis, brief(reading_->summary.max), paintFont(10), theme().muted, Qt::AlignRight);
}

QString FiguresView::tooltipAt(QPoint place) const {
  if (!reading_ || reading_->histogram.counts.empty() || !barsArea().contains(place)) return accessibleDescription();
  const Histogram& histogram = reading_->histogram;
  const size_t bin = std::min(histogram.counts.size() * place.x() / width(), histogram.counts.size() - 1);
  const double low = histogram.low + static_cast<double>(bin) * histogram.binWidth;
  const double high = low + histogram.binWidth - (isFloating(reading_->tensor.dtype()) ? 0 : 1);
  return brief(low) + " to " + brief(high) + ": " + shareText(histogram.counts[bin], reading_->tensor.size());
}

bool FiguresView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plainTooltip(tooltipAt(help->pos())), this);
  return true;
}

}  // namespace opscope
