#pragma once

#include "core/frameworks/tensorflow/repair/sketch.hpp"
#include "core/program/ops/convolution.hpp"

namespace opscope::rewrite {

/// Far more taps or groups than this would make a patch larger than the model.
inline constexpr int64_t kMostTaps = 128;

/// One entry of an attribute that has one for each axis, or 1 where the node lacks it.
int64_t entryOf(const Node& node, std::string_view key, size_t axis);
/// How the node slides its window along one axis of an input whose channels come last.
ops::AxisGeometry geometryOf(const Node& node, size_t axis, int64_t input, int64_t kernel);
/// What one tap of the window sees along an axis. x has one more element there, which stands for the padding.
Expr tapOf(Expr x, int64_t axis, const ops::AxisGeometry& geometry, int64_t tap);

}  // namespace opscope::rewrite
