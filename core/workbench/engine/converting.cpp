#include "core/workbench/engine/converting.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/runtime/node_error.hpp"
#include "core/workbench/engine/backends.hpp"

namespace opscope {
namespace {

/// The facts about a runtime.
std::shared_ptr<const TargetFamily> familyOf(const Runtime& runtime) {
  const TargetFamilies families = frameworkTargets();
  const auto found = std::ranges::find(families, &runtime, &TargetFamily::runtime);
  if (found == families.end()) fail("opscope cannot convert for {}. Choose another backend", runtime.name());
  return *found;
}

/// At the release that would run, or else the newest that there are facts about.
NamedTarget targetOf(const ChosenRuntime& chosen, const std::stop_token& stop) {
  const std::shared_ptr<const TargetFamily> family = familyOf(*chosen.runtime);
  std::optional<Release> release = chosen.spec.release;
  if (!chosen.spec.project.empty()) {
    release = Release::parse(chosen.runtime->readRegistry(chosen.spec, stop).release);
  } else if (const std::vector<Release> installed = chosen.runtime->installedReleases();
             !release && !installed.empty()) {
    release = installed.front();
  }
  const std::vector<Release> known = family->releases();
  if (!release || known.empty()) return findTarget({family}, family->name());
  const auto later = std::ranges::upper_bound(known, *release);
  return NamedTarget::of(family, later == known.begin() ? *later : *(later - 1));
}

/// Runs the converted model, and tells of it in the nodes and types of its source.
class ConvertedRunner final : public Runner {
 public:
  ConvertedRunner(std::unique_ptr<Runner> runner, const convert::Converted& converted, std::vector<DType> fedTypes)
      : runner_(std::move(runner)), fedTypes_(std::move(fedTypes)), outputTypes_(converted.outputTypes) {
    for (const Node& node : converted.graph.nodes) origins_.push_back(converted.origins.of(node));
    followSteps();
  }

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override try {
    fed_.assign(inputs.begin(), inputs.end());
    for (size_t i = 0; i < fed_.size(); ++i) fed_[i] = fed_[i].converted(fedTypes_.at(i));
    result_ = runner_->run(fed_, stop);
    for (size_t i = 0; i < result_.outputs.size(); ++i)
      result_.outputs[i] = result_.outputs[i].converted(outputTypes_.at(i));
    followSteps();
    return result_;
  } catch (NodeError& error) {
    error.nodes = sourcesOf(error.nodes);
    throw;
  }

  const std::vector<StepInfo>& steps() const override { return steps_; }

 private:
  std::vector<NodeId> sourcesOf(const std::vector<NodeId>& nodes) const {
    std::vector<NodeId> sources;
    for (const NodeId id : nodes) {
      std::ranges::copy_if(origins_.at(id), std::back_inserter(sources),
                           [&](NodeId source) { return std::ranges::count(sources, source) == 0; });
    }
    return sources;
  }

  void followSteps() {
    steps_ = runner_->steps();
    for (StepInfo& step : steps_) step.nodes = sourcesOf(step.nodes);
  }

  std::unique_ptr<Runner> runner_;
  std::vector<DType> fedTypes_;
  std::vector<DType> outputTypes_;
  std::vector<std::vector<NodeId>> origins_;
  std::vector<Tensor> fed_;
  std::vector<StepInfo> steps_;
  RunResult result_;
};

}  // namespace

convert::Converted convertedFor(const Graph& graph, const NamedTarget& target, const convert::Settings& settings) {
  const Dialect& dialect = *target.family->dialect();
  convert::Converted result = convert::converted(graph, dialect, target, settings);
  result.graph = dialect.writer()->prepare(result.graph);
  if (dialect.repairRules() == nullptr) return result;
  rewrite::RewriteSettings likely{
      .evaluator = settings.evaluator, .likelyInputs = result.likelyInputs, .stop = settings.stop};
  const auto unrepaired = std::make_shared<const Graph>(std::move(result.graph));
  result.graph = rewrite::pruned(rewrite::repair(unrepaired, *target.target, likely).graph);
  return result;
}

bool runsConverted(std::string_view backend, const Graph& graph) {
  const std::optional<Obstacle> obstacle = whyNotLoaded(backend, &graph);
  if (!obstacle || obstacle->kind != Obstacle::Kind::WrongFormat) return false;
  // By its framework and not by its target, whose facts take a while to load.
  const Runtime* runtime = findRuntime(backend).value().runtime;
  const auto isTranslated = [&](const Dialect* dialect) { return isTranslatedTo(*dialect, graph); };
  return std::ranges::any_of(frameworks(), [&](const Framework* framework) {
    return std::ranges::count(framework->runtimes(), runtime) > 0 &&
           std::ranges::any_of(framework->dialects(), isTranslated);
  });
}

std::unique_ptr<Runner> makeConvertedRunner(const ChosenRuntime& chosen, const RunPlan& plan,
                                            const std::stop_token& stop) {
  if (const std::optional<Obstacle> obstacle = chosen.runtime->whyUnavailable(chosen.spec, nullptr))
    throw Error(obstacle->reason);
  const convert::Converted converted = convertedFor(
      plan.graph, targetOf(chosen, stop),
      {.evaluator = constantEvaluator(), .inputs = lowerInputsOf(plan.feeds), .outputs = plan.fetches, .stop = stop});
  const Graph& graph = converted.graph;
  spdlog::warn("{} cannot load this {} model, so it was converted in memory.", chosen.spec.text(),
               plan.graph.dialect->name());
  std::vector<Feed> feeds = plan.feeds;
  std::vector<DType> fedTypes;
  for (size_t i = 0; i < feeds.size(); ++i) {
    feeds[i].tensor = graph.inputs.at(i).tensor;
    feeds[i].dtype = fedTypes.emplace_back(graph.node(feeds[i].tensor.node).outputs.at(0).dtype);
  }
  std::vector<TensorRef> fetches(graph.outputs.size());
  std::ranges::transform(graph.outputs, fetches.begin(), &Endpoint::tensor);
  return std::make_unique<ConvertedRunner>(
      chosen.runtime->makeRunner(chosen.spec, {graph, feeds, fetches, plan.settings}, stop), converted, fedTypes);
}

}  // namespace opscope
