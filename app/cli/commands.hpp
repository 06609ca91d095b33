#pragma once

#include "app/cli/command.hpp"

namespace opscope::cli {

// A file for each, or for those that share their options.
Command infoCommand();
Command runCommand();
Command profileCommand();
Command reportCommand();
Command handsCommand();
Command checkCommand();
Command drawCommand();
Command matrixCommand();
Command compareCommand();
Command diffCommand();
Command explainCommand();
Command installCommand();
Command fixCommand();
Command cutCommand();
Command shipCommand();

}  // namespace opscope::cli
