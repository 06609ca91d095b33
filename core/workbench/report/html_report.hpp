#pragma once

#include "core/workbench/checking/checking.hpp"
#include "core/workbench/profiling/recording.hpp"

namespace opscope {

struct ReportContent {
  std::shared_ptr<const Document> document;
  std::shared_ptr<const CheckSubject> subject;  ///< null to have the document analysed
  std::vector<NamedTarget> targets;
  RunRequest request;  ///< the shapes of its inputs, for the table of runtimes
  std::optional<Recording> recording;
  std::optional<Recording> baseline;
  std::string whyNoProfile;
};

/// One page with the table of runtimes, the findings, the profile and the graph. It has no script, and refers to
/// nothing outside itself.
std::string htmlReport(const ReportContent& content, const std::stop_token& stop = {});

}  // namespace opscope
