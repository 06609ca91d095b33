#pragma once

#include "core/lower/node_context.hpp"

namespace opscope::onnx {

const lowering::Rules& allRules();

}  // namespace opscope::onnx
