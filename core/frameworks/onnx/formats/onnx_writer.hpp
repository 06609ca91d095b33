#pragma once

#include "core/framework/writer.hpp"

namespace opscope::onnx {

/// Preparing drops what the outputs do not need. Writing first infers what is not declared of the outputs.
const Writer& writer();

}  // namespace opscope::onnx
