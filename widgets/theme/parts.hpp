#pragma once

#include <QString>

class QAction;
class QColor;
class QFont;
class QLabel;
class QPainter;
class QRectF;
class QToolButton;
class QWidget;

namespace opscope {

/// A label that never reads its text as markup. `role` is "muted", "title" or "heading", as in style.qss.
QLabel* plainLabel(const QString& text = {}, const char* role = "");
QToolButton* toolButton(QAction* action);
/// A plain container that style.qss paints by its name.
QWidget* styledBox(const char* name);

/// One line, centred vertically and elided to fit. Returns the width that it took.
double drawLabel(QPainter& painter, const QRectF& box, const QString& text, const QFont& font, const QColor& color,
                 Qt::Alignment alignment = Qt::AlignLeft);
void fillRounded(QPainter& painter, const QRectF& box, double radius, const QColor& color);
/// A track, filled from the left.
void drawMeter(QPainter& painter, const QRectF& track, double fraction, const QColor& color, const QColor& trackColor);

}  // namespace opscope
