#include "core/frameworks/onnx/lowering/windows.hpp"

#include <algorithm>

namespace opscope::onnx {

Expr channelsLast(const Expr& x, int64_t spatialAxes) {
  std::vector<int64_t> order = axesBetween(0, spatialAxes + 2);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return transpose(x, order);
}

Expr channelsFirst(const Expr& x, int64_t spatialAxes) {
  std::vector<int64_t> order = axesBetween(0, spatialAxes + 2);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return transpose(x, order);
}

Sliding statedSliding(const Node& node, size_t spatialAxes) {
  const Shape strides = node.intsOr("strides", Shape(spatialAxes, 1));
  const Shape dilations = node.intsOr("dilations", Shape(spatialAxes, 1));
  const Shape pads = node.intsOr("pads", Shape(2 * spatialAxes, 0));
  if (spatialAxes == 0 || strides.size() != spatialAxes || dilations.size() != spatialAxes ||
      pads.size() != 2 * spatialAxes)
    fail("its strides, dilations and pads do not fit a window of {} axes", spatialAxes);
  Sliding sliding{.padding = ops::Padding::Explicit};
  for (size_t i = 0; i < spatialAxes; ++i) {
    sliding.axes.push_back({strides[i], dilations[i], pads[i], pads[spatialAxes + i]});
    ops::resolveAxis(sliding.padding, sliding.axes[i], 1, 1);  // refuses settings that are out of range
  }
  return sliding;
}

Sliding explicitSliding(Sliding sliding, const Expr& x, const Shape& window) {
  for (int64_t i = 0; sliding.padding == ops::Padding::Same && i < std::ssize(window); ++i) {
    ops::WindowAxis& axis = sliding.axes.at(i);
    const ops::AxisGeometry same = ops::resolveAxis(sliding.padding, axis, x.dim(i + 1), window[i]);
    const int64_t reach = (same.output - 1) * axis.stride + (window[i] - 1) * axis.dilation + 1;
    axis.padBefore = same.padBefore;
    axis.padAfter = std::max<int64_t>(0, reach - same.input - same.padBefore);
  }
  sliding.padding = ops::Padding::Explicit;
  return sliding;
}

Sliding slidingOf(const Node& node, const Expr& x, const Shape& window) {
  Sliding sliding = statedSliding(node, window.size());
  for (const int64_t size : window) ops::resolveAxis(ops::Padding::Same, {}, 1, size);  // refuses a size out of range
  const std::string rule = node.stringOr("auto_pad", "NOTSET");
  if (rule == "NOTSET" || rule.empty()) return sliding;
  for (ops::WindowAxis& axis : sliding.axes) axis.padBefore = axis.padAfter = 0;
  if (rule == "VALID") return sliding;
  sliding.padding = ops::Padding::Same;
  if (rule == "SAME_UPPER") return sliding;
  if (rule != "SAME_LOWER") fail("it has the unknown auto_pad '{}'", rule);
  sliding = explicitSliding(sliding, x, window);
  for (ops::WindowAxis& axis : sliding.axes) std::swap(axis.padBefore, axis.padAfter);
  return sliding;
}

Tensor tapTable(const Shape& sizes, const Shape& window, const Sliding& sliding) {
  if (sizes.size() != window.size()) fail("its window does not fit {}", shapeText(sizes));
  std::vector<ops::AxisGeometry> axes;
  Shape shape;
  for (size_t i = 0; i < sizes.size(); ++i) {
    axes.push_back(ops::resolveAxis(sliding.padding, sliding.axes.at(i), sizes[i], window[i]));
    shape.push_back(axes[i].output);
  }
  const int64_t taps = shape.emplace_back(elementCount(window));
  Tensor table(DType::Int64, shape);
  const Shape strides = stridesOf(sizes);
  for (int64_t entry = 0; entry < table.size(); ++entry) {
    int64_t place = entry / taps;
    int64_t tap = entry % taps;
    int64_t& source = table.data<int64_t>()[entry];
    for (size_t i = axes.size(); i-- > 0 && source >= 0; place /= axes[i].output, tap /= axes[i].kernel) {
      const int64_t index =
          place % axes[i].output * axes[i].stride + tap % axes[i].kernel * axes[i].dilation - axes[i].padBefore;
      source = index >= 0 && index < sizes[i] ? source + index * strides[i] : -1;
    }
  }
  return table;
}

}  // namespace opscope::onnx
