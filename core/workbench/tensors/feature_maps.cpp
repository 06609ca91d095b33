#include "core/workbench/tensors/feature_maps.hpp"

#include <algorithm>
#include <optional>

#include "core/tensor/text.hpp"

namespace opscope {
namespace {

constexpr int64_t kMostColors = 4;

/// TensorFlow's formats put channels last, unless the shape is plainly that of a picture with channels first.
bool isChannelsLast(const Shape& shape) {
  if (shape.size() != 4 || shape[0] != 1 || shape[1] == 1 || shape[2] == 1) return false;
  return shape[1] > kMostColors || shape[2] <= kMostColors || shape[3] <= kMostColors;
}

double elongation(const MapLayout& layout) {
  return static_cast<double>(std::max(layout.height, layout.width)) /
         static_cast<double>(std::min(layout.height, layout.width));
}

}  // namespace

std::vector<MapLayout> mapLayoutsOf(const Shape& shape) {
  std::vector<MapLayout> layouts;
  if (elementCount(shape) == 0) return layouts;
  std::optional<size_t> rows;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (rows) {
      layouts.push_back({*rows, axis, productOf(shape, 0, *rows), shape[*rows], shape[axis],
                         productOf(shape, axis + 1, shape.size())});
    }
    rows = axis;
  }
  if (!layouts.empty() && !isChannelsLast(shape)) {
    const auto squarest = std::ranges::min_element(layouts, {}, elongation);
    std::rotate(layouts.begin(), squarest, squarest + 1);
  }
  return layouts;
}

std::string indexText(const Shape& shape, int64_t flatIndex) {
  std::vector<std::string> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; flatIndex /= shape[axis])
    indices[axis] = std::to_string(flatIndex % shape[axis]);
  return joined(indices);
}

}  // namespace opscope
