#include "core/drawing/painter.hpp"

#include <cmath>

#include "core/drawing/card_painter.hpp"
#include "core/drawing/edge_path.hpp"

namespace opscope::drawing {
namespace {

constexpr double kRegionTint = 0.045;
constexpr double kArrowLength = 6;
constexpr double kOverhang = 24;  // of what is painted around a card
constexpr double kEdgesZoom = 0.004;
/// How many edges a frame has time for, and how many pixels of them, as curves and as hairlines.
constexpr size_t kMostCurves = 250;
constexpr double kMostCurvePixels = 60'000;
constexpr size_t kMostLitEdges = 40;
constexpr size_t kMostHairlines = 3000;
constexpr double kMostHairlinePixels = 600'000;

void paintRegions(const Painting& painting, const View& view, double pixel) {
  const Palette& palette = painting.palette;
  const bool isFar = pixel > 1 / View::kTitleZoom;
  for (const Region& region : painting.scene.regions) {
    const Color color = palette.seriesAt(region.number);
    const Rect box = region.box.cutTo(view.visible.grown(40));  // a dashed outline costs by its whole length
    if (box.isEmpty() || box.width < 2 * pixel) continue;
    painting.surface.box(box, isFar ? 0 : 12, blend(palette.canvas, color, kRegionTint),
                         {withAlpha(color, 0.45), 0, region.isConditional && !isFar});
  }
}

/// The header stays in view while any of its region does.
void paintRegionHeader(const Painting& painting, const View& view, const Region& region) {
  const Palette& palette = painting.palette;
  const Rect shown = region.box.cutTo(view.visible);
  if (shown.width < 90 || shown.height < 2 * Region::kHeaderHeight) return;
  const Rect box{shown.x + 6, shown.y + 6, shown.width - 12, Region::kHeaderHeight - 6};
  const Color color = palette.seriesAt(region.number);
  if (region.box.y < view.visible.y) {
    painting.surface.box({box.x, box.y - 7, box.width, box.height}, 0, blend(palette.canvas, color, kRegionTint), {});
  }
  painting.surface.box(box, 8, blend(palette.canvas, color, 0.16), {});
  const Rect line{box.x + 12, box.y + 5, box.width - 24, 18};
  painting.surface.label(line, region.name, kTitleFont, palette.text, Align::Left);
  painting.surface.label(line.moved(0, 16), region.isContinued ? "continued" : region.caption, kSmallFont,
                         blend(palette.muted, color, 0.5), Align::Left);
}

/// Roughly how long the edges are on the screen, from a sample of them.
double pixelsOf(const Scene& scene, const View& view, const std::vector<int32_t>& edges) {
  const size_t stride = edges.size() / kMostCurves + 1;
  double length = 0;
  for (size_t at = 0; at < edges.size(); at += stride) {
    const std::vector<Point>& points = scene.edges[edges[at]].points;
    for (size_t i = 1; i < points.size(); ++i) {
      const Rect piece = Rect::between(points[i - 1], points[i]).cutTo(view.visible);
      if (piece.width >= 0 && piece.height >= 0) length += std::max(piece.width, piece.height);
    }
  }
  return length * view.zoom * static_cast<double>(stride);
}

void paintHairlines(const Painting& painting, const View& view, const std::vector<int32_t>& edges) {
  const auto byLength = static_cast<size_t>(pixelsOf(painting.scene, view, edges) / kMostHairlinePixels);
  const size_t stride = view.isHurried ? std::max(edges.size() / kMostHairlines, byLength) + 1 : 1;
  const Stroke stroke{blend(painting.palette.edge, painting.palette.canvas, 0.3), 0};
  for (const int32_t index : edges) {
    if (index % stride != 0) continue;
    const Path path = straightPath(painting.scene.edges[index].points, view.visible);
    if (!path.empty()) painting.surface.line(path, stroke);
  }
}

bool isFused(const Annotations& annotations, const Card& from, const Card& to) {
  const NodeId lead = annotations.timeOf(from.node).lead;
  return from.form == Card::Form::Op && to.form == Card::Form::Op && &from != &to && lead != kNoNode &&
         lead == annotations.timeOf(to.node).lead;
}

bool isDimmed(const Annotations& annotations, const Card& card) {
  const auto isNodeDimmed = [&](NodeId node) {
    return node < std::ssize(annotations.isDimmed) && annotations.isDimmed[node];
  };
  return std::ranges::all_of(card.nodes(), isNodeDimmed);
}

bool touches(const Scene& scene, const Edge& edge, const Card* card) {
  return &scene.cards[edge.from] == card || &scene.cards[edge.to] == card;
}

/// Says so where a loop comes back down.
void paintLoopTag(const Painting& painting, const Edge& edge, Color color) {
  const Point turn = edge.points[edge.points.size() - 3];
  const Point entry = edge.points[edge.points.size() - 2];
  constexpr double kFarthest = 90;
  const double offset = std::clamp((turn.x - entry.x) / 2, -kFarthest, kFarthest);
  const Rect tag = Rect{entry.x + offset, entry.y, 0, 0}.grown(24, 7);
  painting.surface.box(tag, 7, painting.palette.card, {color});
  painting.surface.label(tag, "↻ loop", {10, 500}, color, Align::Center);
}

void paintEdge(const Painting& painting, const View& view, const Edge& edge) {
  const auto& [surface, scene, annotations, palette] = painting;
  const Card& from = scene.cards[edge.from];
  const Card& to = scene.cards[edge.to];
  // The line ends upright, at the base of its arrow.
  std::vector<Point> route = edge.points;
  const Point tip = route.back();
  route.back().y = std::max(tip.y - kArrowLength, route[route.size() - 2].y);
  const Path path = smoothPath(route, view.visible.grown(kOverhang));
  if (path.empty()) return;

  const bool isLit = touches(scene, edge, view.selected);
  const bool isFaded = !isLit && (isDimmed(annotations, from) || isDimmed(annotations, to));
  Color color = isLit         ? palette.accent
                : edge.isLoop ? palette.seriesAt(static_cast<size_t>(OpKind::Control))
                              : palette.edge;
  if (isFaded) color = palette.faded(color);
  if (isFused(annotations, from, to)) surface.line(path, {withAlpha(palette.accent, isFaded ? 0.08 : 0.28), 10});
  const double width = std::max(isLit || edge.isLoop ? 2 : 1.3, 0.8 / view.zoom);
  surface.line(path, {color, width, edge.isControl});
  surface.triangle({tip, {tip.x - 3.5, tip.y - kArrowLength}, {tip.x + 3.5, tip.y - kArrowLength}}, color);
  if (edge.isLoop && view.zoom >= View::kDetailZoom) paintLoopTag(painting, edge, color);
}

void paintEdges(const Painting& painting, const View& view) {
  std::vector<int32_t> edges = painting.scene.edgeIndex.within(view.visible);
  const auto isPlain = [&](int32_t index) {
    return !touches(painting.scene, painting.scene.edges[index], view.selected);
  };
  if (view.isHurried && (edges.size() > kMostCurves || pixelsOf(painting.scene, view, edges) > kMostCurvePixels)) {
    paintHairlines(painting, view, edges);
    std::erase_if(edges, isPlain);
    edges.resize(std::min(edges.size(), kMostLitEdges));
  }
  std::ranges::stable_partition(edges, isPlain);  // the selection's edges go on top
  for (const int32_t index : edges) paintEdge(painting, view, painting.scene.edges[index]);
}

/// Remembers how much the card on each few pixels matters, so that of many cards in one place few are painted.
class Coverage {
 public:
  Coverage(const Rect& visible, Point cell)
      : visible_(visible),
        cell_(cell),
        columns_(static_cast<size_t>(visible.width / cell.x) + 1),
        rows_(static_cast<size_t>(visible.height / cell.y) + 1),
        ranks_(columns_ * rows_) {}

