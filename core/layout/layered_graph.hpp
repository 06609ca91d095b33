#pragma once

#include <span>
#include <vector>

#include "core/layout/layout.hpp"

namespace opscope::layout {

/// A list of numbers for each vertex, all in one array.
class Adjacency {
 public:
  Adjacency() = default;
  /// The list of a vertex holds the `to` of each link from it, in the links' order.
  Adjacency(size_t vertexCount, const std::vector<Link>& links);
  /// The list of a vertex holds the `from` of each link to it.
  static Adjacency reversed(size_t vertexCount, std::vector<Link> links);

  size_t size() const { return starts_.size() - 1; }
  std::span<const int32_t> operator[](size_t vertex) const {
    return {items_.data() + starts_[vertex], items_.data() + starts_[vertex + 1]};
  }
  std::span<int32_t> operator[](size_t vertex) {
    return {items_.data() + starts_[vertex], items_.data() + starts_[vertex + 1]};
  }

 private:
  std::vector<int32_t> starts_{0};
  std::vector<int32_t> items_;
};

/// A graph whose links all join neighbouring layers. The boxes come first, then the turning points of loops, and
/// then the waypoints that carry a long link through the layers between its ends.
struct LayeredGraph {
  size_t boxCount = 0;
  size_t firstWaypoint = 0;
  size_t layerCount = 0;
  std::vector<int32_t> layerOf;
  Adjacency above;  ///< each vertex's neighbours in the layer before its own
  Adjacency below;

  size_t size() const { return layerOf.size(); }
  bool isBox(size_t vertex) const { return vertex < boxCount; }
  bool isWaypoint(size_t vertex) const { return vertex >= firstWaypoint; }
};

/// The order of the vertices from left to right.
struct Ordering {
  Adjacency layers;
  std::vector<int32_t> position;  ///< each vertex's index in its layer
};

}  // namespace opscope::layout
