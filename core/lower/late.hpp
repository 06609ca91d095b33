#pragma once

#include "core/lower/expression.hpp"

namespace opscope::lowering {

/// From operands, of which some may be omitted, to results.
using Formula = std::function<Exprs(const Exprs&)>;

/// What can be said about the results of a formula without working it out.
struct Promise {
  std::string op;
  std::vector<DType> types;
  PartialShape shape;  ///< of each result
};

/// For a formula that threw NotKnownYet: one op that works it out in each run, when all its operands are known.
/// The formula is kept, so it must own what it refers to.
Exprs applyLate(Formula formula, const Exprs& operands, Promise promise);

}  // namespace opscope::lowering
