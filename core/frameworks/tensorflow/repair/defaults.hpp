#pragma once

#include "core/graph/graph.hpp"

namespace opscope::rewrite {

/// Sets the attributes that TensorFlow fills in where a node leaves them out, as old graphs do, but without which TF.js
/// crashes or assumes another value.
void addDefaults(Node& node);

}  // namespace opscope::rewrite
