#pragma once

#include "core/workbench/checking/checking.hpp"

// The words in which the command line and the report put a check.
namespace opscope {

/// The op, with its kernel where that has another name.
std::string subjectOf(const Finding& finding);
/// "at a, b, c and 4 more". Empty where the finding is about no node.
std::string placeOf(const Finding& finding, const std::vector<std::string>& nodeNames);
std::vector<std::string> namesOf(const Finding& finding, const std::vector<std::string>& nodeNames);
/// The report's notes, and where else the subject would run.
std::vector<std::string> remarksOn(const TargetReport& report, const Outlook& outlook);

}  // namespace opscope
