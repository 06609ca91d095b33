#pragma once

#include "core/runtime/backend.hpp"

namespace opscope {

/// Eigen on the model's threads: float32 convolutions, matrix products, element-wise ops and reductions.
const Backend& eigenBackend();

}  // namespace opscope
