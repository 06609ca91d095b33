#pragma once

#include "core/runtime/backend.hpp"

namespace opscope {

/// Plain loops on one thread, for every op. The other backends are tested against it.
const Backend& referenceBackend();

}  // namespace opscope
