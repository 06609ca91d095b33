#include "core/workbench/tracking/pipeline_run.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/framework/dialect.hpp"
#include "core/resources/data_paths.hpp"
#include "core/runtime/node_error.hpp"
#include "core/runtime/timing_note.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/runtimes.hpp"

namespace opscope {
namespace {

/// At 30 frames a second, a further hand is found within a fifth of a second.
constexpr int kLiveSearchInterval = 6;
constexpr int kMostHands = 16;

/// Gathers the errors of all stages. Each is a heading and indented causes, and a heading is said once.
class Refusals {
 public:
  void add(const std::string& stage, const std::string& message) {
    std::istringstream lines(message);
    std::string heading;
    if (message.find('\n') != std::string::npos) std::getline(lines, heading);
    if (!heading.empty() && std::exchange(heading_, heading) != heading) lines_.push_back(heading);
    for (std::string line; std::getline(lines >> std::ws, line);)
      lines_.push_back(fmt::format("  {}: {}", stage, line));
  }
  void throwIfAny() const {
    if (!lines_.empty()) fail("{}", joined(lines_, "\n"));
  }

 private:
  std::string heading_;
  std::vector<std::string> lines_;
};

/// A runtime that loads only models leaves a library's image ops to our own backends, whose names their steps bear.
/// So does every real runtime with MediaPipe's, which are the application's own code and no calls to a runtime.
std::unique_ptr<Runner> makeStageRunner(const PipelineStage& plan, TrackerKind kind, RunSettings settings,
                                        const std::stop_token& stop) {
  if (plan.graph->dialect->isLibraryCode()) {
    const std::optional<Obstacle> obstacle = whyUnavailable(settings.backend, plan.graph.get());
    const bool isOwnCode =
        !obstacle && kind == TrackerKind::MediaPipe && findRuntime(settings.backend).value().runtime->isInstallable();
    if (isOwnCode || (obstacle && obstacle->kind == Obstacle::Kind::WrongFormat))
      settings = {.threads = settings.threads};
  }
  return makeRunner(*plan.graph, plan.feeds, plan.fetches, settings, stop);
}

}  // namespace

/// Adds up a stage's times over one frame.
class PipelineRun::TimedStage final : public Runner {
 public:
  /// Without a runner, it stands for a stage that is switched off.
  TimedStage(PipelineRun& owner, size_t index, std::unique_ptr<Runner> runner, NodeId firstNode)
      : owner_(owner), index_(index), runner_(std::move(runner)), firstNode_(firstNode) {}

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override try {
    if (owner_.settings_.keepsInputs) owner_.keep(index_, inputs);
    const RunResult& result = runner_->run(inputs, stop);
    stepMs_.resize(result.stepMs.size(), kDidNotRun);
    for (size_t i = 0; i < stepMs_.size(); ++i) stepMs_[i] = std::max(stepMs_[i], 0.0) + result.stepMs[i];
    totalMs_ += result.totalMs;
    ++runs_;
    return result;
  } catch (NodeError& error) {
    for (NodeId& node : error.nodes) node += firstNode_;
    throw;
  }
  const std::vector<StepInfo>& steps() const override {
    static const std::vector<StepInfo> none;
    return runner_ ? runner_->steps() : none;
  }

  void startFrame() {
    std::ranges::fill(stepMs_, kDidNotRun);
    totalMs_ = 0;
    runs_ = 0;
  }
  double stepMs(size_t step) const { return step < stepMs_.size() ? stepMs_[step] : kDidNotRun; }
  double totalMs() const { return totalMs_; }
  int runs() const { return runs_; }
  /// In the graph of the whole pipeline.
  NodeId firstNode() const { return firstNode_; }

 private:
  static constexpr double kDidNotRun = -1;

