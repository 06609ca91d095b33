#pragma once

#include <cstdint>
#include <string>

namespace opscope {

/// What a picture and its overlay are painted on: the window, a PNG or a video's frame. Sizes are in its pixels.
class Canvas {
 public:
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Area {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
  };
  using Color = uint32_t;  ///< 0xAARRGGBB
  /// Rows without gaps, of RGB or of RGBA.
  struct Image {
    const uint8_t* pixels = nullptr;
    int width = 0;
    int height = 0;
    bool hasAlpha = false;
  };

  virtual ~Canvas() = default;

  /// Scaled to the area, which lies inside the canvas.
  virtual void image(const Image& image, const Area& area, bool isMirrored) = 0;
  /// These two are opaque.
  virtual void line(Point from, Point to, double width, Color color) = 0;
  virtual void disc(Point centre, double radius, Color color) = 0;
  virtual void fill(const Area& area, double radius, Color color) = 0;
  /// One line of UTF-8, from the middle of its left end.
  virtual void text(Point start, const std::string& text, double size, Color color) = 0;
  virtual double textWidth(const std::string& text, double size) = 0;
};

}  // namespace opscope
