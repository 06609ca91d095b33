#pragma once

#include "app/cli/output.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/trying/tryout.hpp"

// The result of a check as text, JSON and Markdown.
namespace opscope::cli {

struct CheckResult {
  struct OnTarget {
    TargetReport report;
    Outlook outlook;
    std::optional<Tryout> tryout;                 ///< with --run
    std::optional<TargetReport> afterConversion;  ///< where it fails as it is, and `fix` would convert it
  };

  std::string title;
  std::vector<std::string> nodeNames;
  std::vector<std::string> notes;
  std::vector<OnTarget> targets;
  std::string error;  ///< where the model could not be read
};

Json jsonOf(const Finding& finding, const std::vector<std::string>& nodeNames);
Json jsonOf(const CheckResult& result);
std::string textOf(const Finding& finding, const std::vector<std::string>& nodeNames);
std::string textOf(const CheckResult& result);
std::string markdownOf(const CheckResult& result);

}  // namespace opscope::cli
