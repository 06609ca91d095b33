#pragma once

#include "core/program/program.hpp"

namespace opscope::passes {

/// Makes each loop's turn as light as it can be. Values that keep their shapes from turn to turn get those shapes, so
/// that the body is planned once. A row that is put into a stack is written in place. Work that does not depend on the
/// turn moves out, and so does the work on each row of a sequence that the loop reads a row at a time.
void streamlineLoops(Program& program);

}  // namespace opscope::passes
