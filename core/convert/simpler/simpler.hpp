#pragma once

#include "core/convert/rebuild.hpp"

// Formulas that do an op's work with plainer ops, for a translator that lacks it. Each gives the op's results, which
// are then cast to their types, or none. One may throw where it needs a size or a value that is not known.
namespace opscope::convert {

Exprs simplerArithmetic(const OpView& view, const Exprs& operands);
Exprs simplerQuantized(const OpView& view, const Exprs& operands);
Exprs simplerMovement(const OpView& view, const Exprs& operands);
Exprs simplerMatrix(const OpView& view, const Exprs& operands);
Exprs simplerWindow(const OpView& view, const Exprs& operands);
/// A loop, or a few steps one after the other.
Exprs simplerRecurrent(const OpView& view, const Exprs& operands);

inline Exprs simpler(const OpView& view, const Exprs& operands) {
  for (const auto family :
       {simplerArithmetic, simplerQuantized, simplerMovement, simplerMatrix, simplerWindow, simplerRecurrent}) {
    if (Exprs results = family(view, operands); !results.empty()) return results;
  }
  return {};
}

/// One result, or none where it is omitted.
inline Exprs resultIfAny(const Expr& result) { return result ? Exprs{result} : Exprs(); }

}  // namespace opscope::convert
