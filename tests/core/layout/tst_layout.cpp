#include <QTest>
#include <algorithm>
#include <random>

#include "core/layout/layout.hpp"
#include "core/layout/rerouting.hpp"

using namespace opscope::layout;

namespace {

constexpr Box kBox{120, 40};

float centreOf(const Rect& rect) { return rect.x + rect.width / 2; }

bool overlap(const Rect& a, const Rect& b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/// Also holds the cubic with vertical tangents between the two points.
Rect boundsOf(Point a, Point b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
}

bool isInside(const Rect& rect, const Geometry& geometry) {
  return rect.x >= 0 && rect.y >= 0 && rect.x + rect.width <= geometry.width && rect.y + rect.height <= geometry.height;
}

bool touches(Point point, const Rect& rect, float y) {
  return point.y == y && point.x >= rect.x && point.x <= rect.x + rect.width;
}

/// What is wrong with a route, or nothing.
QString faultOf(const Route& route, Link link, const Geometry& geometry) {
  const Rect& source = geometry.boxes[link.from];
  const Rect& target = geometry.boxes[link.to];
  if (!touches(route.points.front(), source, source.y + source.height)) return "a route misses its source";
  if (!touches(route.points.back(), target, target.y)) return "a route misses its target";
  if (route.isBackEdge != (target.y <= source.y)) return "a route runs the wrong way";
  for (size_t at = 1; at < route.points.size(); ++at) {
    const Rect stretch = boundsOf(route.points[at - 1], route.points[at]);
    if (!isInside(stretch, geometry)) return "a route leaves the drawing";
    for (const Rect& box : geometry.boxes) {
      if (overlap(stretch, box)) return "a route cuts a box";
    }
  }
  return {};
}

QString faultOf(const Geometry& geometry, const std::vector<Link>& links) {
  for (size_t a = 0; a < geometry.boxes.size(); ++a) {
    if (!isInside(geometry.boxes[a], geometry)) return "a box is outside the drawing";
    for (size_t b = 0; b < a; ++b) {
      if (overlap(geometry.boxes[a], geometry.boxes[b])) return "two boxes overlap";
    }
  }
  for (size_t index = 0; index < links.size(); ++index) {
    if (QString fault = faultOf(geometry.routes.at(index), links[index], geometry); !fault.isEmpty()) return fault;
  }
  return {};
}

int crossingsOf(const Geometry& geometry) {
  std::vector<std::pair<Point, Point>> stretches;
  for (const Route& route : geometry.routes) {
    for (size_t at = 1; at < route.points.size(); ++at) stretches.emplace_back(route.points[at - 1], route.points[at]);
  }
  const auto separates = [](const auto& line, const auto& other) {
    const auto side = [&](Point point) {
      const auto [a, b] = line;
      return double{b.x - a.x} * (point.y - a.y) - double{b.y - a.y} * (point.x - a.x);
    };
    return side(other.first) * side(other.second) < 0;
  };
  int count = 0;
  for (size_t a = 0; a < stretches.size(); ++a) {
    for (size_t b = 0; b < a; ++b)
      count += separates(stretches[a], stretches[b]) && separates(stretches[b], stretches[a]);
  }
  return count;
}

std::vector<Link> chain(int32_t boxCount) {
  std::vector<Link> links;
  for (int32_t index = 1; index < boxCount; ++index) links.push_back({index - 1, index});
  return links;
}

Geometry arrangeEqualBoxes(size_t count, const std::vector<Link>& links) {
  return arrange(std::vector(count, kBox), links);
}

}  // namespace

class LayoutTest : public QObject {
  Q_OBJECT

