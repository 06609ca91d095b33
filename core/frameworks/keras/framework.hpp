#pragma once

#include "core/framework/framework.hpp"

namespace opscope {

/// Keras: its layers, and its own files. TensorFlow.js has a file of its own for those layers.
const Framework& kerasFramework();

}  // namespace opscope
