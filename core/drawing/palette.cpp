#include "core/drawing/palette.hpp"

#include <cmath>

namespace opscope::drawing {

Color blend(Color from, Color to, double fraction) {
  Color result = 0xff000000;
  for (const int shift : {0, 8, 16}) {
    const double start = (from >> shift) & 0xff;
    result |= static_cast<Color>(std::lround(start + (((to >> shift) & 0xff) - start) * fraction)) << shift;
  }
  return result;
}

Color withAlpha(Color color, double alpha) {
  return (color & 0xffffff) | static_cast<Color>(std::lround(alpha * 255)) << 24;
}

Palette Palette::faded() const {
  Palette result = *this;
  for (Color* color : {&result.card, &result.hover, &result.border, &result.edge, &result.text, &result.muted,
                       &result.accent, &result.good, &result.warning, &result.bad}) {
    *color = faded(*color);
  }
  for (Color& color : result.series) color = faded(color);
  return result;
}

}  // namespace opscope::drawing
