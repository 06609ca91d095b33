#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace opscope::drawing {

/// 0xAARRGGBB
using Color = uint32_t;
inline constexpr Color kNoColor = 0;

Color blend(Color from, Color to, double fraction);
Color withAlpha(Color color, double alpha);

/// The part of a theme that a graph is drawn in.
struct Palette {
  Color canvas, card, hover, border, edge;
  Color text, muted, accent;
  Color good, warning, bad;
  std::array<Color, 7> series;

  Color seriesAt(size_t index) const { return series[index % series.size()]; }
  /// From calm at 0 to hot at 1. Red is kept for what fails.
  Color heat(double fraction) const { return fraction < 0.6 ? accent : series[3]; }
  /// Faded into the canvas, for what is dimmed.
  Color faded(Color color) const { return blend(color, canvas, 0.74); }
  Palette faded() const;
};

}  // namespace opscope::drawing
