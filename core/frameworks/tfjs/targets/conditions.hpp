#pragma once

#include "core/frameworks/tfjs/targets/traits/traits.hpp"

namespace opscope::tfjs {

/// A question about a node's attributes, types or shapes, on which a fault depends.
using Condition = Holds (*)(const NodeView& view);

/// By the name that faults.json uses. Throws where there is none.
Condition conditionNamed(std::string_view name);

}  // namespace opscope::tfjs