 private slots:
  void anyGraphIsDrawnSoundly() {
    for (unsigned seed = 0; seed < 200; ++seed) {
      std::mt19937 random(seed);
      const auto below = [&](size_t limit) { return static_cast<int32_t>(random() % limit); };
      std::vector<Box> boxes(1 + below(40));
      for (Box& box : boxes) box = {static_cast<float>(10 + below(200)), static_cast<float>(10 + below(80))};
      std::vector<Link> links(below(2 * boxes.size()));
      for (Link& link : links) link = {below(boxes.size()), below(boxes.size())};
      const Geometry geometry = arrange(boxes, links);
      QCOMPARE(geometry.boxes.size(), boxes.size());
      const QString fault = faultOf(geometry, links);
      QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(seed).arg(fault)));
    }
  }

  void theMainPathOfAResidualNetworkIsStraight() {
    std::vector<Link> links = chain(101);
    for (int32_t index = 0; index < 100; index += 4) links.push_back({index, index + 4});
    const Geometry geometry = arrangeEqualBoxes(101, links);
    for (size_t index = 0; index < 100; ++index) {
      for (const Point point : geometry.routes[index].points) QCOMPARE(point.x, centreOf(geometry.boxes[0]));
    }
    QCOMPARE(crossingsOf(geometry), 0);
  }

  void nestedBranchesDoNotCross() {
    for (unsigned seed = 0; seed < 30; ++seed) {
      std::mt19937 random(seed);
      std::vector<Link> links{{0, 1}};
      for (int32_t added = 2; added < 40; ++added) {
        const size_t chosen = random() % links.size();
        const Link old = links[chosen];
        if (random() % 3 != 0) links.erase(links.begin() + static_cast<std::ptrdiff_t>(chosen));
        links.insert(links.end(), {{old.from, added}, {added, old.to}});
      }
      QCOMPARE(crossingsOf(arrangeEqualBoxes(40, links)), 0);
    }
  }

  void aStrandMovesAcrossTheLinksThatItCrosses() {
    // 0-2-4 and 0-3-5 part at the top, and then cross below the second layer.
    const std::vector<Link> steps{{0, 2}, {2, 4}, {0, 3}, {3, 5}, {1, 3}};
    const LayeredGraph graph{6, 6, 3, {0, 0, 1, 1, 2, 2}, Adjacency::reversed(6, steps), Adjacency(6, steps)};
    Ordering order{Adjacency(3, {{0, 0}, {0, 1}, {1, 2}, {1, 3}, {2, 5}, {2, 4}}), {0, 1, 0, 1, 1, 0}};
    rerouteStrands(graph, order, 0);
    QCOMPARE(order.position[4], 1);
    rerouteStrands(graph, order, 1000);
    QCOMPARE(order.position, std::vector({0, 1, 0, 1, 0, 1}));
  }

  void aSideInputSitsJustAboveItsConsumer() {
    std::vector<Link> links = chain(10);
    links.push_back({10, 8});
    const Geometry geometry = arrangeEqualBoxes(11, links);
    QCOMPARE(geometry.boxes[10].y, geometry.boxes[7].y);
  }

  void aLoopBeginsWhereTheDataEnters() {
    const Geometry geometry = arrangeEqualBoxes(5, {{0, 1}, {1, 2}, {2, 0}, {3, 1}, {2, 4}});
    for (size_t index = 0; index < 5; ++index) QCOMPARE(geometry.routes[index].isBackEdge, index == 0);
  }

  void aLoopIsClosedByTheLinkThatSaysSo() {
    const Geometry geometry = arrangeEqualBoxes(5, {{0, 1}, {1, 2, true}, {2, 0}, {3, 1}, {2, 4}});
    for (size_t index = 0; index < 5; ++index) QCOMPARE(geometry.routes[index].isBackEdge, index == 1);
  }

  void linksThatWronglyClaimToCloseALoopDoNoHarm() {
    for (unsigned seed = 0; seed < 200; ++seed) {
      std::mt19937 random(seed);
      std::vector<Link> links(random() % 24);
      for (Link& link : links) link = {int32_t(random() % 12), int32_t(random() % 12), random() % 3 == 0};
      QCOMPARE(faultOf(arrangeEqualBoxes(12, links), links), QString());
    }
  }

  void parallelLinksStayApart() {
    const Geometry geometry = arrangeEqualBoxes(2, {{0, 1}, {0, 1}});
    QVERIFY(geometry.routes[0].points.front().x < geometry.routes[1].points.front().x);
    QVERIFY(geometry.routes[0].points.back().x < geometry.routes[1].points.back().x);
  }

  /// With a waypoint in every layer, these links would need 80 million of them.
  void aDeepGraphWithManyLongLinksIsDrawn() {
    constexpr int32_t kCount = 50'000;
    std::mt19937 random(1);
    std::vector<Link> links = chain(kCount);
    for (int index = 0; index < 5'000; ++index) {
      links.push_back({static_cast<int32_t>(random() % kCount), static_cast<int32_t>(random() % kCount)});
    }
    const Geometry geometry = arrangeEqualBoxes(kCount, links);
    QCOMPARE(centreOf(geometry.boxes.back()), centreOf(geometry.boxes.front()));
    for (size_t index = links.size() - 40; index < links.size(); ++index) {
      QCOMPARE(faultOf(geometry.routes[index], links[index], geometry), QString());
    }
  }

  void nothingToDrawOrAStopGivesAnEmptyDrawing() {
    QVERIFY(arrange({}, {}).boxes.empty());
    std::stop_source stop;
    stop.request_stop();
    QVERIFY(arrange({kBox, kBox}, {{0, 1}}, {}, stop.get_token()).boxes.empty());
  }

  void aLinkToNoBoxIsRefused() { QVERIFY_THROWS_EXCEPTION(std::out_of_range, arrange({kBox}, {{0, 1}})); }
};

QTEST_APPLESS_MAIN(LayoutTest)
#include "tst_layout.moc"
