#pragma once

#include "core/graph/graph.hpp"

namespace opscope {

/// As `shapeText`, with the names that the file gives to dynamic sizes in the place of "?": "batch×3×?×?".
/// A name that is longer than `longest` is left out.
std::string namedShapeText(const Shape& shape, const DeclaredTensor& declared, std::string_view times,
                           size_t longest = std::string::npos);

}  // namespace opscope
