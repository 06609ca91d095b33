#pragma once

#include "core/targets/target.hpp"

namespace opscope::tfjs {

/// One family for each backend of TensorFlow.js. `folder` is the installed form of resources/targets.
TargetFamilies loadFamilies(const std::string& folder);

}  // namespace opscope::tfjs
