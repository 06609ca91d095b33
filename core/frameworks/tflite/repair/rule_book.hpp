#pragma once

#include "core/rewrite/repair.hpp"

namespace opscope::tflite {

/// Lowers op versions that are higher than their nodes need, and writes a float node that a target lacks with other
/// ops. All other nodes stay as they are, with their quantisation.
const rewrite::RuleBook& ruleBook();

}  // namespace opscope::tflite
