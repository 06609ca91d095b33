#include "core/drawing/arrangement.hpp"

#include "core/layout/layout.hpp"
#include "core/tensor/error.hpp"

namespace opscope::drawing {
namespace {

constexpr double kRegionPadding = 18;
constexpr double kRegionGap = 30;
constexpr double kArrowRoom = 8;
constexpr layout::Spacing kSpacing{.betweenLayers = 22, .betweenBoxes = 24};

/// Mirrors a drawing that starts on its right, so that a region's first card is near its header.
void startOnTheLeft(layout::Geometry& geometry) {
  const auto first = std::ranges::min_element(geometry.boxes, {}, &layout::Rect::y);
  if (first->x + first->width / 2 <= geometry.width / 2) return;
  for (layout::Rect& box : geometry.boxes) box.x = geometry.width - box.x - box.width;
  for (layout::Route& route : geometry.routes) {
    for (layout::Point& point : route.points) point.x = geometry.width - point.x;
  }
}

Rect boundsOf(const Edge& edge) {
  Rect bounds = Rect::between(edge.points.front(), edge.points.back());
  for (const Point point : edge.points) bounds = bounds.united({point.x, point.y, 0, 0});
  return bounds.grown(kArrowRoom);
}

/// Cards of one scope that follow each other down the drawing.
struct Run {
  Rect box;
  int32_t cardCount = 0;

  void extend(const Rect& card) {
    constexpr double kWidestGap = 800;
    if (card.y > box.bottom() + kWidestGap) cardCount = 0;
    box = cardCount++ == 0 ? card : box.united(card);
  }
};

/// A scope's place is that of its longest run, since a few of its cards may stand far from the rest.
std::vector<Landmark> findLandmarks(const Scene& scene) {
  const std::vector<Group>& groups = scene.grouping.groups;
  std::vector<const Card*> cards;
  for (const Card& card : scene.cards) {
    if (card.hasBadges()) cards.push_back(&card);
  }
  std::ranges::sort(cards, {}, [](const Card* card) { return card->box.y; });
  std::vector<Run> current(groups.size());
  std::vector<Run> longest(groups.size());
  for (const Card* card : cards) {
    const bool isFoldedScope = card->group != kNoGroup && groups[card->group].kind != Group::Kind::Step;
    int32_t group = isFoldedScope ? card->group : scene.grouping.scopeOf[card->node];
    for (; group != kNoGroup; group = groups[group].parent) {
      current[group].extend(card->box);
      if (current[group].cardCount > longest[group].cardCount) longest[group] = current[group];
    }
  }
  std::vector<Landmark> landmarks;
  for (int32_t group = 0; group < std::ssize(groups); ++group) {
    if (longest[group].cardCount > 0) landmarks.push_back({group, longest[group].box});
  }
  return landmarks;
}

class Arranger {
 public:
  Arranger(Scene& scene, const std::stop_token& stop) : scene_(scene), stop_(stop), boxOf_(scene.cards.size()) {}

  /// Lays a part out, to the right of those before it.
  void place(Part& part, bool isRegion) {
    const layout::Geometry geometry = arrange(part);
    const bool isFirst = scene_.bounds.isEmpty();
    const Point corner{isFirst ? 0 : scene_.bounds.right() + kRegionGap, 0};
    const Point origin{corner.x + kRegionPadding, isRegion ? Region::kHeaderHeight + 22 : kRegionPadding};
    part.region.entry = placeCards(part, geometry, origin);
    placeEdges(part, geometry, origin);
    part.region.box = Rect::between(
        corner, {origin.x + geometry.width + kRegionPadding, origin.y + geometry.height + kRegionPadding});
    if (isFirst) scene_.entry = part.region.entry;
    scene_.bounds = scene_.bounds.united(part.region.box);
    part.region.number = scene_.regions.size();
    if (isRegion) scene_.regions.push_back(std::move(part.region));
  }

 private:
  layout::Geometry arrange(const Part& part) {
    std::vector<layout::Box> boxes;
    for (const int32_t index : part.cards) {
      const Card& card = scene_.cards[index];
      boxOf_[index] = static_cast<int32_t>(boxes.size());
      const double height = card.box.height + (card.hasBadges() ? Card::kShapeHeight : 0);
      boxes.push_back({static_cast<float>(card.box.width), static_cast<float>(height)});
    }
    std::vector<layout::Link> links;
    links.reserve(part.edges.size());
    for (const int32_t index : part.edges) {
      const Edge& edge = scene_.edges[index];
      links.push_back({boxOf_[edge.from], boxOf_[edge.to], edge.isLoop});
    }
    const double share = static_cast<double>(boxes.size()) / static_cast<double>(scene_.cards.size());
    layout::Geometry geometry = layout::arrange(boxes, links, kSpacing, stop_, share);
    if (stop_.stop_requested()) throw Cancelled();
    startOnTheLeft(geometry);
    return geometry;
  }

  /// Returns the top middle of the highest.
  Point placeCards(const Part& part, const layout::Geometry& geometry, Point origin) {
    const Rect* highest = nullptr;
    for (size_t i = 0; i < part.cards.size(); ++i) {
      Rect& box = scene_.cards[part.cards[i]].box;
      box = box.moved(origin.x + geometry.boxes[i].x, origin.y + geometry.boxes[i].y);
      if (!highest || box.y < highest->y) highest = &box;
    }
    return {highest->center().x, highest->y};
  }

  void placeEdges(const Part& part, const layout::Geometry& geometry, Point origin) {
    const bool hasGroups = std::ranges::any_of(part.cards, [&](int32_t at) { return scene_.cards[at].group >= 0; });
    for (size_t i = 0; i < part.edges.size(); ++i) {
      Edge& edge = scene_.edges[part.edges[i]];
      Card& from = scene_.cards[edge.from];
      const layout::Route& route = geometry.routes[i];
      const double exit = origin.x + route.points.front().x;
      if (from.hasBadges()) edge.points.push_back({exit, from.box.bottom()});
      for (const layout::Point point : route.points) edge.points.push_back({origin.x + point.x, origin.y + point.y});
      edge.isLoop = route.isBackEdge && (edge.isLoop || !hasGroups);
      from.firstExit = from.lastExit == 0 ? exit : std::min(from.firstExit, exit);
      from.lastExit = std::max(from.lastExit, exit);
    }
  }

  Scene& scene_;
  const std::stop_token& stop_;
  std::vector<int32_t> boxOf_;  ///< by card, its index in its part
};

}  // namespace

void indexScene(Scene& scene) {
  std::vector<Rect> boxes;
  boxes.reserve(scene.cards.size());
  for (const Card& card : scene.cards) boxes.push_back(card.box);
  scene.cardIndex = BoxIndex(boxes);
  boxes.clear();
  for (const Edge& edge : scene.edges) boxes.push_back(boundsOf(edge));
  scene.edgeIndex = BoxIndex(boxes);
}

void arrangeParts(Scene& scene, std::vector<Part> parts, const std::stop_token& stop) {
  Arranger arranger(scene, stop);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (!parts[index].cards.empty()) arranger.place(parts[index], index > 0);
  }
  indexScene(scene);
  scene.landmarks = findLandmarks(scene);
}

}  // namespace opscope::drawing
