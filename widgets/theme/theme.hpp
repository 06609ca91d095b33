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
  /// From calm at 0 to alarming at 1.
  QColor heat(double fraction) const;
};

enum class ThemeChoice : uint8_t { System, Light, Dark };

/// Restyles the whole application.
void applyTheme(ThemeChoice choice);
const Theme& theme();

QColor withAlpha(QColor color, double alpha);
QColor blend(const QColor& from, const QColor& to, double fraction);
/// Unhinted, so that text keeps its proportions at every zoom.
QFont paintFont(int pixels, QFont::Weight weight = QFont::Normal);
QIcon namedIcon(const char* name);

}  // namespace opscope
