#pragma once

#include <vector>

#include "core/layout/layering.hpp"

namespace opscope::layout {

/// Turns layers and the x of each vertex into boxes and routes, with the top left corner at the origin.
Geometry draw(const std::vector<Box>& boxes, const std::vector<Link>& links, const Layering& layering,
              const std::vector<double>& centres, const Spacing& spacing);

}  // namespace opscope::layout
