#include "widgets/map/running_order.hpp"

#include <queue>

#include "widgets/state/text.hpp"

namespace opscope {
namespace {

/// As near to the file's order as the edges allow. A cycle is entered at its first node.
std::vector<NodeId> afterTheirInputs(const Graph& graph) {
  const auto count = static_cast<NodeId>(graph.nodes.size());
  std::vector<std::vector<NodeId>> readers(count);
  std::vector<int32_t> awaited(count);
  std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> ready;
  for (NodeId id = 0; id < count; ++id) {
    for (const TensorRef input : graph.nodes[id].inputs) {
      if (!input) continue;
      readers[input.node].push_back(id);
      ++awaited[id];
    }
    if (awaited[id] == 0) ready.push(id);
  }
  std::vector<NodeId> order;
  for (NodeId stuck = 0; std::ssize(order) < count;) {
    if (ready.empty()) {
      while (awaited[stuck] <= 0) ++stuck;
      awaited[stuck] = 0;
      ready.push(stuck);
    }
    order.push_back(ready.top());
    ready.pop();
    for (const NodeId reader : readers[order.back()]) {
      if (--awaited[reader] == 0) ready.push(reader);
    }
  }
  return order;
}

}  // namespace

RunningOrder::RunningOrder(const Document& document) : slotOf(document.nodes.size(), -1) {
  const Graph& graph = *document.graph;
  const bool isPipeline = !document.sections.empty();
  const auto partOf = [&](NodeId id) { return isPipeline ? sectionOf(document, id) : graph.nodes[id].function; };
  nodes = afterTheirInputs(graph);
  std::erase_if(nodes, [&](NodeId id) { return isKnownAtLoad(document, id) || graph.nodes[id].isPlaceholder(); });
  std::ranges::stable_sort(nodes, {}, partOf);
  for (int32_t slot = 0; slot < std::ssize(nodes); ++slot) {
    slotOf[nodes[slot]] = slot;
    const int part = partOf(nodes[slot]);
    if (slot == 0 || part != partOf(nodes[slot - 1]))
      stretches.push_back({part < 0     ? ""
                           : isPipeline ? document.sections[part].name
                                        : graph.functions[part].name,
                           slot});
    ++stretches.back().count;
  }
}

std::vector<double> RunningOrder::placesIn(double pixels) const {
  constexpr double kRoomForName = 36;
  const auto parts = static_cast<double>(stretches.size());
  const double bonus = parts > 1 ? std::min(kRoomForName / pixels, 0.4 / parts) : 0;
  std::vector<double> places{0};
  for (const Stretch& stretch : stretches) {
    const double step = bonus / stretch.count + (1 - bonus * parts) / static_cast<double>(nodes.size());
    for (int32_t slot = 0; slot < stretch.count; ++slot) places.push_back(places.back() + step);
  }
  return places;
}

}  // namespace opscope
