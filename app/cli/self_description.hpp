#pragma once

#include "app/cli/command.hpp"

// Made from the commands themselves, so that neither can fall behind them.
namespace opscope::cli {

inline constexpr const char* kPurpose =
    "Will this model run on that backend? If not, what is the fix? Where does the time go?";
inline constexpr const char* kExitStatuses = "0 the answer is yes, 1 the answer is no, 2 the job could not be done.";

std::string manPage(const std::vector<Command>& commands);
std::string bashCompletion(const std::vector<Command>& commands);

}  // namespace opscope::cli
