#pragma once

#include "core/program/program.hpp"

namespace opscope::passes {

/// Gives a shape to each value whose shape follows from those before it, inside loops too.
void settleShapes(Program& program);

/// Whether the op, which may be null, gives `counter + 1`.
bool isSuccessor(const Program& program, const Op* maker, ValueId counter);

}  // namespace opscope::passes
