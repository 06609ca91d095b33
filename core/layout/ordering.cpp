#include "core/layout/ordering.hpp"

#include <algorithm>
#include <limits>
#include <random>
#include <tuple>

#include "core/layout/rerouting.hpp"

namespace opscope::layout {
namespace {

/// Sweeps times vertices, over all attempts.
constexpr size_t kEffort = 1'000'000;
constexpr double kReroutingSteps = 40e6;
constexpr size_t kFewestSweeps = 2;
constexpr size_t kSweepsPerAttempt = 12;
constexpr size_t kMostAttempts = 16;
constexpr int kMostSwapPasses = 4;
/// Comparing two vertices costs the product of their degrees, so hubs are left where the sweeps put them.
constexpr size_t kMostLinkPairs = 1024;

/// Orders by a depth-first walk from the top or from the bottom, which draws a tree without crossings. Each attempt
/// after the first two takes the branches in another order.
Ordering walkOrder(const LayeredGraph& graph, size_t attempt) {
  const Adjacency& ahead = attempt % 2 == 0 ? graph.below : graph.above;
  const Adjacency& behind = attempt % 2 == 0 ? graph.above : graph.below;
  std::minstd_rand random(attempt);
  std::vector<Link> members;
  std::vector<int32_t> filled(graph.layerCount);
  std::vector<int32_t> position(graph.size(), -1);
  std::vector<int32_t> open;
  for (size_t root = 0; root < graph.size(); ++root) {
    if (behind[root].empty()) open.push_back(static_cast<int32_t>(root));
    while (!open.empty()) {
      const int32_t vertex = open.back();
      open.pop_back();
      if (position[vertex] >= 0) continue;
      position[vertex] = filled[graph.layerOf[vertex]]++;
      members.push_back({graph.layerOf[vertex], vertex});
      // A side input goes beside its consumer, not at the end of its layer.
      open.insert(open.end(), behind[vertex].rbegin(), behind[vertex].rend());
      const auto branches = open.insert(open.end(), ahead[vertex].rbegin(), ahead[vertex].rend());
      if (attempt >= 2) std::shuffle(branches, open.end(), random);
    }
  }
  return {Adjacency(graph.layerCount, members), std::move(position)};
}

class Untangler {
 public:
  Untangler(const LayeredGraph& graph, Ordering start) : graph_(graph), order_(std::move(start)) {}

  const Ordering& order() const { return order_; }

  /// Successive sweeps alternate in direction, and in how they break ties.
  void sweep(size_t number) {
    const bool downward = number % 2 == 0;
    const bool flipTies = number % 4 >= 2;
    const auto layerAt = [&](size_t step) { return downward ? step : graph_.layerCount - 1 - step; };
    for (size_t step = 1; step < graph_.layerCount; ++step) {
      sortByNeighbours(order_.layers[layerAt(step)], downward ? graph_.above : graph_.below, flipTies);
    }
    for (int pass = 0; pass < kMostSwapPasses; ++pass) {
      int64_t gain = 0;
      for (size_t step = graph_.layerCount; step-- > 0;) gain += swapPairs(order_.layers[layerAt(step)], !flipTies);
      if (gain == 0) break;
    }
  }

  int64_t crossings() {
    int64_t total = 0;
    for (size_t layer = 0; layer + 1 < graph_.layerCount; ++layer) total += crossingsBelow(layer);
    return total;
  }

 private:
  /// Counts inversions with a Fenwick tree that is indexed from the right end of the lower layer.
  int64_t crossingsBelow(size_t layer) {
    const auto width = static_cast<int32_t>(order_.layers[layer + 1].size());
    endsSeen_.assign(width + 1, 0);
    int64_t total = 0;
    for (const int32_t vertex : order_.layers[layer]) {
      for (const int32_t end : graph_.below[vertex]) {
        for (int32_t at = width - order_.position[end] - 1; at > 0; at -= at & -at) total += endsSeen_[at];
      }
      for (const int32_t end : graph_.below[vertex]) {
        for (int32_t at = width - order_.position[end]; at <= width; at += at & -at) ++endsSeen_[at];
      }
    }
    return total;
  }

