#pragma once

#include "core/runtime/backend.hpp"
#include "core/targets/target.hpp"

namespace opscope {

/// One of our own backends as a target: would it run the model without fallback?
std::shared_ptr<const TargetFamily> backendFamily(const Backend& backend);

}  // namespace opscope
