#pragma once

#include <optional>

#include "core/graph/graph.hpp"

namespace opscope {

/// The index of the first of the model's inputs that has the shape of a grey or RGB picture.
std::optional<size_t> pictureInput(const Graph& graph);

}  // namespace opscope
