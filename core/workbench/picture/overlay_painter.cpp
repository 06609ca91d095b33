#include "core/workbench/picture/overlay_painter.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/capture/media.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/files/files.hpp"

namespace opscope {
namespace {

using Point = Canvas::Point;
using Area = Canvas::Area;
using Bones = std::span<const std::pair<int, int>>;

// Whatever lies over a picture is light on dark.
constexpr Canvas::Color kDark = 0xff0e1015;
constexpr Canvas::Color kBacking = 0xd00e1015;
constexpr Canvas::Color kLight = 0xffe7eaf0;
constexpr double kTextSize = 13;
constexpr double kRowHeight = 22;

/// Between COCO's 17 points: the nose, and then left and right eyes, ears, shoulders, elbows, wrists, hips, knees and
/// ankles.
constexpr auto kBodyBones = std::to_array<std::pair<int, int>>({{0, 1},
                                                                {0, 2},
                                                                {1, 3},
                                                                {2, 4},
                                                                {5, 6},
                                                                {5, 7},
                                                                {7, 9},
                                                                {6, 8},
                                                                {8, 10},
                                                                {5, 11},
                                                                {6, 12},
                                                                {11, 12},
                                                                {11, 13},
                                                                {13, 15},
                                                                {12, 14},
                                                                {14, 16}});
constexpr size_t kBodyPoints = 17;
constexpr size_t kHandPoints = std::tuple_size_v<Landmarks>;

Canvas::Color colorOfBone(size_t points, int from, int to) {
  if (points == kHandPoints) return to % 4 == 1 ? kLight : colorOfClass((to - 1) / 4);
  return from % 2 != to % 2 ? kLight : colorOfClass(2 + to % 2);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string nameOf(const ScoredClass& of) {
  if (!of.label.empty()) return printableLine(of.label);
  return of.index < 0 ? "" : fmt::format("class {}", of.index);
}

class Painter {
 public:
  Painter(Canvas& canvas, const Area& area, bool isMirrored)
      : canvas_(canvas),
        area_(area),
        isMirrored_(isMirrored),
        unit_(std::max(1.0, std::sqrt(area.width * area.height) / 640)) {}

  void hand(const Hand& hand, double width, double height) {
    std::vector<Keypoint> points;
    points.reserve(hand.landmarks.size());
    for (const Point3& point : hand.landmarks) points.push_back({point.x / width, point.y / height});
    figure(points);
    std::string words(hand.handedness ? handednessName(*hand.handedness) : "Hand");
    if (hand.gesture != Gesture::None) words += fmt::format(" · {}", gestureName(hand.gesture));
    labelBeside(points, words + " · " + percent(hand.score));
  }

  void figure(const std::vector<Keypoint>& points) {
    const Bones bones = points.size() == kHandPoints   ? Bones(kBones)
                        : points.size() == kBodyPoints ? Bones(kBodyBones)
                                                       : Bones();
    for (const bool isEdge : {true, false}) {
      for (const auto& [from, to] : bones) {
        if (!isDrawn(points[from]) || !isDrawn(points[to])) continue;
        canvas_.line(placeOf(points[from]), placeOf(points[to]), (isEdge ? 4.4 : 2.8) * unit_,
                     isEdge ? kDark : colorOfBone(points.size(), from, to));
      }
    }
    const double radius = (points.size() > 100 ? 1.2 : 2.8) * unit_;
    for (const Keypoint& point : points) {
      if (!isDrawn(point)) continue;
      canvas_.disc(placeOf(point), radius + 0.8 * unit_, kDark);
      canvas_.disc(placeOf(point), radius, bones.empty() ? colorOfClass(2) : 0xffffffff);
    }
  }

  /// The labels lie on top of all outlines, and the best on top of the rest.
  void boxes(const std::vector<Detection>& found) {
    for (const Detection& box : found) {
      const Point a = placeOf({box.left, box.top});
      const Point b = placeOf({box.right, box.bottom});
      const std::array<Point, 5> corners{a, {b.x, a.y}, b, {a.x, b.y}, a};
      for (size_t i = 0; i < 4; ++i)
        canvas_.line(corners[i], corners[i + 1], 2.6 * unit_, colorOfClass(box.what.index));
    }
    for (const Detection& box : std::views::reverse(found)) {
      const Point corner = placeOf({isMirrored_ ? box.right : box.left, box.top});
      const std::string name = fitted(nameOf(box.what), area_.width / 2);
      const std::string words = (name.empty() ? "" : name + " · ") + percent(box.what.score);
      chip({corner.x - unit_, corner.y - kRowHeight * unit_}, words, colorOfClass(box.what.index), kDark);
    }
  }

  /// In the bottom left corner, with a bar for each share.
  void legend(const std::vector<ScoredClass>& classes, bool areShares, bool isColored) {
    const double row = (kRowHeight + 4) * unit_;
    const double margin = 9 * unit_;
    const double valueWidth = 48 * unit_;
    double nameWidth = 60 * unit_;
    for (const ScoredClass& of : classes) nameWidth = std::max(nameWidth, widthOf(fitted(nameOf(of), area_.width / 2)));
    const double width = nameWidth + valueWidth;
    const double height = row * static_cast<double>(classes.size()) + margin;
    Point at{area_.x + 2 * margin, area_.y + area_.height - height - margin};
    canvas_.fill({at.x - margin, at.y, width + 2 * margin, height}, 6 * unit_, kBacking);
    at.y += row / 2 + unit_;
    for (const ScoredClass& of : classes) {
      const std::string value = areShares ? percent(of.score) : fmt::format("{:.4g}", of.score);
      canvas_.text(at, fitted(nameOf(of), area_.width / 2), kTextSize * unit_, kLight);
      canvas_.text({at.x + width - widthOf(value), at.y}, value, kTextSize * unit_, kLight);
      if (areShares) {
        canvas_.fill({at.x, at.y + 9 * unit_, std::max(width * of.score, 6 * unit_), 3 * unit_}, unit_,
                     colorOfClass(isColored ? of.index : 0));
      }
      at.y += row;
    }
  }

 private:
  static bool isDrawn(const Keypoint& point) {
    return point.score >= Keypoint::kLeastScore && std::abs(point.x) < 10 && std::abs(point.y) < 10;
  }

  Point placeOf(const Keypoint& point) const {
    return {area_.x + (isMirrored_ ? 1 - point.x : point.x) * area_.width, area_.y + point.y * area_.height};
  }

  double widthOf(const std::string& text) { return text.empty() ? 0 : canvas_.textWidth(text, kTextSize * unit_); }

  std::string fitted(std::string text, double width) {
    constexpr size_t kMostBytes = 120;
    if (text.size() <= kMostBytes && widthOf(text) <= width) return text;
    do {
      size_t end = std::min(text.size() - 1, kMostBytes);
      while (end > 0 && (static_cast<uint8_t>(text[end]) & 0xc0U) == 0x80U) --end;
      text.resize(end);
    } while (!text.empty() && widthOf(text + "…") > width);
    return text + "…";
  }

  double chipWidth(const std::string& text) { return widthOf(text) + 14 * unit_; }

  /// Moved into the picture where it would stick out.
  void chip(Point corner, const std::string& text, Canvas::Color back, Canvas::Color ink) {
    Area place{0, 0, chipWidth(text), kRowHeight * unit_};
    place.x = std::max(area_.x, std::min(corner.x, area_.x + area_.width - place.width));
    place.y = std::max(area_.y, std::min(corner.y, area_.y + area_.height - place.height));
    canvas_.fill(place, 4 * unit_, back);
    canvas_.text({place.x + 7 * unit_, place.y + place.height / 2}, text, kTextSize * unit_, ink);
  }

  /// Above the points, or else on the first side that has room.
  void labelBeside(const std::vector<Keypoint>& points, const std::string& text) {
    if (!std::ranges::all_of(points, isDrawn)) return;
    const auto [left, right] = std::ranges::minmax(points, {}, [&](const Keypoint& of) { return placeOf(of).x; });
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Keypoint::y);
    const Point low{placeOf(left).x - 14 * unit_, placeOf(top).y - 14 * unit_};
    const Point high{placeOf(right).x + 14 * unit_, placeOf(bottom).y + 14 * unit_};
    const double width = chipWidth(text);
    const double height = kRowHeight * unit_;
    const double middle = (low.x + high.x - width) / 2;
    Point corner{middle, high.y};
    if (low.y - height >= area_.y) {
      corner.y = low.y - height;
    } else if (high.x + width <= area_.x + area_.width) {
      corner = {high.x, low.y};
    } else if (low.x - width >= area_.x) {
      corner = {low.x - width, low.y};
    }
    chip(corner, text, kBacking, kLight);
  }

  Canvas& canvas_;
  Area area_;
  bool isMirrored_;
  double unit_;  // lines and text grow with a large picture
};

}  // namespace

Area fittedArea(const Tensor& pixels, const Area& room) {
  const auto width = static_cast<double>(pixels.dim(2));
  const auto height = static_cast<double>(pixels.dim(1));
  const double scale = std::min(room.width / width, room.height / height);
  return {std::floor(room.x + (room.width - scale * width) / 2 + 0.01),
          std::floor(room.y + (room.height - scale * height) / 2 + 0.01), std::round(scale * width),
          std::round(scale * height)};
}

void paintPicture(Canvas& canvas, const Tensor& pixels, const Overlay& overlay, const Area& area, bool isMirrored) {
  const auto width = static_cast<int>(pixels.dim(2));
  const auto height = static_cast<int>(pixels.dim(1));
  canvas.image({pixels.data<uint8_t>(), width, height, false}, area, isMirrored);
  if (const Tensor& mask = overlay.mask)
    canvas.image({mask.data<uint8_t>(), static_cast<int>(mask.dim(1)), static_cast<int>(mask.dim(0)), true}, area,
                 isMirrored);
  Painter painter(canvas, area, isMirrored);
  painter.boxes(overlay.boxes);
  for (const std::vector<Keypoint>& points : overlay.figures) painter.figure(points);
  for (const Hand& hand : overlay.hands) painter.hand(hand, width, height);
  if (!overlay.classes.empty())
    painter.legend(overlay.classes, overlay.scoresAreShares, static_cast<bool>(overlay.mask));
}

int legibleZoom(const Tensor& pixels) {
  constexpr int64_t kSmallestSide = 224;
  return static_cast<int>((kSmallestSide - 1) / std::max(pixels.dim(1), pixels.dim(2)) + 1);
}

void writeAnnotatedPng(const std::string& path, const Tensor& pixels, const Overlay& overlay) {
  const int width = legibleZoom(pixels) * static_cast<int>(pixels.dim(2));
  const int height = legibleZoom(pixels) * static_cast<int>(pixels.dim(1));
  const std::unique_ptr<Bitmap> bitmap = media().makeBitmap(width, height);
  paintPicture(*bitmap, pixels, overlay, {0, 0, static_cast<double>(width), static_cast<double>(height)});
  writeFileAtomically(path, bitmap->png());
}

}  // namespace opscope
