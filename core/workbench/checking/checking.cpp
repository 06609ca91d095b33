#include "core/workbench/checking/checking.hpp"

#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/framework/dialect.hpp"
#include "core/hosts/project_release.hpp"
#include "core/lower/analysis.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/backend_targets.hpp"
#include "core/workbench/checking/conversions.hpp"
#include "core/workbench/checking/kernel_matrix.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/pipelines/pipeline_stages.hpp"

namespace opscope {
namespace {

void addPart(CheckSubject& whole, Subject subject, const std::string& prefix, const RunRequest& request = {}) {
  const auto firstNode = static_cast<NodeId>(whole.nodeNames.size());
  for (const Node& node : subject.graph->nodes) whole.nodeNames.push_back(prefix + node.name);
  std::vector<CheckSubject::Conversion> conversions = conversionsOf(*subject.graph, request);
  whole.parts.push_back({std::move(subject), firstNode, std::move(conversions)});
}

void addCalls(CheckSubject& whole, const LibraryUse& library) {
  for (const LibraryUse::Calls& calls : library.calls) {
    for (const std::string& kernel : calls.kernels) {
      kernelMatrix().requireKernel(kernel);
      whole.calls.push_back({kernel, calls.when});
    }
  }
}

bool hasTensorShaped(const Subject& subject, const std::vector<Endpoint>& endpoints, const Shape& shape) {
  return std::ranges::any_of(endpoints,
                             [&](const Endpoint& endpoint) { return subject.factOf(endpoint.tensor).shape == shape; });
}

/// A model is told by its shapes, since every conversion of it has other names and bytes.
void pointToPipelines(CheckSubject& whole, const Subject& subject) {
  if (subject.graph->dialect->libraryDialect() == nullptr) return;
  for (const LibraryUse& library : builtInLibraries()) {
    const bool isUsed = std::ranges::any_of(library.modelShapes, [&](const LibraryUse::ModelShapes& shapes) {
      return hasTensorShaped(subject, subject.graph->inputs, shapes.input) &&
             hasTensorShaped(subject, subject.graph->outputs, shapes.output);
    });
    if (!isUsed) continue;
    whole.pipelines.push_back(library.name);
    whole.notes.push_back(fmt::format(
        "{} runs a model with these inputs and outputs, and calls more kernels around it. Check the pipeline {} too.",
        library.package, library.name));
  }
}

CheckSubject subjectOf(const std::string& title, Subject subject, const RunRequest& request) {
  CheckSubject whole{.title = title};
  pointToPipelines(whole, subject);
  addPart(whole, std::move(subject), "", request);
  return whole;
}

/// The image stages are our picture of what the library does, so its own list of calls is checked in their place.
CheckSubject subjectOfStages(const Document& document, const LibraryUse& library) {
  CheckSubject whole{.title = document.title};
  addCalls(whole, library);
  for (const Section& section : document.sections) {
    if (!section.graph->dialect->isLibraryCode()) {
      addPart(whole, makeSubject(section.graph, {}, {}, constantEvaluator()), section.name + "/");
      continue;
    }
    for (const Node& node : section.graph->nodes) {
      const auto call =
          std::ranges::find(whole.calls, section.graph->dialect->kernelCalledFor(node), &CheckSubject::Call::kernel);
      if (call != whole.calls.end()) call->nodes.push_back(static_cast<NodeId>(whole.nodeNames.size()));
      whole.nodeNames.push_back(section.name + "/" + node.name);
    }
  }
  return whole;
}

}  // namespace

const TargetFamilies& targetFamilies() {
  static const TargetFamilies kFamilies = [] {
    TargetFamilies families = frameworkTargets();
    for (const Backend* backend : ownBackends()) families.push_back(backendFamily(*backend));
    return families;
  }();
  return kFamilies;
}

NamedTarget targetInProject(const std::string& text, const std::string& project) {
  NamedTarget target = findTarget(targetFamilies(), text);
  const TargetFamily& family = *target.family;
  if (project.empty() || RuntimeSpec::split(text).suffix || family.packages().empty()) return target;
  const Release release = releaseInProject(project, {family.product(), target.name, family.packages()});
  return findTarget(targetFamilies(), RuntimeSpec{family.name(), release}.text());
}

std::vector<LowerInput> lowerInputsOf(const Graph& graph, const RunRequest& request) {
  std::vector<LowerInput> inputs;
  for (const InputChoice& choice : request.inputs) {
    const TensorRef tensor = findTensor(graph, choice.name);
    if (std::ranges::count(inputs, tensor, &LowerInput::tensor) == 0) {
      const std::vector<Fact> facts = analyse(graph, {}, {tensor}, constantEvaluator()).nodeFacts[tensor.node];
      const Fact fact = tensor.port < std::ssize(facts) ? facts[tensor.port] : Fact{};
      inputs.push_back({tensor, fact.dtype == DType::Unknown ? DType::Float32 : fact.dtype, fact.shape});
    }
    if (choice.shape) std::ranges::find(inputs, tensor, &LowerInput::tensor)->shape = choice.shape;
  }
  return inputs;
}

CheckSubject subjectOfModel(const std::string& title, const std::shared_ptr<const Graph>& graph,
                            const RunRequest& request) {
  std::vector<TensorRef> outputs;
  outputs.reserve(request.outputs.size());
  for (const std::string& name : request.outputs) outputs.push_back(findTensor(*graph, name));
  if (outputs.empty() && graph->outputs.empty())
    fail("the model has no outputs: each node feeds another, as in a cycle. Name one with --output");
  return subjectOf(title, makeSubject(graph, lowerInputsOf(*graph, request), outputs, constantEvaluator()), request);
}

CheckSubject subjectOfPipeline(const std::string& nameOrPath) {
  const LibraryUse library = loadLibraryUse(nameOrPath);
  if (library.hasTracker) {
    const auto pipeline = loadPipeline(nameOrPath);
    CheckSubject whole = subjectOfStages(
        *pipelineDocument(*pipeline, pipelineStages(*pipeline, {.width = 640, .height = 480})), library);
    whole.pipeline = nameOrPath;
    return whole;
  }
  CheckSubject whole{.title = library.title, .pipeline = nameOrPath};
  addCalls(whole, library);
  for (const std::string& path : library.modelPaths) {
    addPart(whole, makeSubject(openGraph(path), {}, {}, constantEvaluator()),
            path.substr(path.find_last_of('/') + 1) + "/");
  }
  if (whole.parts.empty())
    whole.notes.emplace_back(
        "Only the library's own calls are checked, since its pipeline file names no models. Check those too.");
  return whole;
}

CheckSubject subjectOfDocument(const Document& document, const std::vector<Feed>& feeds) {
  if (document.sections.empty()) {
    RunRequest request;
    for (const Feed& feed : feeds)
      request.inputs.push_back({.name = tensorName(*document.graph, feed.tensor), .shape = feed.shape});
    return subjectOf(document.title, makeSubject(document.graph, lowerInputsOf(feeds), {}, constantEvaluator()),
                     request);
  }
  return subjectOfStages(document, loadLibraryUse(document.pipelineFile));
}

Outlook outlookOf(const CheckSubject& subject, const NamedTarget& target, const std::stop_token& stop) {
  const auto runsOn = [&](const std::shared_ptr<const TargetFamily>& family, Release release) {
    checkStop(stop);
    return checkAgainst(subject, NamedTarget::of(family, release)).verdict == Verdict::Runs;
  };
  Outlook outlook;
  const std::vector<Release> releases = target.family->releases();
  for (auto release = releases.rbegin(); release != releases.rend() && runsOn(target.family, *release); ++release) {
    outlook.oldestRelease = *release;
  }
  for (const auto& family : targetFamilies()) {
    const bool isOurs = std::ranges::count(backendNames(), family->name()) > 0;
    if (!isOurs && runsOn(family, findTarget({family}, family->name()).release))
      outlook.runsToday.push_back(family->name());
  }
  return outlook;
}

}  // namespace opscope
