#pragma once

#include <algorithm>

namespace opscope::drawing {

struct Point {
  double x = 0;
  double y = 0;
};

struct Rect {
  double x = 0;  ///< the top left corner
  double y = 0;
  double width = 0;
  double height = 0;

  static Rect between(Point a, Point b) {
    const Point corner{std::min(a.x, b.x), std::min(a.y, b.y)};
    return {corner.x, corner.y, std::max(a.x, b.x) - corner.x, std::max(a.y, b.y) - corner.y};
  }

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point center() const { return {x + width / 2, y + height / 2}; }
  bool isEmpty() const { return width <= 0 || height <= 0; }

  bool contains(Point point) const { return intersects({point.x, point.y, 0, 0}); }
  bool contains(const Rect& other) const {
    return x <= other.x && y <= other.y && other.right() <= right() && other.bottom() <= bottom();
  }
  /// Touching counts, so that it also works for a line.
  bool intersects(const Rect& other) const {
    return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
  }

  Rect grown(double across, double down) const { return {x - across, y - down, width + 2 * across, height + 2 * down}; }
  Rect grown(double margin) const { return grown(margin, margin); }
  Rect moved(double across, double down) const { return {x + across, y + down, width, height}; }
  Rect united(const Rect& other) const {
    return between({std::min(x, other.x), std::min(y, other.y)},
                   {std::max(right(), other.right()), std::max(bottom(), other.bottom())});
  }
  /// Empty where they do not meet.
  Rect cutTo(const Rect& other) const {
    const Point corner{std::max(x, other.x), std::max(y, other.y)};
    return {corner.x, corner.y, std::min(right(), other.right()) - corner.x,
            std::min(bottom(), other.bottom()) - corner.y};
  }
};

}  // namespace opscope::drawing
