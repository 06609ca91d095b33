#include "core/drawing/wrapping.hpp"

#include <cmath>

#include "core/drawing/arrangement.hpp"

namespace opscope::drawing {
namespace {

constexpr double kPadding = 18;
constexpr double kGutter = 44;
constexpr double kLane = 14;             // from a piece to an edge that goes round it
constexpr double kShortestColumn = 900;  // so that a small graph stays in one piece
constexpr int kTriedHeights = 48;

/// Cards that stand level with each other, with the edges' turns beside them. A cut falls between two bands.
struct Band {
  int32_t part = 0;
  Rect box;
  int32_t crossings = 0;  ///< of edges, at its top
};

/// Bands of one part that stay together.
struct Piece {
  int32_t part = 0;
  bool isContinued = false;
  Rect from;  ///< around its bands, in the scene as it was
  Rect to;    ///< with its padding and header, on the page
  Point shift;
  size_t column = 0;
};

struct Page {
  std::vector<Piece> pieces;
  std::vector<double> gutters;  ///< the middle of the one after each column
  Rect bounds;
};

/// The parts stand side by side: the main graph, if it has cards, and then each region.
class Parts {
 public:
  explicit Parts(const Scene& scene) : regions_(scene.regions) {}

  /// 0 for the main graph, and else one more than the index of the region.
  int32_t at(double x) const {
    return static_cast<int32_t>(
        std::ranges::upper_bound(regions_, x, {}, [](const Region& region) { return region.box.x; }) -
        regions_.begin());
  }

 private:
  const std::vector<Region>& regions_;
};

/// The last of these that starts at or above a point of a part, or else the part's first.
template <typename Item>
size_t indexAt(const std::vector<Item>& items, Rect Item::*box, int32_t part, double y) {
  const auto after = std::ranges::upper_bound(items, std::pair(part, y), {},
                                              [box](const Item& item) { return std::pair(item.part, (item.*box).y); });
  const bool isAboveAll = after == items.begin() || std::prev(after)->part != part;
  return after - items.begin() - (isAboveAll ? 0 : 1);
}

void addEdges(std::vector<Band>& bands, const Scene& scene, const Parts& parts) {
  std::vector<int32_t> changes(bands.size() + 1);
  for (const Edge& edge : scene.edges) {
    const int32_t part = parts.at(scene.cards[edge.from].box.x);
    size_t first = bands.size();
    size_t last = 0;
    for (const Point point : edge.points) {
      const size_t index = indexAt(bands, &Band::box, part, point.y);
      bands[index].box = bands[index].box.united({point.x, bands[index].box.y, 0, 0});
      first = std::min(first, index);
      last = std::max(last, index);
    }
    ++changes[first + 1];
    --changes[last + 1];
  }
  for (size_t index = 1; index < bands.size(); ++index)
    bands[index].crossings = bands[index - 1].crossings + changes[index];
}

/// Part by part, from the top down.
std::vector<Band> bandsOf(const Scene& scene, const Parts& parts) {
  std::vector<Band> cards;
  cards.reserve(scene.cards.size());
  for (const Card& card : scene.cards) {
    cards.push_back(
        {parts.at(card.box.x), {card.box.x, card.box.y, card.box.width, card.box.height + Card::kShapeHeight}});
  }
  std::ranges::sort(cards, {}, [](const Band& card) { return std::pair(card.part, card.box.y); });
  std::vector<Band> bands;
  for (const Band& card : cards) {
    if (bands.empty() || bands.back().part != card.part || bands.back().box.bottom() <= card.box.y) {
      bands.push_back(card);
    } else {
      bands.back().box = bands.back().box.united(card.box);
    }
  }
  addEdges(bands, scene, parts);
  return bands;
}

double headroomOf(int32_t part) { return part > 0 ? Region::kHeaderHeight + 22 : kPadding; }

/// Where the piece that starts at `first` ends, to be at most `room` high: at the end of its part, or else where few
/// edges cross, within the last quarter. It has at least one band.
size_t endOfPiece(const std::vector<Band>& bands, size_t first, double room) {
  const auto heightTo = [&](size_t last) { return bands[last].box.bottom() - bands[first].box.y; };
  size_t best = first + 1;
  for (size_t end = first + 1;; ++end) {
    if (end == bands.size() || bands[end].part != bands[first].part) return end;
    if (heightTo(best - 1) < 0.75 * room || bands[end].crossings <= bands[best].crossings) best = end;
    if (heightTo(end) > room) return best;
  }
}

class Typesetter {
 public:
  Typesetter(const std::vector<Band>& bands, double height) : bands_(bands), height_(height) {}

