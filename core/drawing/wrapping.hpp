#pragma once

#include "core/drawing/scene.hpp"

namespace opscope::drawing {

/// The scene cut between its layers, and set in columns as text is, so that it fills a page `aspect` times as wide as
/// it is high. Cards and edges keep their indices.
Scene wrapScene(Scene scene, double aspect);

}  // namespace opscope::drawing
