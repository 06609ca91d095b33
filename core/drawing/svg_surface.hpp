#pragma once

#include <string>

#include "core/drawing/surface.hpp"

namespace opscope::drawing {

/// Writes one <svg> element, which is a whole file and can also stand inside HTML. It has no script, style sheet or id.
class SvgSurface : public Surface {
 public:
  SvgSurface(const Rect& view, std::string_view title, Color background);

  void box(const Rect& rect, double radius, Color fill, const Stroke& outline) override;
  void line(const Path& path, const Stroke& stroke) override;
  void triangle(const std::array<Point, 3>& corners, Color fill) override;
  double label(const Rect& rect, std::string_view text, Font font, Color color, Align align) override;
  void beginItem(std::string_view name) override;
  void endItem() override;

  std::string finish() &&;

 private:
  void writeNumber(double value);
  void writePoint(char command, Point point);
  void writeAttribute(std::string_view name, double value);
  void writePaint(std::string_view name, Color color);
  void writeStroke(const Stroke& stroke);
  void writeText(std::u32string_view text);

  std::string out_;
};

}  // namespace opscope::drawing
