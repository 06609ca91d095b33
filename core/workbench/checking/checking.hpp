#pragma once

#include "core/targets/check_subject.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/engine/model_inputs.hpp"

namespace opscope {

/// Every runtime that we have facts about, then our own backends. Loaded on first use.
const TargetFamilies& targetFamilies();
/// Reads "family" or "family@release", and takes a missing release from a JavaScript project where `project` names one.
NamedTarget targetInProject(const std::string& text, const std::string& project);

/// What the request says about the tensors that it names. Reads no file, and leaves unknown what it does not say.
std::vector<LowerInput> lowerInputsOf(const Graph& graph, const RunRequest& request);

CheckSubject subjectOfModel(const std::string& title, const std::shared_ptr<const Graph>& graph,
                            const RunRequest& request = {});
CheckSubject subjectOfPipeline(const std::string& nameOrPath);
/// Of an opened model, or of the pipeline that is running. It analyses the graph again, so keep it off the GUI thread.
CheckSubject subjectOfDocument(const Document& document, const std::vector<Feed>& feeds = {});

/// Where else a subject would run.
struct Outlook {
  std::optional<Release> oldestRelease;  ///< of the same runtime, from which on every release runs all of it
  std::vector<std::string> runsToday;    ///< the runtimes whose newest release runs it
};

Outlook outlookOf(const CheckSubject& subject, const NamedTarget& target, const std::stop_token& stop = {});

}  // namespace opscope
