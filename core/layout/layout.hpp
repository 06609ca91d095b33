#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

namespace opscope::layout {

struct Point {
  float x = 0;
  float y = 0;
};

struct Rect {
  float x = 0;  ///< the top left corner
  float y = 0;
  float width = 0;
  float height = 0;
};

struct Box {
  float width = 0;
  float height = 0;
};

/// Indices of boxes. Cycles, self-loops and parallel edges are allowed.
struct Link {
  int32_t from = 0;
  int32_t to = 0;
  bool closesLoop = false;  ///< of the links of a cycle, this one is to run upward
};

struct Spacing {
  float betweenLayers = 36;
  float betweenBoxes = 28;
  float betweenEdges = 14;
};

/// From the bottom of its source to the top of its target, clear of all boxes. Between two neighbouring points it is
/// either vertical or crosses the gap between two layers, where it may be drawn as a cubic with vertical tangents.
/// A back edge also has two horizontal stretches: where it turns below its source, and above its target.
struct Route {
  std::vector<Point> points;
  bool isBackEdge = false;  ///< it closes a loop, and so runs upward
};

struct Geometry {
  std::vector<Rect> boxes;
  std::vector<Route> routes;  ///< one for each link
  float width = 0;
  float height = 0;
};

/// A layered drawing that flows from top to bottom. Gives an empty one when asked to stop.
/// Drawings that are made together split an `effort` of 1 between them.
Geometry arrange(const std::vector<Box>& boxes, const std::vector<Link>& links, const Spacing& spacing = {},
                 std::stop_token stop = {}, double effort = 1);

}  // namespace opscope::layout
