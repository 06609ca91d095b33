#pragma once

#include "core/lower/node_context.hpp"

// The rules for TFLite's builtins, a file for each family.
namespace opscope::lowering::tflite {

void addControlFlow(RuleTable& rules);
void addElementwise(RuleTable& rules);
void addConvolution(RuleTable& rules);
void addMovement(RuleTable& rules);

/// An input as the real numbers that it stands for: float32 where it is quantised, and otherwise as it is.
ValueId realInput(NodeContext& context, size_t index);
/// Applies the node's fused activation, and quantises the value where the node's output is quantised.
ValueId finished(NodeContext& context, ValueId value);

}  // namespace opscope::lowering::tflite
