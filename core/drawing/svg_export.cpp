#include "core/drawing/svg_export.hpp"

#include <cmath>

#include "core/drawing/card_painter.hpp"
#include "core/drawing/svg_surface.hpp"

namespace opscope::drawing {
namespace {

/// Takes what is painted in a view's pixels, and paints it on the scene.
class PixelSurface : public Surface {
 public:
  PixelSurface(Surface& scene, const View& view) : scene_(scene), view_(view) {}

  void box(const Rect& rect, double radius, Color fill, const Stroke& outline) override {
    scene_.box(scaled(rect), radius / view_.zoom, fill, scaled(outline));
  }
  void line(const Path& path, const Stroke& stroke) override {
    Path pieces;
    for (const auto& [kind, to, first, second] : path)
      pieces.push_back({kind, scaled(to), scaled(first), scaled(second)});
    scene_.line(pieces, scaled(stroke));
  }
  void triangle(const std::array<Point, 3>& corners, Color fill) override {
    scene_.triangle({scaled(corners[0]), scaled(corners[1]), scaled(corners[2])}, fill);
  }
  double label(const Rect& rect, std::string_view text, Font font, Color color, Align align) override {
    font.pixels = static_cast<int>(font.pixels / view_.zoom);
    return scene_.label(scaled(rect), text, font, color, align) * view_.zoom;
  }

 private:
  Point scaled(Point point) const {
    return {view_.visible.x + point.x / view_.zoom, view_.visible.y + point.y / view_.zoom};
  }
  Rect scaled(const Rect& rect) const {
    return Rect::between(scaled(Point{rect.x, rect.y}), scaled(Point{rect.right(), rect.bottom()}));
  }
  Stroke scaled(const Stroke& stroke) const { return {stroke.color, stroke.width / view_.zoom, stroke.isDashed}; }

  Surface& scene_;
  const View& view_;
};

std::vector<std::string> refusalsOf(const Annotations& annotations) {
  std::vector<std::string> lines;
  for (const Column& column : annotations.columns) {
    if (!column.cannotLoad.empty()) lines.push_back("✗ " + column.name + ": " + column.cannotLoad);
  }
  return lines;
}

}  // namespace

std::string sceneAsSvg(const Scene& scene, const Annotations& annotations, const Palette& palette,
                       std::string_view title) {
  constexpr double kScreenWidth = 1600;
  constexpr double kLine = 20;
  constexpr double kLineWidth = 900;
  View view{scene.bounds.grown(8), scene.isWrapped ? std::min(kScreenWidth / scene.bounds.width, 1.0) : 1};
  const std::vector<std::string> refusals = refusalsOf(annotations);
  const double headroom = static_cast<double>(refusals.size()) * kLine / view.zoom;
  if (headroom > 0) view.visible = view.visible.united({view.visible.x, view.visible.y - headroom, kLineWidth, 0});

  SvgSurface surface(view.visible, title, palette.canvas);
  // A file can be enlarged, so its cards keep their titles however small they are.
  paintScene({surface, scene, annotations, palette}, {view.visible, std::max(view.zoom, View::kTitleZoom)});
  PixelSurface pixels(surface, view);
  paintCallouts({pixels, scene, annotations, palette}, view);
  Rect line{8, 0, view.visible.width * view.zoom - 16, kLine};
  for (const std::string& refusal : refusals) {
    pixels.label(line, refusal, kTagFont, palette.bad, Align::Left);
    line.y += kLine;
  }
  return std::move(surface).finish();
}

}  // namespace opscope::drawing
