#include "core/workbench/engine/engine.hpp"

#include <algorithm>
#include <deque>

#include "core/backends/eigen/eigen_backend.hpp"
#include "core/backends/opencv/opencv_backend.hpp"
#include "core/backends/reference/reference_backend.hpp"
#include "core/backends/simd/simd_backend.hpp"
#include "core/passes/loops.hpp"
#include "core/passes/transposes.hpp"
#include "core/runtime/executor.hpp"
#include "core/runtime/node_error.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/converting.hpp"

namespace opscope {
namespace {

Program programFor(const Graph& graph, const std::vector<Feed>& feeds, const std::vector<TensorRef>& fetches) {
  Lowered lowered = lower(graph, lowerInputsOf(feeds), fetches, constantEvaluator());
  if (lowered.problems.empty()) return std::move(lowered.program);
  std::vector<NodeId> nodes(lowered.problems.size());
  std::ranges::transform(lowered.problems, nodes.begin(), &NodeProblem::node);
  throw NodeError(describeProblems(graph, lowered.problems), nodes);
}

/// Starts at one of our backends, and falls back on those that follow it.
class OwnRuntime final : public Runtime {
 public:
  OwnRuntime(std::string name, std::vector<const Backend*> chain) : name_(std::move(name)), chain_(std::move(chain)) {
    // Only the backend that was chosen by name may approximate.
    std::replace(chain_.begin() + 1, chain_.end(), &opencvBackend(), &exactOpencvBackend());
  }

  std::string name() const override { return name_; }
  std::string product() const override { return "opscope"; }

  std::unique_ptr<Runner> makeRunner(const RuntimeSpec& /*spec*/, const RunPlan& plan,
                                     const std::stop_token& stop) const override {
    const RunSettings& settings = plan.settings;
    const PlanOptions options{.backends = settings.fallback ? chain_ : std::vector{chain_.front()},
                              .threads = settings.threads,
                              .fuse = settings.fuse,
                              .stop = stop,
                              .evaluator = constantEvaluator()};
    Program program = programFor(plan.graph, plan.feeds, plan.fetches);
    if (settings.fuse) {
      passes::streamlineLoops(program);
      passes::cancelTransposes(program, constantEvaluator());
    }
    return makeExecutor(std::move(program), options);
  }

 private:
  std::string name_;
  std::vector<const Backend*> chain_;
};

}  // namespace

const std::vector<const Backend*>& ownBackends() {
  static const std::vector<const Backend*> kBackends{&simdBackend(), &eigenBackend(), &opencvBackend(),
                                                     &referenceBackend()};
  return kBackends;
}

const std::vector<const Runtime*>& ownRuntimes() {
  static std::deque<OwnRuntime> runtimes;
  static const std::vector<const Runtime*> kAll = [] {
    const std::vector<const Backend*>& backends = ownBackends();
    std::vector<const Runtime*> all{&runtimes.emplace_back("auto", backends)};
    for (auto first = backends.begin(); first != backends.end(); ++first)
      all.push_back(&runtimes.emplace_back(std::string((*first)->name()), std::vector(first, backends.end())));
    return all;
  }();
  return kAll;
}

const std::vector<std::string>& backendNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const Backend* backend : ownBackends()) names.emplace_back(backend->name());
    return names;
  }();
  return kNames;
}

const Evaluator& constantEvaluator() {
  static const Evaluator kEvaluator = [](const Op& op, const std::vector<Tensor>& inputs) {
    return evaluateOp(referenceBackend(), op, inputs);
  };
  return kEvaluator;
}

std::vector<LowerInput> lowerInputsOf(const std::vector<Feed>& feeds) {
  std::vector<LowerInput> inputs;
  inputs.reserve(feeds.size());
  for (const Feed& feed : feeds) inputs.push_back({feed.tensor, feed.dtype, feed.shape});
  return inputs;
}

std::unique_ptr<Runner> makeRunner(const Graph& graph, const std::vector<Feed>& feeds,
                                   const std::vector<TensorRef>& fetches, const RunSettings& settings,
                                   const std::stop_token& stop) {
  const std::optional<ChosenRuntime> chosen = findRuntime(settings.backend);
  if (!chosen) throw Error(whyUnavailable(settings.backend)->reason);
  if (runsConverted(settings.backend, graph))
    return makeConvertedRunner(*chosen, {graph, feeds, fetches, settings}, stop);
  return chosen->runtime->makeRunner(chosen->spec, {graph, feeds, fetches, settings}, stop);
}

}  // namespace opscope