  /// False where a card of at least this rank is already there.
  bool claim(Point point, uint8_t rank) {
    const auto column = static_cast<size_t>(std::max(point.x - visible_.x, 0.0) / cell_.x);
    const auto row = static_cast<size_t>(std::max(point.y - visible_.y, 0.0) / cell_.y);
    uint8_t& there = ranks_[std::min(row, rows_ - 1) * columns_ + std::min(column, columns_ - 1)];
    if (there >= rank) return false;
    there = rank;
    return true;
  }

 private:
  Rect visible_;
  Point cell_;
  size_t columns_;
  size_t rows_;
  std::vector<uint8_t> ranks_;
};

/// What stands out is painted last and larger, so that one such card shows among thousands.
void paintTiles(const Painting& painting, const View& view, double pixel) {
  const auto& [surface, scene, annotations, palette] = painting;
  constexpr uint8_t kFaultRank = 4;
  std::array<std::vector<std::pair<Rect, Color>>, kFaultRank + 1> ranked;
  Coverage coverage(view.visible, {3 * pixel, 2 * pixel});
  for (const int32_t index : scene.cardIndex.within(view.visible)) {
    const Card& card = scene.cards[index];
    const CardStatus status = statusOf(scene, card, annotations);
    const bool showsFault = status.faults > 0 && annotations.colors.empty();
    const bool standsOut = status.tint != kNoColor || status.ms > annotations.slowestMs / 2;
    const uint8_t rank = status.isDimmed ? 1 : showsFault ? kFaultRank : standsOut ? 3 : 2;
    if (!coverage.claim(card.box.center(), rank)) continue;
    const Rect middle{card.box.center().x, card.box.center().y, 0, 0};
    const Rect tile = rank == kFaultRank ? card.box.grown(2 * pixel).united(middle.grown(7 * pixel, 5 * pixel))
                                         : card.box.united(middle.grown(2 * pixel, pixel));
    ranked[rank].emplace_back(tile, tileColorOf(card, status, annotations, palette));
  }
  for (const auto& tiles : ranked) {
    for (const auto& [box, color] : tiles) surface.box(box, 0, color, {});
  }
}

void paintFromAfar(const Painting& painting, const View& view) {
  const double pixel = 1 / view.zoom;
  paintRegions(painting, view, pixel);
  if (view.zoom >= kEdgesZoom) paintHairlines(painting, view, painting.scene.edgeIndex.within(view.visible));
  paintTiles(painting, view, pixel);
  if (view.selected)
    painting.surface.box(view.selected->box.grown(4 * pixel), 0, kNoColor, {painting.palette.text, 2 * pixel});
}

}  // namespace

void paintScene(const Painting& painting, const View& view) {
  if (view.zoom < View::kTitleZoom) return paintFromAfar(painting, view);
  paintRegions(painting, view, 1 / view.zoom);
  paintEdges(painting, view);
  const Palette faded = painting.palette.faded();
  std::vector<int32_t> cards = painting.scene.cardIndex.within(view.visible.grown(kOverhang));
  std::ranges::sort(cards);
  for (const int32_t index : cards) {
    const Card& card = painting.scene.cards[index];
    if (&card != view.selected) paintCard(painting, faded, view, card);
  }
  if (view.selected && view.selected->box.intersects(view.visible.grown(kOverhang)))
    paintCard(painting, faded, view, *view.selected);
  for (const Region& region : painting.scene.regions) paintRegionHeader(painting, view, region);
}

}  // namespace opscope::drawing
