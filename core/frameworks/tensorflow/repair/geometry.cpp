#include "core/frameworks/tensorflow/repair/geometry.hpp"

#include "core/frameworks/tensorflow/lowering/layout.hpp"

namespace opscope::rewrite {

int64_t entryOf(const Node& node, std::string_view key, size_t axis) {
  const std::vector<int64_t> values = node.intsOr(key);
  return axis < values.size() ? values[axis] : 1;
}

ops::AxisGeometry geometryOf(const Node& node, size_t axis, int64_t input, int64_t kernel) {
  ops::WindowAxis movement{entryOf(node, "strides", axis),
                           entryOf(node, node.attribute("rates") != nullptr ? "rates" : "dilations", axis)};
  const ops::Padding padding = lowering::tensorflow::paddingOf(node);
  if (padding == ops::Padding::Explicit) {
    movement.padBefore = entryOf(node, "explicit_paddings", 2 * axis);
    movement.padAfter = entryOf(node, "explicit_paddings", 2 * axis + 1);
  }
  return ops::resolveAxis(padding, movement, input, kernel);
}

Expr tapOf(Expr x, int64_t axis, const ops::AxisGeometry& geometry, int64_t tap) {
  std::vector<int64_t> indices(geometry.output);
  for (int64_t i = 0; i < geometry.output; ++i) {
    const int64_t source = i * geometry.stride + tap * geometry.dilation - geometry.padBefore;
    indices[i] = source >= 0 && source < geometry.input ? source : geometry.input;
  }
  return gather(x, x.sketch->ints(indices), axis);
}

}  // namespace opscope::rewrite
