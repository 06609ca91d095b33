#include "core/layout/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

namespace opscope::layout {
namespace {

constexpr int kRelaxRounds = 4;
constexpr double kFar = std::numeric_limits<double>::infinity();

/// One vertex of each layer, along a longest path. The layers are as many as that path's vertices, so it skips none.
std::vector<int32_t> findMainPath(const LayeredGraph& graph, const Ordering& order) {
  // Paths rank by their length, and then by how many links touch them.
  std::vector<std::pair<int32_t, size_t>> score(graph.size());
  std::vector<int32_t> previous(graph.size(), -1);
  int32_t last = 0;
  for (size_t layer = 0; layer < graph.layerCount; ++layer) {
    for (const int32_t vertex : order.layers[layer]) {
      if (graph.isWaypoint(vertex)) continue;
      for (const int32_t other : graph.above[vertex]) {
        if (score[other] <= score[vertex]) continue;
        score[vertex] = score[other];
        previous[vertex] = other;
      }
      score[vertex].first += 1;
      score[vertex].second += graph.above[vertex].size() + graph.below[vertex].size();
      if (score[vertex] > score[last]) last = vertex;
    }
  }
  std::vector<int32_t> path(graph.layerCount);
  for (int32_t vertex = last; vertex >= 0; vertex = previous[vertex]) path[graph.layerOf[vertex]] = vertex;
  return path;
}

/// Joins vertices into columns, which are drawn vertically, and then gives each column an x. No two columns cross, so
/// "left of" has no cycles among them. A column is known by its top vertex.
class Placer {
 public:
  Placer(const LayeredGraph& graph, const Ordering& order, const std::vector<Box>& boxes, const Spacing& spacing)
      : graph_(graph),
        order_(order),
        boxes_(boxes),
        spacing_(spacing),
        mainPath_(findMainPath(graph, order)),
        columnOf_(graph.size()),
        next_(graph.size(), -1),
        x_(graph.size()) {}

  std::vector<double> place() {
    std::iota(columnOf_.begin(), columnOf_.end(), 0);
    for (size_t layer = 0; layer + 1 < graph_.layerCount; ++layer) joinColumnsBelow(layer);

    const std::vector<int32_t> right = outwardOrder(1);
    const std::vector<int32_t> left = outwardOrder(-1);
    for (const int32_t column : right) x_[column] = limit(column, -1);
    for (const int32_t column : left) x_[column] = limit(column, 1);
    for (int round = 0; round < kRelaxRounds; ++round) {
      relax(right);
      relax(left);
    }
    std::vector<double> centres(graph_.size());
    for (size_t vertex = 0; vertex < graph_.size(); ++vertex) centres[vertex] = x_[columnOf_[vertex]];
    return centres;
  }

 private:
  /// Lower is more urgent: the main path, the inside of a long link, links between boxes, and the rest. Among equals,
  /// the link nearest the middle of its fan wins.
  std::pair<int, double> urgency(int32_t from, int32_t to, double fanMiddle) const {
    const int32_t layer = graph_.layerOf[from];
    const double offCentre = std::abs(order_.position[to] - fanMiddle);
    if (from == mainPath_[layer] && to == mainPath_[layer + 1]) return {0, 0};
    if (graph_.isWaypoint(from) && graph_.isWaypoint(to)) return {1, 0};
    return {graph_.isBox(from) && graph_.isBox(to) ? 2 : 3, offCentre};
  }

