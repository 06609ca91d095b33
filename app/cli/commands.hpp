#pragma once

#include "app/cli/command.hpp"

namespace opscope::cli {

// A file for each.
Command infoCommand();
Command runCommand();
Command profileCommand();
Command handsCommand();
Command checkCommand();
Command matrixCommand();
Command compareCommand();
Command explainCommand();
Command installCommand();

}  // namespace opscope::cli
