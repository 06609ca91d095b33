#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/findings_output.hpp"
#include "app/cli/options.hpp"
#include "app/cli/tryouts.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/after_conversion.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/trying/seen_report.hpp"

namespace opscope::cli {
namespace {

/// The size of an input's file is the shape to check.
RunRequest withShapesOfFiles(const Graph& graph, RunRequest request, const std::vector<Feed>& feeds) {
  for (InputChoice& choice : request.inputs) {
    const auto feed = std::ranges::find(feeds, findTensor(graph, choice.name), &Feed::tensor);
    if (!choice.file.empty() && feed != feeds.end()) choice.shape = feed->shape;
  }
  return request;
}

/// Holds models against the command's targets.
class Checker {
 public:
  explicit Checker(const Arguments& arguments) : arguments_(arguments), runs_(arguments.has("--run")) {
    const std::string project = arguments.text("--project");
    for (const std::string& name : arguments.all("--target")) {
      targets_.push_back(targetInProject(name, project));
      if (runs_) runtimes_.push_back({realRuntimeName(name, project)});
    }
  }

  CheckResult checkPipeline(const std::string& name) {
    const CheckSubject subject = subjectOfPipeline(name);
    return runs_ ? tried(subject, patternInputs(subject)) : predicted(subject);
  }

  CheckResult checkModel(const std::string& path) {
    auto graph = openModel(arguments_, path);
    RunRequest request = runRequestOf(*graph, arguments_);
    if (arguments_.has("--pin")) {
      graph = pinnedModel(*graph, arguments_, request);
      graph = std::make_shared<const Graph>(withBranchesFolded(*graph, request));
    }
    if (!runs_) return predicted(subjectOfModel(path, graph, request), request);
    const TryoutInput input = tryoutInput(*graph, request);
    return tried(subjectOfModel(path, graph, withShapesOfFiles(*graph, request, input.request.feeds)), {input},
                 request);
  }

 private:
  CheckResult predicted(const CheckSubject& subject, const RunRequest& request = {}) const {
    CheckResult result{subject.title, subject.nodeNames, subject.notes};
    for (const NamedTarget& target : targets_) {
      CheckResult::OnTarget answer{checkAgainst(subject, target), outlookOf(subject, target)};
      if (failsBeforeConversion(subject, target, answer.report))
        answer.afterConversion = checkAfterConversion(subject, target, request);
      result.targets.push_back(std::move(answer));
    }
    return result;
  }

  CheckResult tried(const CheckSubject& subject, const std::vector<TryoutInput>& inputs,
                    const RunRequest& request = {}) {
    CheckResult result = predicted(subject, request);
    for (size_t i = 0; i < targets_.size(); ++i) {
      RealRuntime& runtime = runtimes_[i];
      if (runtime.whyNot.empty() && needsInstall(whyNotTried(runtime.name, &subject)))
        runtime = installedForTryout(runtime.name);
      const Tryout& tryout = result.targets[i].tryout.emplace(tryOut(subject, inputs, runtime));
      warnOfGaps(tryout);
      result.targets[i].report = withTryout(std::move(result.targets[i].report), tryout);
      for (size_t other = 0; other < targets_.size(); ++other)
        correctOutlook(result.targets[other].outlook, targets_[other], targets_[i], tryout);
    }
    return result;
  }

  const Arguments& arguments_;
  bool runs_;
  std::vector<NamedTarget> targets_;
  std::vector<RealRuntime> runtimes_;  // by target, so that a failed install is not repeated for each model
};

/// Among several models, one that cannot be read does not keep the others from being checked.
std::vector<CheckResult> resultsOf(const Arguments& arguments) {
  Checker checker(arguments);
  const std::vector<std::string> models = arguments.all("MODEL");
  if (models.empty() && !arguments.has("--pipeline")) fail("name a model to check, or a pipeline with --pipeline");
  std::vector<CheckResult> results;
  if (arguments.has("--pipeline")) results.push_back(checker.checkPipeline(arguments.text("--pipeline")));
  for (const std::string& path : models) {
    try {
      results.push_back(checker.checkModel(path));
    } catch (const Error& error) {
      if (models.size() == 1) throw;
      printMessage("error", error.what());
      results.push_back({.title = path, .error = error.what()});
    }
  }
  return results;
}

Status run(const Arguments& arguments) {
  if (arguments.has("--json") && arguments.has("--markdown")) fail("choose either --json or --markdown");
  for (const char* option : {"--fill", "--range", "--layout"}) {
    if (arguments.has(option) && !arguments.has("--run")) fail("{} is about the input of a run. Add --run", option);
  }
  if (arguments.has("--run") && !arguments.has("MODEL") && (arguments.has("--input") || arguments.has("--fill")))
    fail("a pipeline's models are tried on the fixed pattern. To give an input, check that model by itself");
  if (arguments.has("--pin") && !arguments.has("MODEL"))
    fail("a pipeline's models are checked whole. To pin an input, check that model by itself");
  const std::vector<CheckResult> results = resultsOf(arguments);
  Json all = Json::array();
  Status status = Status::Yes;
  for (const CheckResult& result : results) {
    all.push_back(jsonOf(result));
    if (!arguments.has("--json")) printLine(arguments.has("--markdown") ? markdownOf(result) : textOf(result));
    if (!result.error.empty()) status = Status::Failed;
    for (const CheckResult::OnTarget& target : result.targets) {
      if (target.report.verdict != Verdict::Runs) status = std::max(status, Status::No);
    }
  }
  if (arguments.has("--json")) printLine(jsonText(all.size() == 1 ? all[0] : Json{{"models", all}}));
  return status;
}

}  // namespace

Command checkCommand() {
  return Command{
      "check",
      "Say whether models will run on a runtime, and what is in the way",
      "check model.json --target tfjs-wasm@3.3.0",
      {repeated("MODEL", "PATH", "Models to check"),
       single("--pipeline", "NAME", "handpose, hand-pose-detection or a file: a library's own calls, with its models"),
       required(
           repeated("--target", "TARGET",
                    "tfjs-cpu, tfjs-wasm, tfjs-webgl, tfjs-webgl-f16, tfjs-webgpu, tfjs-tensorflow, ort-cpu, ort-wasm, "
                    "ort-webgpu, litert-wasm, litert-webgpu, tflite, tflite-gpu, tflite-xnnpack, tensorflow, "
                    "tensorflow-mobile or one of opscope's backends, optionally with @release")),
       single("--project", "PATH",
              "Take the release from this project, package.json or lock file; with --run, its packages too"),
       runFlag(),
       repeated("--input", "NAME[=FILE]", "Check only what follows this tensor; with --run, feed it from a file"),
       repeated("--output", "NAME", "Check only what this tensor needs"),
       repeated("--shape", "NAME=1,256,256,3", "Fix a dynamic shape"), pinOption(),
       repeated("--fill", "NAME=0.5", "With --run, give an input one value in place of the fixed pattern"), jsonFlag(),
       flag("--markdown", "Print Markdown, for a CI job's summary")},
      run}
      .with(pixelOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
