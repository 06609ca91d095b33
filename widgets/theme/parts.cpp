#include "widgets/theme/parts.hpp"

#include <QLabel>
#include <QPainter>
#include <QToolButton>
#include <QVariant>

namespace opscope {

QLabel* plainLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QToolButton* toolButton(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  return button;
}

QWidget* styledBox(const char* name) {
  auto* box = new QWidget;
  box->setObjectName(name);
  box->setAttribute(Qt::WA_StyledBackground);
  return box;
}

double drawLabel(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& color,
                 Qt::Alignment alignment) {
  const QFontMetricsF metrics(font);
  const QString shown = metrics.elidedText(text, Qt::ElideRight, box.width());
  const double width = metrics.horizontalAdvance(shown);
  const double share = alignment.testFlag(Qt::AlignRight) ? 1 : alignment.testFlag(Qt::AlignHCenter) ? 0.5 : 0;
  painter.setFont(font);
  painter.setPen(color);
  painter.drawText(QPointF(box.left() + (box.width() - width) * share, box.center().y() + metrics.capHeight() / 2),
                   shown);
  return width;
}

void fillRounded(QPainter& painter, const QRectF& box, double radius, const QColor& color) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(color);
  painter.drawRoundedRect(box, radius, radius);
}

void drawMeter(QPainter& painter, const QRectF& track, double fraction, const QColor& color, const QColor& trackColor) {
  const double radius = track.height() / 2;
  fillRounded(painter, track, radius, trackColor);
  if (!(fraction > 0)) return;
  const double width = std::max(track.height(), track.width() * std::min(fraction, 1.0));
  fillRounded(painter, {track.topLeft(), QSizeF(width, track.height())}, radius, color);
}

}  // namespace opscope
