#include "core/layout/rerouting.hpp"

#include <algorithm>

namespace opscope::layout {
namespace {

constexpr int kMostPasses = 6;
constexpr int32_t kBarred = 1 << 29;

/// One vertex in each of some neighbouring layers. An end with other links is pinned, and the rest may move.
using Strand = std::vector<int32_t>;

bool isFree(const LayeredGraph& graph, int32_t vertex) {
  return graph.above[vertex].size() <= 1 && graph.below[vertex].size() <= 1;
}

std::vector<Strand> findStrands(const LayeredGraph& graph) {
  std::vector<Strand> strands;
  for (int32_t first = 0; first < std::ssize(graph.layerOf); ++first) {
    const auto above = graph.above[first];
    if (!isFree(graph, first) || (!above.empty() && isFree(graph, above.front()))) continue;
    Strand strand(above.begin(), above.end());
    strand.push_back(first);
    while (isFree(graph, strand.back()) && !graph.below[strand.back()].empty()) {
      strand.push_back(graph.below[strand.back()].front());
    }
    if (strand.size() > 1) strands.push_back(std::move(strand));
  }
  return strands;
}

/// A slot is a position that a vertex can take among the others of its layer.
class Router {
 public:
  Router(const LayeredGraph& graph, Ordering& order) : graph_(graph), order_(order) {}

  int64_t costOf(const Strand& strand) const {
    int64_t steps = 0;
    for (size_t at = 1; at < strand.size(); ++at) steps += int64_t{widthAt(strand[at - 1])} * widthAt(strand[at]);
    return steps;
  }

  /// Returns whether it found a better route.
  bool reroute(const Strand& strand) {
    std::vector<int32_t> fewest(widthAt(strand.front()));
    pin(strand.front(), fewest);
    cameFrom_.resize(std::max(cameFrom_.size(), strand.size()));
    int32_t present = 0;
    for (size_t at = 1; at < strand.size(); ++at) {
      present += descend(strand[at - 1], strand[at], fewest, cameFrom_[at]);
      pin(strand[at], fewest);
    }
    auto slot = static_cast<int32_t>(std::ranges::min_element(fewest) - fewest.begin());
    if (fewest[slot] >= present) return false;
    for (size_t at = strand.size(); at-- > 0;) {
      move(strand[at], slot);
      if (at > 0) slot = cameFrom_[at][slot];
    }
    return true;
  }

 private:
  int32_t widthAt(int32_t vertex) const { return static_cast<int32_t>(order_.layers[graph_.layerOf[vertex]].size()); }

  void pin(int32_t vertex, std::vector<int32_t>& fewest) const {
    if (isFree(graph_, vertex)) return;
    const int32_t kept = fewest[order_.position[vertex]];
    std::ranges::fill(fewest, kBarred);
    fewest[order_.position[vertex]] = kept;
  }

  /// Carries the fewest crossings by slot from the layer of `upper` to that of `lower`. Returns how many the link
  /// between the two has now.
  int32_t descend(int32_t upper, int32_t lower, std::vector<int32_t>& fewest, std::vector<int32_t>& cameFrom) {
    const auto layer = order_.layers[graph_.layerOf[upper]];
    const int32_t width = widthAt(lower);
    // From the leftmost slot, a link crosses all that end left of it. `change_` is what each next lower slot adds.
    change_.assign(width, 0);
    const auto forEachEnd = [&](int32_t vertex, auto use) {
      for (const int32_t end : graph_.below[vertex]) {
        if (end != lower) use(order_.position[end] - (order_.position[end] > order_.position[lower] ? 1 : 0));
      }
    };
    for (const int32_t vertex : layer) {
      if (vertex != upper) forEachEnd(vertex, [&](int32_t end) { ++change_[end]; });
    }
    next_.assign(width, kBarred);
    cameFrom.assign(width, 0);
    int32_t present = 0;
    int32_t passed = 0;
    for (int32_t slot = 0; slot < std::ssize(layer); ++slot) {
      for (int32_t to = 0, crossings = passed; to < width; crossings += change_[to++]) {
        if (slot == order_.position[upper] && to == order_.position[lower]) present = crossings;
        if (fewest[slot] + crossings >= next_[to]) continue;
        next_[to] = fewest[slot] + crossings;
        cameFrom[to] = slot;
      }
      const int32_t other = slot + (slot >= order_.position[upper] ? 1 : 0);
      if (other == std::ssize(layer)) break;
      forEachEnd(layer[other], [&](int32_t end) {
        ++passed;
        change_[end] -= 2;
      });
    }
    fewest.swap(next_);
    return present;
  }

  void move(int32_t vertex, int32_t slot) {
    const auto layer = order_.layers[graph_.layerOf[vertex]];
    for (int32_t& at = order_.position[vertex]; at != slot;) {
      const int32_t neighbour = at + (slot > at ? 1 : -1);
      order_.position[layer[neighbour]] = at;
      std::swap(layer[at], layer[neighbour]);
      at = neighbour;
    }
  }

  const LayeredGraph& graph_;
  Ordering& order_;
  std::vector<int32_t> change_;
  std::vector<int32_t> next_;
  std::vector<std::vector<int32_t>> cameFrom_;  ///< by vertex of the strand and its slot, the best slot above
};

}  // namespace

void rerouteStrands(const LayeredGraph& graph, Ordering& order, int64_t budget) {
  const std::vector<Strand> strands = findStrands(graph);
  Router router(graph, order);
  bool hasImproved = true;
  for (int pass = 0; pass < kMostPasses && hasImproved; ++pass) {
    hasImproved = false;
    for (const Strand& strand : strands) {
      const int64_t cost = router.costOf(strand);
      if (cost > budget) continue;
      budget -= cost;
      hasImproved |= router.reroute(strand);
    }
  }
}

}  // namespace opscope::layout
