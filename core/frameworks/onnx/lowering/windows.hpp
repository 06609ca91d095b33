#pragma once

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/lower/sliding.hpp"

// What the ops that slide a window share. ONNX has the channels first, and programs have them last.
namespace opscope::onnx {

Expr channelsLast(const Expr& x, int64_t spatialAxes);
Expr channelsFirst(const Expr& x, int64_t spatialAxes);

/// A node's strides, dilations and pads as they are written, whatever its `auto_pad` says.
Sliding statedSliding(const Node& node, size_t spatialAxes);
/// The same with `auto_pad` worked out, for this window over `x`, which has its channels last.
Sliding slidingOf(const Node& node, const Expr& x, const Shape& window);
/// With Padding::Same spelled out as pads.
Sliding explicitSliding(Sliding sliding, const Expr& x, const Shape& window);

/// For each place of a window over these sizes, and each of its taps: the flat place that it reads, or -1 in the
/// padding. Its shape is [places..., taps].
Tensor tapTable(const Shape& sizes, const Shape& window, const Sliding& sliding);

/// A Conv node's work on these operands, all with the channels first. The bias may be omitted.
Expr convolution(const Node& node, const Expr& x, const Expr& weights, const Expr& bias);
/// An AveragePool node's work.
Expr averagePool(const Node& node, const Expr& x);

}  // namespace opscope::onnx
