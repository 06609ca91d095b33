#pragma once

#include "core/lower/activation.hpp"

namespace opscope::onnx {

/// An activation by its op's name, in any letter case, as a node, a fused node or a recurrent layer has it. Throws
/// for an unknown name. Parameters that are not given take the op's defaults.
ops::Activation requiredActivation(std::string_view name, std::optional<double> alpha = {},
                                   std::optional<double> beta = {});

}  // namespace opscope::onnx
