#pragma once

#include "core/hosts/session.hpp"

namespace opscope::onnx {

/// Its steps are the transfer, and then each kernel, or else one for the whole model where the release times none.
/// A kernel that WebGPU left to the CPU has a `fallbackReason`.
std::unique_ptr<Runner> makeOrtRunner(std::shared_ptr<hosts::Session> session, const RunPlan& plan);

}  // namespace opscope::onnx
