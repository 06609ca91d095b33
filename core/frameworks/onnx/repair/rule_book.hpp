#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::onnx {

const rewrite::RuleBook& ruleBook();

}  // namespace opscope::onnx
