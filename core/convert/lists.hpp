#pragma once

#include "core/program/builder.hpp"

namespace opscope::convert {

/// Turns lists into tensors with a row for each item, in loops too, whose shapes are then worked out anew. The program
/// stays as it is where that cannot be done, as when a loop fills a list with items of unknown sizes.
void stackLists(Program& program, const Evaluator& evaluator);

}  // namespace opscope::convert
