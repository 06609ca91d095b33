#pragma once

#include <vector>

#include "core/layout/layout.hpp"

namespace opscope::layout {

/// Marks links that close a cycle, so that the rest are acyclic. The target of each reaches its source by the rest.
std::vector<bool> findBackLinks(size_t vertexCount, const std::vector<Link>& links);

/// Gives each vertex of an acyclic graph a layer, so that links point down and are short. There are as many layers as
/// the longest path has vertices.
std::vector<int32_t> assignLayers(size_t vertexCount, const std::vector<Link>& links);

}  // namespace opscope::layout