  Page set() && {
    for (size_t first = 0; first < bands_.size();) {
      const bool isContinued = first > 0 && bands_[first - 1].part == bands_[first].part;
      if (isContinued || !hasRoomFor(first)) endColumn();
      const size_t end = endOfPiece(bands_, first, roomFor(first));
      add(first, end, isContinued);
      first = end;
    }
    endColumn();
    return std::move(page_);
  }

 private:
  double roomFor(size_t first) const { return height_ - next_.y - headroomOf(bands_[first].part) - kPadding; }

  /// A part starts below another only where all of it, or a good stretch, fits there.
  bool hasRoomFor(size_t first) const {
    if (next_.y == 0 || roomFor(first) > height_ / 2) return true;
    const size_t end = endOfPiece(bands_, first, roomFor(first));
    const bool isWhole = end == bands_.size() || bands_[end].part != bands_[first].part;
    return isWhole && bands_[end - 1].box.bottom() - bands_[first].box.y <= roomFor(first);
  }

  void add(size_t first, size_t end, bool isContinued) {
    Piece piece{bands_[first].part, isContinued, bands_[first].box};
    for (size_t index = first; index < end; ++index) piece.from = piece.from.united(bands_[index].box);
    const double headroom = headroomOf(piece.part);
    piece.to = {next_.x, next_.y, piece.from.width + 2 * kPadding, headroom + piece.from.height + kPadding};
    piece.shift = {next_.x + kPadding - piece.from.x, next_.y + headroom - piece.from.y};
    piece.column = page_.gutters.size();
    next_.y = piece.to.bottom() + kGutter;
    page_.bounds = page_.bounds.united(piece.to);
    page_.pieces.push_back(piece);
  }

  void endColumn() {
    page_.gutters.push_back(page_.bounds.right() + kGutter / 2);
    next_ = {page_.bounds.right() + kGutter, 0};
  }

  const std::vector<Band>& bands_;
  double height_;
  Point next_;
  Page page_;
};

/// Of columns of many heights, those that can be shown largest, and of such the ones nearest to the page's shape.
Page bestPage(const std::vector<Band>& bands, double aspect) {
  double tallest = kShortestColumn;
  for (const Band& band : bands) tallest += band.box.height + headroomOf(band.part) + kGutter;
  const auto costOf = [aspect](const Rect& bounds) {
    const double across = bounds.width / aspect;
    return std::max(across, bounds.height) * (1 + 0.5 * std::abs(std::log(across / bounds.height)));
  };
  Page best;
  double bestHeight = tallest;
  const auto tryAround = [&](double least, double most) {
    for (int step = 0; step <= kTriedHeights; ++step) {
      const double height = std::max(least * std::pow(most / least, 1.0 * step / kTriedHeights), kShortestColumn);
      Page page = Typesetter(bands, height).set();
      if (!best.pieces.empty() && costOf(page.bounds) >= costOf(best.bounds)) continue;
      best = std::move(page);
      bestHeight = height;
    }
  };
  tryAround(kShortestColumn, tallest);
  tryAround(bestHeight / 1.3, bestHeight * 1.3);
  return best;
}

class Rerouter {
 public:
  explicit Rerouter(const Page& page) : page_(page) {}

