#pragma once

#include "core/framework/dialect.hpp"

namespace opscope {

/// Whether the model becomes one of that dialect through its translator, rather than being one or being rewritten.
inline bool isTranslatedTo(const Dialect& wanted, const Graph& graph) {
  return &wanted != graph.dialect && wanted.translator() != nullptr && wanted.writer() != nullptr &&
         !graph.dialect->isLibraryCode() && !wanted.whyNotMadeFrom(*graph.dialect).empty();
}

}  // namespace opscope
