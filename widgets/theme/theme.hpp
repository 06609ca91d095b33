#pragma once

#include <QColor>
#include <QFont>
#include <array>

class QIcon;

namespace opscope {

/// The colours of everything that we paint. They come from resources/themes.
struct Theme {
  QColor window, panel, canvas, card, hover, border, edge;
  QColor text, muted, accent, selection;
  QColor good, warning, bad;
  std::array<QColor, 7> series;  ///< tells kinds of op, or stages, apart

  static Theme load(bool dark);
  const QColor& seriesAt(size_t index) const { return series[index % series.size()]; }
  /// From calm at 0 to hot at 1. Red is kept for what fails.
  QColor heat(double fraction) const;
};

enum class ThemeChoice : uint8_t { System, Light, Dark };

/// The theme without its style sheet, for building many widgets: under a sheet, Qt styles a widget and all within it
/// again each time that it gets a parent.
void applyColors(ThemeChoice choice);
/// Completes the theme that applyColors chose.
void applyStyleSheet();
/// Restyles the whole application.
void applyTheme(ThemeChoice choice);
const Theme& theme();

QColor withAlpha(QColor color, double alpha);
QColor blend(const QColor& from, const QColor& to, double fraction);
/// Unhinted, so that text keeps its proportions at every zoom.
QFont paintFont(int pixels, QFont::Weight weight = QFont::Normal);
QIcon namedIcon(const char* name);

}  // namespace opscope