  /// An edge between two pieces leaves the one, runs along the gutters, and enters the other.
  std::vector<Point> routeOf(const Edge& edge, int32_t part) const {
    const Piece& source = pieceAt(part, edge.points.front());
    const Piece& target = pieceAt(part, edge.points.back());
    std::vector<Point> route;
    if (&source == &target) {
      for (const Point point : edge.points) route.push_back(moved(point, source));
      return route;
    }
    const bool runsOn = source.column < target.column;
    addEnd(route, edge.points, part, runsOn, page_.gutters[source.column - (runsOn ? 0 : 1)]);
    std::vector<Point> tail;
    addEnd(tail, {edge.points.rbegin(), edge.points.rend()}, part, !runsOn,
           page_.gutters[target.column - (runsOn ? 1 : 0)]);
    if (route.back().x != tail.back().x)
      route.insert(route.end(), {{route.back().x, -2 * kLane}, {tail.back().x, -2 * kLane}});
    route.insert(route.end(), tail.rbegin(), tail.rend());
    return route;
  }

  const Piece& pieceAt(int32_t part, Point point) const {
    return page_.pieces[indexAt(page_.pieces, &Piece::from, part, point.y)];
  }

 private:
  static Point moved(Point point, const Piece& piece) {
    return {std::clamp(point.x + piece.shift.x, piece.to.x, piece.to.right()),
            std::clamp(point.y + piece.shift.y, piece.to.y, piece.to.bottom())};
  }

  /// The points of an edge as far as they stay in their first piece, and from there the way to a gutter.
  void addEnd(std::vector<Point>& route, const std::vector<Point>& points, int32_t part, bool leavesBelow,
              double gutter) const {
    const Piece& piece = pieceAt(part, points.front());
    for (const Point point : points) {
      if (&pieceAt(part, point) != &piece) break;
      route.push_back(moved(point, piece));
    }
    const double lane = leavesBelow ? piece.to.bottom() + kLane : piece.to.y - kLane;
    route.push_back({route.back().x, lane});
    route.push_back({gutter, lane});
  }

  const Page& page_;
};

std::vector<Region> regionsOf(const Page& page, const std::vector<Region>& whole) {
  std::vector<Region> regions;
  for (const Piece& piece : page.pieces) {
    if (piece.part == 0) continue;
    Region& region = regions.emplace_back(whole[piece.part - 1]);
    region.box = piece.to;
    region.isContinued = piece.isContinued;
    region.entry = {piece.isContinued ? piece.to.center().x : region.entry.x + piece.shift.x,
                    piece.from.y + piece.shift.y};
  }
  return regions;
}

}  // namespace

Scene wrapScene(Scene scene, double aspect) {
  if (scene.cards.empty()) return scene;
  const Parts parts(scene);
  const Page page = bestPage(bandsOf(scene, parts), aspect);
  const Rerouter rerouter(page);
  for (Edge& edge : scene.edges) edge.points = rerouter.routeOf(edge, parts.at(scene.cards[edge.from].box.x));
  for (Card& card : scene.cards) {
    const Point shift = rerouter.pieceAt(parts.at(card.box.x), card.box.center()).shift;
    card.box = card.box.moved(shift.x, shift.y);
    if (card.lastExit == 0) continue;
    card.firstExit += shift.x;
    card.lastExit += shift.x;
  }
  const Point shift = rerouter.pieceAt(parts.at(scene.entry.x), scene.entry).shift;
  scene.entry = {scene.entry.x + shift.x, scene.entry.y + shift.y};
  scene.regions = regionsOf(page, scene.regions);
  scene.bounds = page.bounds.grown(0, 2 * kLane + 2);
  scene.landmarks.clear();
  scene.isWrapped = true;
  indexScene(scene);
  return scene;
}

}  // namespace opscope::drawing
