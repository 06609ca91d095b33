#pragma once

#include "core/drawing/scene.hpp"

namespace opscope::drawing {

/// Cards and edges that are laid out together: the main graph, or one region.
struct Part {
  Region region;  ///< not drawn for the main graph
  std::vector<int32_t> cards;
  std::vector<int32_t> edges;
};

/// Gives the scene's cards and edges their places, with the parts side by side, and indexes them. The first part is
/// the main graph.
void arrangeParts(Scene& scene, std::vector<Part> parts, const std::stop_token& stop);
/// After its cards or edges have moved.
void indexScene(Scene& scene);

}  // namespace opscope::drawing