  /// Sorts by the mean position of the neighbours. A vertex without any stays next to the one on its left.
  void sortByNeighbours(std::span<int32_t> layer, const Adjacency& neighbours, bool flipTies) {
    if (layer.size() < 2) return;
    keyed_.clear();
    double key = -1;
    for (const int32_t vertex : layer) {
      if (!neighbours[vertex].empty()) {
        key = 0;
        for (const int32_t other : neighbours[vertex]) key += order_.position[other];
        key /= static_cast<double>(neighbours[vertex].size());
      }
      keyed_.emplace_back(key, flipTies ? -order_.position[vertex] : order_.position[vertex], vertex);
    }
    std::sort(keyed_.begin(), keyed_.end());
    for (size_t at = 0; at < layer.size(); ++at) {
      layer[at] = std::get<2>(keyed_[at]);
      order_.position[layer[at]] = static_cast<int32_t>(at);
    }
  }

  struct PairCrossings {
    int64_t now = 0;
    int64_t swapped = 0;
  };

  PairCrossings crossingsOf(int32_t left, int32_t right) const {
    PairCrossings count;
    for (const Adjacency* side : {&graph_.above, &graph_.below}) {
      if ((*side)[left].size() * (*side)[right].size() > kMostLinkPairs) return {};
      for (const int32_t leftEnd : (*side)[left]) {
        for (const int32_t rightEnd : (*side)[right]) {
          count.now += order_.position[leftEnd] > order_.position[rightEnd] ? 1 : 0;
          count.swapped += order_.position[leftEnd] < order_.position[rightEnd] ? 1 : 0;
        }
      }
    }
    return count;
  }

  /// Swaps neighbours where that removes crossings, and returns how many. A swap at a tie slides a crossing along two
  /// parallel chains, towards an end where it can vanish.
  int64_t swapPairs(std::span<int32_t> layer, bool swapTies) {
    int64_t gain = 0;
    for (size_t at = 1; at < layer.size(); ++at) {
      const auto [now, swapped] = crossingsOf(layer[at - 1], layer[at]);
      if (swapped < now || (swapTies && now > 0 && swapped == now)) {
        std::swap(order_.position[layer[at - 1]], order_.position[layer[at]]);
        std::swap(layer[at - 1], layer[at]);
        gain += now - swapped;
      }
    }
    return gain;
  }

  const LayeredGraph& graph_;
  Ordering order_;
  std::vector<int32_t> endsSeen_;
  std::vector<std::tuple<double, int32_t, int32_t>> keyed_;
};

}  // namespace

Ordering orderLayers(const LayeredGraph& graph, double effort, const std::stop_token& stop) {
  const size_t allSweeps = static_cast<size_t>(kEffort * effort) / graph.size();
  const size_t attempts = std::clamp<size_t>(allSweeps / kSweepsPerAttempt, 1, kMostAttempts);
  const size_t sweeps = std::clamp(allSweeps, kFewestSweeps, kSweepsPerAttempt);

  Ordering best;
  int64_t fewest = std::numeric_limits<int64_t>::max();
  for (size_t attempt = 0; attempt < attempts; ++attempt) {
    Untangler untangler(graph, walkOrder(graph, attempt));
    for (size_t sweep = 0; sweep <= sweeps; ++sweep) {
      if (sweep > 0) untangler.sweep(sweep - 1 + attempt);
      if (const int64_t crossings = untangler.crossings(); crossings < fewest) {
        fewest = crossings;
        best = untangler.order();
      }
      if (fewest == 0 || stop.stop_requested()) return best;
    }
  }
  rerouteStrands(graph, best, static_cast<int64_t>(kReroutingSteps * effort));
  return best;
}

}  // namespace opscope::layout
