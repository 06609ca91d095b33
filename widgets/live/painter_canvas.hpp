#pragma once

#include "core/capture/canvas.hpp"

class QPainter;

namespace opscope {

class PainterCanvas final : public Canvas {
 public:
  explicit PainterCanvas(QPainter& painter) : painter_(painter) {}

  void image(const Image& image, const Area& area, bool isMirrored) override;
  void line(Point from, Point to, double width, Color color) override;
  void disc(Point centre, double radius, Color color) override;
  void fill(const Area& area, double radius, Color color) override;
  void text(Point start, const std::string& text, double size, Color color) override;
  double textWidth(const std::string& text, double size) override;

 private:
  QPainter& painter_;
};

}  // namespace opscope
