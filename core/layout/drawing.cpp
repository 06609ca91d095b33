#include "core/layout/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace opscope::layout {
namespace {

/// A gap grows with the widest link across it, so that fans do not flatten into one line, but only so far.
constexpr double kGapPerWidth = 0.08;
constexpr double kMostGapGrowth = 3;
/// The part of a box's width over which its links are spread.
constexpr double kPortSpread = 0.8;
/// How far into a gap a loop reaches where it turns.
constexpr float kTurnDepth = 0.4F;

/// The vertical extent of a layer.
struct Band {
  float top = 0;
  float bottom = 0;
};

/// Where a link meets a box.
struct Port {
  int32_t box = 0;
  double heading = 0;  ///< the x that the link has at the other side of the gap
  size_t link = 0;
};

/// Adds a point, unless that only prolongs a vertical stretch.
void extend(std::vector<Point>& points, Point point) {
  const size_t count = points.size();
  if (count >= 1 && points.back().x == point.x && points.back().y == point.y) return;
  if (count >= 2 && points.back().x == point.x && points[count - 2].x == point.x) points.pop_back();
  points.push_back(point);
}

class Drawer {
 public:
  Drawer(const std::vector<Box>& boxes, const std::vector<Link>& links, const Layering& layering,
         const std::vector<double>& centres, const Spacing& spacing)
      : boxes_(boxes),
        links_(links),
        graph_(layering.graph),
        passages_(layering.passages),
        centres_(centres),
        spacing_(spacing) {}

  Geometry draw() {
    measureWidth();
    stackLayers();
    Geometry geometry{.width = static_cast<float>(right_ - left_), .height = bands_.back().bottom};
    geometry.boxes.reserve(boxes_.size());
    for (size_t index = 0; index < boxes_.size(); ++index) geometry.boxes.push_back(rectOf(index));

    std::vector<Port> exits;
    std::vector<Port> entries;
    for (size_t index = 0; index < links_.size(); ++index) {
      const int32_t from = links_[index].from;
      const int32_t to = links_[index].to;
      const Passage& passage = passages_[index];
      const bool isDirect = passage.length() == 0;
      exits.push_back({from, isDirect ? centres_[to] : xOf(passage, layerAfter(passage, 0)), index});
      entries.push_back(
          {to, isDirect ? centres_[from] : xOf(passage, layerAfter(passage, passage.length() - 1)), index});
    }
    const std::vector<float> exitX = spread(std::move(exits));
    const std::vector<float> entryX = spread(std::move(entries));
    geometry.routes.reserve(links_.size());
    for (size_t index = 0; index < links_.size(); ++index) {
      const Rect& source = geometry.boxes[links_[index].from];
      const Point start{exitX[index], source.y + source.height};
      geometry.routes.push_back(route(index, start, {entryX[index], geometry.boxes[links_[index].to].y}));
    }
    return geometry;
  }

 private:
  void measureWidth() {
    for (size_t vertex = 0; vertex < graph_.size(); ++vertex) {
      const double half = std::ceil((graph_.isBox(vertex) ? boxes_[vertex].width : spacing_.betweenEdges) / 2);
      left_ = std::min(left_, centres_[vertex] - half);
      right_ = std::max(right_, centres_[vertex] + half);
    }
    firstLane_ = right_ + spacing_.betweenBoxes;
    for (const Passage& passage : passages_) {
      if (passage.lane >= 0) right_ = std::max(right_, xOf(passage, 0) + spacing_.betweenEdges / 2);
    }
  }

  void stackLayers() {
    std::vector<float> heights(graph_.layerCount);
    std::vector<double> widestLink(graph_.layerCount);
    for (size_t vertex = 0; vertex < graph_.size(); ++vertex) {
      const int32_t layer = graph_.layerOf[vertex];
      if (graph_.isBox(vertex)) heights[layer] = std::max(heights[layer], boxes_[vertex].height);
      for (const int32_t other : graph_.below[vertex]) {
        widestLink[layer] = std::max(widestLink[layer], std::abs(centres_[vertex] - centres_[other]));
      }
    }
    // Whole numbers stay exact in a float, down to the end of a very tall drawing.
    float y = 0;
    for (size_t layer = 0; layer < graph_.layerCount; ++layer) {
      bands_.push_back({y, y + std::ceil(heights[layer])});
      const double growth = std::min(widestLink[layer] * kGapPerWidth, kMostGapGrowth * spacing_.betweenLayers);
      y = bands_.back().bottom + static_cast<float>(std::ceil(spacing_.betweenLayers + growth));
    }
  }

