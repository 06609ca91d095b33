#pragma once

#include "core/lower/expression.hpp"

namespace opscope::onnx {

/// A Slice, a Reverse or a StridedSlice with masks, as a StridedSlice without any, which is what ONNX has, and then
/// the views that add and drop axes. Omitted for any other op.
lowering::Expr withPlainSlice(const Op& op, const lowering::Exprs& operands);

}  // namespace opscope::onnx
