#pragma once

#include "core/framework/framework.hpp"

namespace opscope {

/// ONNX: its files, and ONNX Runtime.
const Framework& onnxFramework();

}  // namespace opscope