  void joinColumnsBelow(size_t layer) {
    candidates_.clear();
    for (const int32_t from : order_.layers[layer]) {
      double middle = 0;
      for (const int32_t to : graph_.below[from]) middle += order_.position[to];
      middle /= std::max(1.0, static_cast<double>(graph_.below[from].size()));
      for (const int32_t to : graph_.below[from]) candidates_.emplace_back(urgency(from, to, middle), from, to);
    }
    std::sort(candidates_.begin(), candidates_.end());

    std::map<int32_t, int32_t> joined;  // upper position to lower position
    for (const auto& [rank, from, to] : candidates_) {
      const int32_t upper = order_.position[from];
      const int32_t lower = order_.position[to];
      const auto after = joined.lower_bound(upper);
      if (after != joined.end() && (after->first == upper || after->second <= lower)) continue;
      if (after != joined.begin() && std::prev(after)->second >= lower) continue;
      joined.emplace_hint(after, upper, lower);
      next_[from] = to;
      columnOf_[to] = columnOf_[from];
    }
  }

  /// The neighbour in the same layer, or -1. A `side` is -1 for left and 1 for right.
  int32_t beside(int32_t vertex, int side) const {
    const auto layer = order_.layers[graph_.layerOf[vertex]];
    const int32_t at = order_.position[vertex] + side;
    return at >= 0 && at < std::ssize(layer) ? layer[at] : -1;
  }

  /// The columns on one side of the main path, each after all that are between it and the path.
  std::vector<int32_t> outwardOrder(int side) const {
    std::vector<int32_t> waitingFor(graph_.size());
    for (const int32_t column : columnOf_) ++waitingFor[column];
    std::vector<int32_t> columns{mainPath_.front()};
    for (size_t at = 0; at < columns.size(); ++at) {
      for (int32_t vertex = columns[at]; vertex >= 0; vertex = next_[vertex]) {
        const int32_t other = beside(vertex, side);
        if (other >= 0 && --waitingFor[columnOf_[other]] == 0) columns.push_back(columnOf_[other]);
      }
    }
    columns.erase(columns.begin());
    return columns;
  }

  double halfRoom(int32_t vertex) const {
    return std::ceil((graph_.isBox(vertex) ? boxes_[vertex].width + spacing_.betweenBoxes : spacing_.betweenEdges) / 2);
  }

  /// How far towards `side` a column can go.
  double limit(int32_t column, int side) const {
    double nearest = kFar;
    for (int32_t vertex = column; vertex >= 0; vertex = next_[vertex]) {
      const int32_t other = beside(vertex, side);
      if (other >= 0) nearest = std::min(nearest, side * x_[columnOf_[other]] - halfRoom(other) - halfRoom(vertex));
    }
    return side * nearest;
  }

  /// Moves each column towards the median of those that it is linked to. The outer ones go first, to make room.
  void relax(const std::vector<int32_t>& columns) {
    std::vector<double> pulls;
    for (size_t at = columns.size(); at-- > 0;) {
      const int32_t column = columns[at];
      pulls.clear();
      for (int32_t vertex = column; vertex >= 0; vertex = next_[vertex]) {
        for (const auto neighbours : {graph_.above[vertex], graph_.below[vertex]}) {
          for (const int32_t other : neighbours) {
            if (columnOf_[other] != column) pulls.push_back(x_[columnOf_[other]]);
          }
        }
      }
      if (pulls.empty()) continue;
      std::sort(pulls.begin(), pulls.end());
      const double median = std::round((pulls[(pulls.size() - 1) / 2] + pulls[pulls.size() / 2]) / 2);
      x_[column] = std::clamp(median, limit(column, -1), limit(column, 1));
    }
  }

  const LayeredGraph& graph_;
  const Ordering& order_;
  const std::vector<Box>& boxes_;
  const Spacing& spacing_;
  std::vector<int32_t> mainPath_;
  std::vector<int32_t> columnOf_;
  std::vector<int32_t> next_;  ///< the vertex below in the same column, or -1
  std::vector<double> x_;      ///< by column
  std::vector<std::tuple<std::pair<int, double>, int32_t, int32_t>> candidates_;
};

}  // namespace

std::vector<double> placeHorizontally(const LayeredGraph& graph, const Ordering& order, const std::vector<Box>& boxes,
                                      const Spacing& spacing) {
  return Placer(graph, order, boxes, spacing).place();
}

}  // namespace opscope::layout
