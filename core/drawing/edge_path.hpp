#pragma once

#include <span>

#include "core/drawing/surface.hpp"

namespace opscope::drawing {

/// A smooth line along a route, less the pieces outside `visible`, since a stroke costs by its whole length.
Path smoothPath(std::span<const Point> route, const Rect& visible);
/// The same in straight pieces, for where a curve is too small to see.
Path straightPath(std::span<const Point> route, const Rect& visible);

}  // namespace opscope::drawing
