#pragma once

#include "core/framework/model_hints.hpp"
#include "core/graph/graph.hpp"

namespace opscope::tflite {

/// Reads the TFLITE_METADATA entry of the graph's file, and the labels in the zip that follows the model.
ModelHints readHints(const Graph& graph);

}  // namespace opscope::tflite
