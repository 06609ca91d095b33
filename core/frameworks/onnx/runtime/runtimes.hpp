#pragma once

#include "core/framework/runtime.hpp"

// The real ONNX Runtime.
namespace opscope::onnx {

enum class Provider : uint8_t { Cpu, Wasm, WebGpu };

/// "ort-cpu" and "ort-wasm", in Node, or "ort-webgpu", in a browser.
const Runtime& ortRuntime(Provider provider);

}  // namespace opscope::onnx