  PipelineRun& owner_;
  size_t index_;
  std::unique_ptr<Runner> runner_;
  NodeId firstNode_;
  std::vector<double> stepMs_;
  double totalMs_ = 0;
  int runs_ = 0;
};

TrackerOptions trackerOptions(const TrackSettings& settings, Resolution size) {
  if (settings.maxHands < 1 || settings.maxHands > kMostHands)
    fail("The number of hands to track must be from 1 to {}, not {}.", kMostHands, settings.maxHands);
  return {.width = size.width,
          .height = size.height,
          .maxHands = settings.maxHands,
          .mirrored = settings.mirrored,
          .flip = settings.flip,
          .searchInterval = settings.live ? kLiveSearchInterval : 1};
}

PipelineRun::PipelineRun(std::shared_ptr<const Pipeline> pipeline, TrackSettings settings)
    : pipeline_(std::move(pipeline)), settings_(std::move(settings)) {}

PipelineRun::~PipelineRun() = default;

void PipelineRun::prepare(Resolution size, std::stop_token stop) {
  if (tracker_ && size == size_) return;
  if (size.width <= 0 || size.height <= 0) fail("A frame has no pixels. Check the source, or choose another.");
  tracker_.reset();
  steps_.reset();
  const TrackerOptions options = trackerOptions(settings_, size);
  const std::vector<PipelineStage> plans = pipelineStages(*pipeline_, options);
  stages_.resize(plans.size());
  roles_.resize(plans.size());
  TrackerStages runners;
  Refusals refusals;
  NodeId firstNode = 0;
  for (size_t i = 0; i < plans.size(); ++i) {
    checkStop(stop);
    const PipelineStage& plan = plans[i];
    // A model's plan does not depend on the frame's size.
    if (!stages_[i] || plan.modelPath.empty()) {
      const bool isOff = plan.role == &TrackerStages::flip && !settings_.flip;
      try {
        stages_[i] = std::make_unique<TimedStage>(
            *this, i, isOff ? nullptr : makeStageRunner(plan, pipeline_->recipe.kind, settings_.run, stop), firstNode);
      } catch (const NodeError& error) {
        refusals.add(plan.name, error.what());
      }
    }
    roles_[i] = plan.role;
    runners.*plan.role = stages_[i].get();
    firstNode += static_cast<NodeId>(plan.graph->nodes.size());
  }
  refusals.throwIfAny();
  const TrackerRecipe& recipe = pipeline_->recipe;
  tracker_ =
      (recipe.kind == TrackerKind::MediaPipe ? makeMediaPipeTracker : makeHandposeTracker)(recipe, options, runners);
  size_ = size;
}

std::span<const Hand> PipelineRun::track(const Frame& frame, bool followsLastFrame, std::stop_token stop) {
  prepare({frame.width(), frame.height()}, stop);
  if (!followsLastFrame) tracker_->forget();
  for (const auto& stage : stages_) stage->startFrame();
  stageRuns_.clear();
  frame_ = &frame;
  const auto start = std::chrono::steady_clock::now();
  const std::span<const Hand> found = tracker_->track(frame.pixels, stop);
  trackMs_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return found;
}

std::span<const Hand> PipelineRun::trackFrom(const TrackingState& state, const Frame& frame, std::stop_token stop) {
  prepare({frame.width(), frame.height()}, stop);
  tracker_->restore(state);
  return track(frame, true, stop);
}

void PipelineRun::keep(size_t stage, std::span<const Tensor> inputs) {
  StageRun& run = stageRuns_.emplace_back(StageRun{stage, roles_[stage]});
  // The frame is never written again, so it needs no copy.
  for (const Tensor& input : inputs)
    run.inputs.push_back(input.bytes() == frame_->pixels.bytes() ? frame_->pixels : input.clone());
}

std::shared_ptr<const std::vector<StepInfo>> PipelineRun::steps() {
  // A runner may learn of its steps only when it first runs.
  size_t count = 0;
  for (const auto& stage : stages_) count += stage->steps().size();
  if (steps_ && steps_->size() == count) return steps_;
  std::vector<StepInfo> all;
  for (const auto& stage : stages_) {
    for (StepInfo step : stage->steps()) {
      for (NodeId& node : step.nodes) node += stage->firstNode();
      all.push_back(std::move(step));
    }
  }
  steps_ = std::make_shared<const std::vector<StepInfo>>(std::move(all));
  return steps_;
}

Timing PipelineRun::timing() const {
  std::vector<StepInfo> stages;
  stages.reserve(stages_.size());
  for (const auto& stage : stages_) stages.push_back({.timing = timingOf(stage->steps())});
  return timingOf(stages);
}

std::vector<double> PipelineRun::stepMs() const {
  std::vector<double> times;
  for (const auto& stage : stages_) {
    for (size_t step = 0; step < stage->steps().size(); ++step) times.push_back(stage->stepMs(step));
  }
  return times;
}

std::vector<double> PipelineRun::stageMs() const {
  std::vector<double> times(stages_.size());
  std::ranges::transform(stages_, times.begin(), [](const auto& stage) { return stage->totalMs(); });
  return times;
}

int PipelineRun::stageRuns(size_t stage) const { return stages_.at(stage)->runs(); }

void trackSource(const std::string& pipeline, const SourceSettings& source, TrackSettings settings,
                 const std::function<bool(const TrackedFrame&)>& visit, const SourceWarning& warn,
                 std::stop_token stop) {
  std::shared_ptr<const Pipeline> loaded = loadPipeline(pipeline, stop);
  const std::unique_ptr<FrameSource> frames = openSource(source, dataPath("demo"), warn);
  settings.live = frames->isLive();
  PipelineRun run(std::move(loaded), std::move(settings));
  const std::string name = frames->name();
  while (const std::optional<Frame> frame = frames->next(stop)) {
    const TrackingState before = frames->isContinuous() ? run.state() : TrackingState{};
    const std::span<const Hand> found = run.trackFrom(before, *frame, stop);
    if (!visit({*frame, found, run.trackMs(), run, before, name})) return;
  }
}

}  // namespace opscope
