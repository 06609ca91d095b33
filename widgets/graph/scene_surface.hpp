#pragma once

#include <QGlyphRun>
#include <QList>
#include <string>
#include <unordered_map>

#include "core/drawing/surface.hpp"

class QPainter;

namespace opscope {

struct Theme;

drawing::Palette graphPalette(const Theme& colors);

/// Labels as glyphs, since shaping a text costs several times what drawing it does. For one thread.
class LabelCache {
 public:
  struct Label {
    QList<QGlyphRun> runs;
    QPointF offset;  ///< from the middle of its left side to the origin of the runs
    double width = 0;
  };

  /// It holds until the next call.
  const Label& shape(std::string_view text, drawing::Font font, double room);

 private:
  std::unordered_map<std::string, Label> labels_;
};

/// Paints a scene with Qt. The painter's transform maps the scene to the device.
class SceneSurface : public drawing::Surface {
 public:
  SceneSurface(QPainter& painter, LabelCache& labels) : painter_(painter), labels_(labels) {}

  void box(const drawing::Rect& rect, double radius, drawing::Color fill, const drawing::Stroke& outline) override;
  void line(const drawing::Path& path, const drawing::Stroke& stroke) override;
  void triangle(const std::array<drawing::Point, 3>& corners, drawing::Color fill) override;
  double label(const drawing::Rect& rect, std::string_view text, drawing::Font font, drawing::Color color,
               drawing::Align align) override;

 private:
  void smoothen(bool isSmooth);

  QPainter& painter_;
  LabelCache& labels_;
};

}  // namespace opscope
