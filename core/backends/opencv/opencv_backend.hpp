#pragma once

#include "core/runtime/backend.hpp"

namespace opscope {

/// OpenCV's dnn layers, imgproc and matrix arithmetic, on the model's threads.
const Backend& opencvBackend();

}  // namespace opscope