  float shifted(double x) const { return static_cast<float>(x - left_); }

  Rect rectOf(size_t index) const {
    const Box& box = boxes_[index];
    const Band& band = bands_[graph_.layerOf[index]];
    const float margin = std::floor((band.bottom - band.top - box.height) / 2);
    return {shifted(centres_[index] - box.width / 2), band.top + margin, box.width, box.height};
  }

  /// The layer that a link passes after `steps` others.
  static int32_t layerAfter(const Passage& passage, int32_t steps) {
    return passage.isBack ? passage.lastLayer - steps : passage.firstLayer + steps;
  }

  double xOf(const Passage& passage, int32_t layer) const {
    if (passage.lane >= 0) return firstLane_ + static_cast<double>(passage.lane) * spacing_.betweenEdges;
    return centres_[passage.firstWaypoint + layer - passage.firstLayer];
  }

  /// The x of each link's port. The ports of a box are in the order of their headings, and a link that goes straight on
  /// keeps the centre.
  std::vector<float> spread(std::vector<Port> ports) const {
    std::ranges::sort(ports, {}, [](const Port& port) { return std::tuple(port.box, port.heading, port.link); });
    std::vector<float> result(ports.size());
    for (auto first = ports.begin(); first != ports.end();) {
      const int32_t box = first->box;
      const auto end = std::find_if(first, ports.end(), [&](const Port& port) { return port.box != box; });
      const auto straight = std::find_if(first, end, [&](const Port& port) { return port.heading == centres_[box]; });
      const auto last = static_cast<double>(end - first - 1);
      const double middle = straight == end ? last / 2 : static_cast<double>(straight - first);
      const double room = boxes_[box].width * kPortSpread / 2 / std::max({middle, last - middle, 1.0});
      const double step = std::min<double>(spacing_.betweenEdges, room);
      for (double offset = -middle; first != end; ++first)
        result[first->link] = shifted(centres_[box] + step * offset++);
    }
    return result;
  }

  void passLayers(const Passage& passage, std::vector<Point>& points) const {
    // A lane is straight, so its two ends say all.
    const int32_t stride = passage.lane >= 0 ? std::max(1, passage.length() - 1) : 1;
    for (int32_t steps = 0; steps < passage.length(); steps += stride) {
      const int32_t layer = layerAfter(passage, steps);
      const float x = shifted(xOf(passage, layer));
      extend(points, {x, passage.isBack ? bands_[layer].bottom : bands_[layer].top});
      extend(points, {x, passage.isBack ? bands_[layer].top : bands_[layer].bottom});
    }
  }

  Route route(size_t index, Point start, Point end) const {
    const Passage& passage = passages_[index];
    const float turn = passage.isBack ? std::floor(spacing_.betweenLayers * kTurnDepth) : 0;
    const float below = bands_[graph_.layerOf[links_[index].from]].bottom + turn;
    const float above = bands_[graph_.layerOf[links_[index].to]].top - turn;
    std::vector<Point> points{start};
    extend(points, {start.x, below});
    if (passage.isBack) extend(points, {shifted(xOf(passage, passage.lastLayer)), below});
    passLayers(passage, points);
    if (passage.isBack) extend(points, {points.back().x, above});
    extend(points, {end.x, above});
    extend(points, end);
    return {std::move(points), passage.isBack};
  }

  const std::vector<Box>& boxes_;
  const std::vector<Link>& links_;
  const LayeredGraph& graph_;
  const std::vector<Passage>& passages_;
  const std::vector<double>& centres_;
  const Spacing& spacing_;
  std::vector<Band> bands_;
  double left_ = 0;
  double right_ = 0;
  double firstLane_ = 0;
};

}  // namespace

Geometry draw(const std::vector<Box>& boxes, const std::vector<Link>& links, const Layering& layering,
              const std::vector<double>& centres, const Spacing& spacing) {
  return Drawer(boxes, links, layering, centres, spacing).draw();
}

}  // namespace opscope::layout
