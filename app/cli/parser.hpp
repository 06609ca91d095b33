#pragma once

#include "app/cli/command.hpp"

namespace opscope::cli {

/// Runs the command that the arguments name, or prints help or a usage error.
Status parseAndRun(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace opscope::cli
