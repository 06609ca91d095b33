#pragma once

#include "core/convert/op_view.hpp"
#include "core/lower/expression.hpp"

// Programs that are made from programs.
namespace opscope::convert {

using lowering::Expr;
using lowering::Exprs;

/// Gives an op's results from its operands in the new program, or none to keep the op. The view is of the old program.
using Replacer = std::function<Exprs(const OpView& op, const Exprs& operands)>;

/// Builds the program again, op by op, so constants fold and facts are inferred anew. New ops do the work of the nodes
/// of the op that they replace. Loops and branches are left as they are inside.
Program rebuilt(const Program& program, const Evaluator& evaluator, const Replacer& replace);

/// Changes the programs of loops and branches, innermost first, and then the program itself.
void changeEachProgram(Program& program, const std::function<void(Program&)>& change);

/// The next values of a loop's variables, from those and the values that it only reads.
using Turn = std::function<Exprs(const Expr& index, const Exprs& carried, const Exprs& captured)>;
/// A loop of `count` turns, an int32 scalar, for the work of `origin`. The variables keep their shapes.
Exprs countedLoop(const Op& origin, const Expr& count, const Exprs& carried, const Exprs& captured, const Turn& turn);

}  // namespace opscope::convert
