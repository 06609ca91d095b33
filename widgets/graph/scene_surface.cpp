#include "widgets/graph/scene_surface.hpp"

#include <QPainter>
#include <QPainterPath>
#include <QTextLayout>

#include "widgets/graph/scene.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr size_t kMostLabels = 4000;
constexpr size_t kLongestLabel = 400;

QPen penOf(const drawing::Stroke& stroke) {
  if (stroke.color == drawing::kNoColor) return Qt::NoPen;
  return {QColor::fromRgba(stroke.color), stroke.width, stroke.isDashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap};
}

}  // namespace

drawing::Palette graphPalette(const Theme& colors) {
  drawing::Palette palette{colors.canvas.rgb(), colors.card.rgb(),    colors.hover.rgb(), colors.border.rgb(),
                           colors.edge.rgb(),   colors.text.rgb(),    colors.muted.rgb(), colors.accent.rgb(),
                           colors.good.rgb(),   colors.warning.rgb(), colors.bad.rgb()};
  std::ranges::transform(colors.series, palette.series.begin(), &QColor::rgb);
  return palette;
}

const LabelCache::Label& LabelCache::shape(std::string_view text, drawing::Font font, double room) {
  text = text.substr(0, kLongestLabel);
  const std::array<int, 3> style{font.pixels, font.weight, static_cast<int>(room)};
  std::string key(reinterpret_cast<const char*>(style.data()), sizeof style);
  if (labels_.size() > kMostLabels) labels_.clear();
  const auto [entry, isNew] = labels_.try_emplace(key.append(text));
  if (!isNew) return entry->second;

  const QFont face = paintFont(font.pixels, static_cast<QFont::Weight>(font.weight));
  const QFontMetricsF metrics(face);
  QTextLayout layout(metrics.elidedText(displayText(text), Qt::ElideRight, room), face);
  layout.beginLayout();
  const QTextLine line = layout.createLine();
  layout.endLayout();
  return entry->second = {layout.glyphRuns(), {0, metrics.capHeight() / 2 - line.ascent()}, line.naturalTextWidth()};
}

void SceneSurface::smoothen(bool isSmooth) {
  if (painter_.testRenderHint(QPainter::Antialiasing) != isSmooth)
    painter_.setRenderHint(QPainter::Antialiasing, isSmooth);
}

void SceneSurface::box(const drawing::Rect& rect, double radius, drawing::Color fill, const drawing::Stroke& outline) {
  smoothen(radius > 0);
  if (radius == 0 && outline.color == drawing::kNoColor) return painter_.fillRect(toQt(rect), QColor::fromRgba(fill));
  painter_.setPen(penOf(outline));
  painter_.setBrush(QColor::fromRgba(fill));
  painter_.drawRoundedRect(toQt(rect), radius, radius);
}

void SceneSurface::line(const drawing::Path& path, const drawing::Stroke& stroke) {
  QPainterPath line;
  for (const auto& [kind, to, firstControl, secondControl] : path) {
    switch (kind) {
      case drawing::PathPiece::Kind::Move: line.moveTo(toQt(to)); break;
      case drawing::PathPiece::Kind::Line: line.lineTo(toQt(to)); break;
      case drawing::PathPiece::Kind::Curve: line.cubicTo(toQt(firstControl), toQt(secondControl), toQt(to)); break;
    }
  }
  smoothen(stroke.width > 0);
  painter_.strokePath(line, penOf(stroke));
}

void SceneSurface::triangle(const std::array<drawing::Point, 3>& corners, drawing::Color fill) {
  const std::array points{toQt(corners[0]), toQt(corners[1]), toQt(corners[2])};
  smoothen(true);
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(QColor::fromRgba(fill));
  painter_.drawConvexPolygon(points.data(), points.size());
}

double SceneSurface::label(const drawing::Rect& rect, std::string_view text, drawing::Font font, drawing::Color color,
                           drawing::Align align) {
  if (text.empty()) return 0;
  const LabelCache::Label& shaped = labels_.shape(text, font, rect.width);
  const double share = align == drawing::Align::Right ? 1 : align == drawing::Align::Center ? 0.5 : 0;
  const QPointF origin = QPointF(rect.x + (rect.width - shaped.width) * share, rect.center().y) + shaped.offset;
  painter_.setPen(QColor::fromRgba(color));
  for (const QGlyphRun& run : shaped.runs) painter_.drawGlyphRun(origin, run);
  return shaped.width;
}

}  // namespace opscope
