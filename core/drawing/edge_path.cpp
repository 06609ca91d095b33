#include "core/drawing/edge_path.hpp"

#include <cmath>

namespace opscope::drawing {
namespace {

constexpr double kCornerRadius = 10;
constexpr double kSlack = 300;

Point halfway(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

class PathWriter {
 public:
  PathWriter(Point start, const Rect& visible) : at_(start), visible_(visible) {}

  void lineTo(Point to) {
    const bool isUpright = at_.x == to.x;
    const auto cut = [&](Point point) {
      return isUpright ? Point{point.x, std::clamp(point.y, visible_.y, visible_.bottom())} : point;
    };
    add(cut(at_), {PathPiece::Kind::Line, cut(to)}, to);
  }
  /// Halves a curve that reaches far out of sight, to leave out most of it.
  void curveTo(Point firstControl, Point secondControl, Point to) {
    const Rect bounds = Rect::between(at_, to);
    if (!bounds.intersects(visible_) || visible_.grown(kSlack).contains(bounds)) {
      return add(at_, {PathPiece::Kind::Curve, to, firstControl, secondControl}, to);
    }
    const Point early = halfway(at_, firstControl);
    const Point middle = halfway(firstControl, secondControl);
    const Point late = halfway(secondControl, to);
    curveTo(early, halfway(early, middle), halfway(halfway(early, middle), halfway(middle, late)));
    curveTo(halfway(middle, late), late, to);
  }
  Path finish() && { return std::move(path_); }

 private:
  void add(Point start, const PathPiece& piece, Point end) {
    const bool isVisible = Rect::between(at_, end).intersects(visible_);
    if (isVisible && !isJoined_) path_.push_back({PathPiece::Kind::Move, start});
    if (isVisible) path_.push_back(piece);
    isJoined_ = isVisible;
    at_ = end;
  }

  Path path_;
  Point at_;
  Rect visible_;
  bool isJoined_ = false;
};

/// The point on the way from a corner to its neighbour at which the rounding ends.
Point roundingEnd(Point corner, Point neighbour) {
  const double length = std::hypot(neighbour.x - corner.x, neighbour.y - corner.y);
  const double share = std::min(kCornerRadius / length, 0.5);
  return {corner.x + (neighbour.x - corner.x) * share, corner.y + (neighbour.y - corner.y) * share};
}

bool isLevel(Point a, Point b) { return a.y == b.y && a.x != b.x; }
bool isUpright(Point a, Point b) { return a.x == b.x && a.y != b.y; }

/// Only a loop has corners, where it turns round.
bool isCorner(Point before, Point at, Point after) {
  return (isLevel(before, at) && isUpright(at, after)) || (isUpright(before, at) && isLevel(at, after));
}

}  // namespace

Path smoothPath(std::span<const Point> route, const Rect& visible) {
  PathWriter path(route.front(), visible);
  for (size_t i = 1; i < route.size(); ++i) {
    const Point from = route[i - 1];
    const Point to = route[i];
    if (i + 1 < route.size() && isCorner(from, to, route[i + 1])) {
      path.lineTo(roundingEnd(to, from));
      path.curveTo(to, to, roundingEnd(to, route[i + 1]));
    } else if (from.x == to.x || from.y == to.y) {
      path.lineTo(to);
    } else {
      const double middle = (from.y + to.y) / 2;
      path.curveTo({from.x, middle}, {to.x, middle}, to);
    }
  }
  return std::move(path).finish();
}

Path straightPath(std::span<const Point> route, const Rect& visible) {
  PathWriter path(route.front(), visible);
  for (const Point point : route.subspan(1)) path.lineTo(point);
  return std::move(path).finish();
}

}  // namespace opscope::drawing
