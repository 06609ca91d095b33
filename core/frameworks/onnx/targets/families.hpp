#pragma once

#include "core/targets/target.hpp"

namespace opscope::onnx {

/// "ort-cpu", "ort-wasm" and "ort-webgpu". Their facts are loaded when one of them is first asked.
const TargetFamilies& targetFamilies();

}  // namespace opscope::onnx
