#pragma once

#include <string_view>
#include <vector>

#include "core/drawing/geometry.hpp"
#include "core/drawing/palette.hpp"

namespace opscope::drawing {

struct Stroke {
  Color color = kNoColor;
  double width = 1;  ///< 0 is one pixel at any zoom
  bool isDashed = false;
};

struct PathPiece {
  enum class Kind : uint8_t { Move, Line, Curve };
  Kind kind = Kind::Move;
  Point to;
  Point firstControl;  ///< of a cubic curve
  Point secondControl;
};
using Path = std::vector<PathPiece>;

struct Font {
  int pixels = 11;
  int weight = 400;
};

enum class Align : uint8_t { Left, Center, Right };

/// What a scene is painted on: a window, a picture or an SVG file. Coordinates are the scene's.
class Surface {
 public:
  virtual ~Surface() = default;

  virtual void box(const Rect& rect, double radius, Color fill, const Stroke& outline) = 0;
  virtual void line(const Path& path, const Stroke& stroke) = 0;
  virtual void triangle(const std::array<Point, 3>& corners, Color fill) = 0;
  /// One line of any bytes as plain text, centred vertically and elided to fit. Returns the width that it took.
  virtual double label(const Rect& rect, std::string_view text, Font font, Color color, Align align) = 0;

  /// What is painted until `endItem` is one thing with this name, for a surface that can keep that.
  virtual void beginItem(std::string_view /*name*/) {}
  virtual void endItem() {}
};

}  // namespace opscope::drawing
