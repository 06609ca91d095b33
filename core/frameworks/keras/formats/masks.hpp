#pragma once

#include "core/graph/graph.hpp"

// Keras passes a mask along beside a tensor, and its files do not show that. The reader makes edges of it.
namespace opscope::keras {

/// Whether the layer's work, or the mask that it makes, depends on those of its inputs.
bool readsMasks(const Node& layer);
/// Whether it gives a mask of its own, after being handed that many.
bool makesMask(const Node& layer, size_t masks);
/// Whether its first output has the mask of its first input.
bool keepsMask(const Node& layer);

}  // namespace opscope::keras
