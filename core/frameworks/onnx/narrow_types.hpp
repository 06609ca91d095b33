#pragma once

#include "core/frameworks/onnx/element_types.hpp"

namespace opscope::onnx {

/// A tensor's type where lowering knows only its stand-in, as for int4. Null for any other.
const ElementType* narrowTypeOf(const Graph& graph, TensorRef tensor);

}  // namespace opscope::onnx
