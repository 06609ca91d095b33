#include "widgets/live/painter_canvas.hpp"

#include <QPainter>

#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

QRectF rectOf(const Canvas::Area& area) { return {area.x, area.y, area.width, area.height}; }
QFont fontOf(double size) { return paintFont(qRound(size), QFont::Medium); }

}  // namespace

void PainterCanvas::image(const Image& image, const Area& area, bool isMirrored) {
  QImage given(image.pixels, image.width, image.height, qsizetype{image.width} * (image.hasAlpha ? 4 : 3),
               image.hasAlpha ? QImage::Format_RGBA8888 : QImage::Format_RGB888);
  // These are the formats that Qt scales quickly.
  given = given.convertToFormat(image.hasAlpha ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
  painter_.drawImage(rectOf(area), isMirrored ? std::move(given).mirrored(true, false) : given);
}

void PainterCanvas::line(Point from, Point to, double width, Color color) {
  painter_.setPen(QPen(QColor::fromRgba(color), width, Qt::SolidLine, Qt::RoundCap));
  painter_.drawLine(QLineF(from.x, from.y, to.x, to.y));
}

void PainterCanvas::disc(Point centre, double radius, Color color) {
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(QColor::fromRgba(color));
  painter_.drawEllipse({centre.x, centre.y}, radius, radius);
}

void PainterCanvas::fill(const Area& area, double radius, Color color) {
  fillRounded(painter_, rectOf(area), radius, QColor::fromRgba(color));
}

void PainterCanvas::text(Point start, const std::string& text, double size, Color color) {
  painter_.setFont(fontOf(size));
  painter_.setPen(QColor::fromRgba(color));
  painter_.drawText(QPointF(start.x, start.y + QFontMetricsF(painter_.font()).capHeight() / 2),
                    QString::fromStdString(text));
}

double PainterCanvas::textWidth(const std::string& text, double size) {
  return QFontMetricsF(fontOf(size)).horizontalAdvance(QString::fromStdString(text));
}

}  // namespace opscope
