#include "core/layout/ranking.hpp"

#include <algorithm>
#include <limits>

#include "core/layout/layered_graph.hpp"

namespace opscope::layout {
namespace {

constexpr int kTighteningRounds = 4;

std::vector<int32_t> topologicalOrder(const Adjacency& successors, const Adjacency& predecessors) {
  std::vector<int32_t> order;
  std::vector<size_t> waitingFor(successors.size());
  for (size_t vertex = 0; vertex < successors.size(); ++vertex) {
    waitingFor[vertex] = predecessors[vertex].size();
    if (waitingFor[vertex] == 0) order.push_back(static_cast<int32_t>(vertex));
  }
  for (size_t at = 0; at < order.size(); ++at) {
    for (const int32_t next : successors[order[at]]) {
      if (--waitingFor[next] == 0) order.push_back(next);
    }
  }
  return order;
}

}  // namespace

std::vector<bool> findBackLinks(size_t vertexCount, const std::vector<Link>& links) {
  std::vector<Link> linkNumbers;
  std::vector<bool> isFed(vertexCount);
  for (const Link& link : links) {
    linkNumbers.push_back({link.from, static_cast<int32_t>(linkNumbers.size())});
    if (link.from != link.to) isFed[link.to] = true;
  }
  const Adjacency leaving(vertexCount, linkNumbers);

  enum class State : uint8_t { Unseen, OnPath, Done };
  std::vector<State> states(vertexCount, State::Unseen);
  std::vector<size_t> followed(vertexCount);
  std::vector<bool> isBack(links.size());
  std::vector<size_t> path;
  const auto searchFrom = [&](size_t root) {
    if (states[root] == State::Unseen) path.push_back(root);
    while (!path.empty()) {
      const size_t vertex = path.back();
      if (followed[vertex] == leaving[vertex].size()) {
        states[vertex] = State::Done;
        path.pop_back();
        continue;
      }
      states[vertex] = State::OnPath;
      const int32_t link = leaving[vertex][followed[vertex]++];
      isBack[link] = states[links[link].to] == State::OnPath;
      if (states[links[link].to] == State::Unseen) path.push_back(links[link].to);
    }
  };
  // Starting at the inputs makes a loop begin where the data enters it.
  for (size_t vertex = 0; vertex < vertexCount; ++vertex) {
    if (!isFed[vertex]) searchFrom(vertex);
  }
  for (size_t vertex = 0; vertex < vertexCount; ++vertex) searchFrom(vertex);
  return isBack;
}

std::vector<int32_t> assignLayers(size_t vertexCount, const std::vector<Link>& links) {
  const Adjacency successors(vertexCount, links);
  const Adjacency predecessors = Adjacency::reversed(vertexCount, links);
  const std::vector<int32_t> order = topologicalOrder(successors, predecessors);
  std::vector<int32_t> layers(vertexCount);

  // With `onlyIfShorter`, a vertex moves only where that does not add to the total length of its links.
  const auto raise = [&](bool onlyIfShorter) {
    for (const int32_t vertex : order) {
      const size_t pull = predecessors[vertex].size();
      if (pull == 0 || (onlyIfShorter && pull < successors[vertex].size())) continue;
      layers[vertex] = 0;
      for (const int32_t other : predecessors[vertex]) layers[vertex] = std::max(layers[vertex], layers[other] + 1);
    }
  };
  const auto lower = [&](bool onlyIfShorter) {
    for (size_t at = order.size(); at-- > 0;) {
      const int32_t vertex = order[at];
      const size_t pull = successors[vertex].size();
      if (pull == 0 || (onlyIfShorter && pull < predecessors[vertex].size())) continue;
      layers[vertex] = std::numeric_limits<int32_t>::max();
      for (const int32_t other : successors[vertex]) layers[vertex] = std::min(layers[vertex], layers[other] - 1);
    }
  };

  // The first three passes bring whole side branches next to their consumers, which single moves cannot.
  raise(false);
  lower(false);
  raise(false);
  for (int round = 0; round < kTighteningRounds; ++round) {
    lower(true);
    raise(true);
  }
  return layers;
}

}  // namespace opscope::layout
