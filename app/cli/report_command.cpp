#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/usual_targets.hpp"
#include "core/workbench/profiling/profile_file.hpp"
#include "core/workbench/report/html_report.hpp"
#include "core/workbench/running/model_run.hpp"

namespace opscope::cli {
namespace {

/// A model that cannot run still gets its findings and its graph.
Status addProfile(ReportContent& content, const Arguments& arguments) {
  const auto runs = static_cast<int>(arguments.integer("--runs", 20, 0, 1'000'000));
  const RunSettings settings = runSettingsOf(arguments);
  if (arguments.has("--profile")) content.recording = openProfile(arguments.text("--profile"));
  if (content.recording || runs == 0) return Status::Yes;
  try {
    const auto graph = content.document->graph;
    const BoundRequest request = boundRequestOf(*graph, arguments);
    content.document = withFeeds(content.document, request.feeds);
    const auto runner = makeRunner(*graph, request.feeds, request.fetches, settings);
    content.recording = recordingOf(*content.document, profileRunner(*runner, request.tensors, runs), settings);
    return Status::Yes;
  } catch (const Error& error) {
    content.whyNoProfile = fmt::format("The model could not be run: {}", error.what());
    printMessage("note", fmt::format("the report has no profile: {}", error.what()));
    return Status::No;
  }
}

Status run(const Arguments& arguments) {
  const std::string path = arguments.text("MODEL");
  const std::string out = arguments.text("--out");
  for (const char* input : {"MODEL", "--profile", "--baseline"}) refuseToOverwrite(arguments.text(input), out);
  ReportContent content{.whyNoProfile = "The model was not run."};
  for (const std::string& name : arguments.all("--target"))
    content.targets.push_back(findTarget(targetFamilies(), name));
  if (arguments.has("--baseline")) content.baseline = openProfile(arguments.text("--baseline"));
  const auto graph = openModel(arguments, path);
  const std::string title = path.substr(path.find_last_of('/', path.size() - 2) + 1);
  content.document = std::make_shared<const Document>(Document{title, path, graph, reportNodes(*graph)});
  content.request = runRequestOf(*graph, arguments);
  content.subject = std::make_shared<const CheckSubject>(subjectOfModel(title, graph, content.request));
  if (content.targets.empty()) content.targets = usualTargets(*content.document);
  const Status status = addProfile(content, arguments);
  writeFileAtomically(out, htmlReport(content));
  return status;
}

}  // namespace

Command reportCommand() {
  return Command{
      "report",
      "Write one HTML page with a model's runtimes, findings, profile and graph",
      "report model.json --target tfjs-wasm@3.3.0 --out report.html",
      {modelArgument(), required(single("--out", "FILE", "The .html file to write")),
       repeated("--target", "TARGET", "A runtime to check, as in check (default: the usual ones for the format)"),
       single("--runs", "N", "Timed runs after the warm-up (default 20); 0 leaves the profile out"),
       single("--profile", "FILE", "Take a saved profile, and run nothing"),
       single("--baseline", "FILE", "Compare with a saved profile")},
      run}
      .with(tensorOptions())
      .with(backendOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
