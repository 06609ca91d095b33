#include "core/layout/layering.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

#include "core/layout/ranking.hpp"

namespace opscope::layout {
namespace {

constexpr int64_t kWaypointsForAnyGraph = 100'000;
constexpr int64_t kWaypointsPerLink = 2;

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

/// The greatest length up to which all passages can have waypoints within the budget.
int32_t longestAffordable(const std::vector<Passage>& passages, size_t layerCount) {
  std::vector<int64_t> waypointsByLength(layerCount);
  for (const Passage& passage : passages) waypointsByLength[passage.length()] += passage.length();
  std::partial_sum(waypointsByLength.begin(), waypointsByLength.end(), waypointsByLength.begin());
  const int64_t budget = kWaypointsForAnyGraph + kWaypointsPerLink * std::ssize(passages);
  return static_cast<int32_t>(std::ranges::upper_bound(waypointsByLength, budget) - waypointsByLength.begin()) - 1;
}

/// Gives each passage the innermost lane that is free where it starts.
void assignLanes(std::vector<Passage*> passages) {
  std::ranges::stable_sort(passages, {}, &Passage::firstLayer);
  MinHeap<std::pair<int32_t, int32_t>> taken;  // last layer, lane
  MinHeap<int32_t> vacant;
  for (Passage* passage : passages) {
    for (; !taken.empty() && taken.top().first + 1 < passage->firstLayer; taken.pop()) vacant.push(taken.top().second);
    if (vacant.empty()) vacant.push(static_cast<int32_t>(taken.size()));
    passage->lane = vacant.top();
    vacant.pop();
    taken.emplace(passage->lastLayer, passage->lane);
  }
}

/// Links `ends` through a new waypoint in each layer of the passage.
void addWaypoints(Link ends, Passage& passage, std::vector<int32_t>& layerOf, std::vector<Link>& steps) {
  passage.firstWaypoint = static_cast<int32_t>(layerOf.size());
  for (int32_t layer = passage.firstLayer; layer <= passage.lastLayer; ++layer) {
    const auto waypoint = static_cast<int32_t>(layerOf.size());
    layerOf.push_back(layer);
    steps.push_back({ends.from, waypoint});
    ends.from = waypoint;
  }
  steps.push_back(ends);
}

struct Directions {
  std::vector<bool> isBack;
  /// Links that are not drawn. They keep the target of a link that closes a loop above its source.
  std::vector<Link> ties;
};

/// A link that closes a loop counts as reversed. Where even that makes a cycle, it is an ordinary link after all.
Directions directLinks(size_t boxCount, std::vector<Link> links) {
  for (Link& link : links) {
    link.closesLoop &= link.from != link.to;
    if (link.closesLoop) std::swap(link.from, link.to);
  }
  Directions directions{findBackLinks(boxCount, links)};
  for (size_t index = 0; index < links.size(); ++index) {
    if (!links[index].closesLoop) continue;
    directions.isBack[index].flip();
    if (directions.isBack[index]) directions.ties.push_back(links[index]);
  }
  return directions;
}

}  // namespace

Layering buildLayers(size_t boxCount, const std::vector<Link>& links) {
  // A back link becomes three that point down: from a turning point above its target to that target, from its source
  // to a turning point below, and between the two turning points. The last of these keeps the link's index.
  const auto [isBack, ties] = directLinks(boxCount, links);
  std::vector<Link> downward = links;
  downward.insert(downward.end(), ties.begin(), ties.end());
  auto vertexCount = static_cast<int32_t>(boxCount);
  for (size_t index = 0; index < links.size(); ++index) {
    if (!isBack[index]) continue;
    const Link turns{vertexCount, vertexCount + 1};
    vertexCount += 2;
    downward[index] = turns;
    downward.push_back({turns.from, links[index].to});
    downward.push_back({links[index].from, turns.to});
  }

  LayeredGraph graph{.boxCount = boxCount, .firstWaypoint = static_cast<size_t>(vertexCount)};
  graph.layerOf = assignLayers(vertexCount, downward);
  graph.layerCount = std::ranges::max(graph.layerOf) + 1;

  std::vector<Passage> passages(links.size());
  for (size_t index = 0; index < links.size(); ++index) {
    passages[index] = {isBack[index], graph.layerOf[downward[index].from] + 1, graph.layerOf[downward[index].to] - 1};
  }
  const int32_t longest = longestAffordable(passages, graph.layerCount);
  std::vector<Link> steps;
  std::vector<Passage*> outside;
  for (size_t index = 0; index < links.size(); ++index) {
    if (passages[index].length() > longest) {
      outside.push_back(&passages[index]);
    } else {
      addWaypoints(downward[index], passages[index], graph.layerOf, steps);
    }
  }
  assignLanes(std::move(outside));
  const auto isOneStep = [&](const Link& link) { return graph.layerOf[link.from] + 1 == graph.layerOf[link.to]; };
  std::copy_if(downward.begin() + std::ssize(links), downward.end(), std::back_inserter(steps), isOneStep);
  graph.below = Adjacency(graph.size(), steps);
  graph.above = Adjacency::reversed(graph.size(), std::move(steps));
  return {std::move(graph), std::move(passages)};
}

}  // namespace opscope::layout
