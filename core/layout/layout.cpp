#include "core/layout/layout.hpp"

#include <stdexcept>

#include "core/layout/drawing.hpp"
#include "core/layout/layering.hpp"
#include "core/layout/ordering.hpp"
#include "core/layout/placement.hpp"

namespace opscope::layout {

Geometry arrange(const std::vector<Box>& boxes, const std::vector<Link>& links, const Spacing& spacing,
                 std::stop_token stop, double effort) {
  const auto isBox = [&](int32_t index) { return index >= 0 && index < std::ssize(boxes); };
  for (const Link& link : links) {
    if (!isBox(link.from) || !isBox(link.to)) throw std::out_of_range("A link names a box that does not exist.");
  }
  if (boxes.empty()) return {};

  const Layering layering = buildLayers(boxes.size(), links);
  const Ordering order = orderLayers(layering.graph, effort, stop);
  if (stop.stop_requested()) return {};
  return draw(boxes, links, layering, placeHorizontally(layering.graph, order, boxes, spacing), spacing);
}

}  // namespace opscope::layout
