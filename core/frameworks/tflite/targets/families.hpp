#pragma once

#include "core/targets/target.hpp"

namespace opscope::tflite {

/// The `cause` of a finding about a custom op that the interpreter lacks.
inline constexpr const char* kCustomOpCause = "custom";

/// For an op that a delegate leaves to the CPU.
Remedy cutBeforeDecoding();

/// "tflite", by release. `folder` is the installed form of resources/targets.
std::shared_ptr<const TargetFamily> runtimeFamily(const std::string& folder);

/// "tflite-gpu" and "tflite-xnnpack". What they do not take is left to `runtime`.
TargetFamilies delegateFamilies(const std::string& folder, const std::shared_ptr<const Target>& runtime);

/// "litert-wasm" and "litert-webgpu", by the releases of LiteRT.js.
TargetFamilies litertFamilies(const std::string& folder, const std::shared_ptr<const Target>& runtime);

/// All of those. Loaded on first use.
const TargetFamilies& targetFamilies();

}  // namespace opscope::tflite
