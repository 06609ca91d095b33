#pragma once

#include "core/explain/recogniser.hpp"

namespace opscope::onnx {

/// Errors of ONNX Runtime, native and in WebAssembly.
const explain::ErrorTables& errorTables();

}  // namespace opscope::onnx
