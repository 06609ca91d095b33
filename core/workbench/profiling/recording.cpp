#include "core/workbench/profiling/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/runtime/timing_note.hpp"
#include "core/runtime/workers.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/profiling/step_names.hpp"

namespace opscope {
namespace {

RecordedStep describe(const Document& document, const StepInfo& info) {
  const Graph& graph = *document.graph;
  const auto runs = [&](NodeId id) { return !document.nodes[id].folded && !graph.node(id).isConstant(); };
  RecordedStep step{.info = info, .stage = stageOf(document, info.nodes)};
  std::ranges::stable_partition(step.info.nodes, runs);
  for (const NodeId id : step.info.nodes) {
    step.nodes.push_back(graph.node(id).name);
    if (runs(id)) step.ops.push_back(graph.node(id).op);
  }
  return step;
}

class NodeFinder {
 public:
  explicit NodeFinder(const Graph& graph) : graph_(graph) {}

  /// The recorded id comes first, since a TFLite file may use a name twice.
  NodeId find(const RecordedStep& step, size_t index) {
    const NodeId recorded = index < step.info.nodes.size() ? step.info.nodes[index] : kNoNode;
    if (recorded >= 0 && recorded < std::ssize(graph_.nodes) && graph_.node(recorded).name == step.nodes[index])
      return recorded;
    if (byName_.empty()) {
      for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) byName_.emplace(graph_.node(id).name, id);
    }
    const auto found = byName_.find(step.nodes[index]);
    return found == byName_.end() ? kNoNode : found->second;
  }

 private:
  const Graph& graph_;
  std::unordered_map<std::string_view, NodeId> byName_;
};

std::string changeOf(std::string_view name, double before, double after) {
  const std::string percent = before > 0 ? fmt::format(" ({:+.0f}%)", 100 * (after - before) / before) : "";
  return fmt::format("{} {} → {} ms{}", name, msText(before), msText(after), percent);
}

}  // namespace

std::vector<std::string> RecordedStep::shownOps() const {
  const bool isControlFlow = info.backend == "runtime";
  return ops.empty() || isControlFlow || info.timing.isTotalOnly ? std::vector{info.kernel} : ops;
}

std::string RecordedStep::label() const { return joined(shownOps(), " + "); }

std::vector<const FrameTimes*> Recording::measuredFrames() const {
  const bool isAllWarmUp = std::ranges::all_of(frames, [](const auto& frame) { return frame->isWarmUp; });
  std::vector<const FrameTimes*> measured;
  for (const auto& frame : frames) {
    if (isAllWarmUp || !frame->isWarmUp) measured.push_back(frame.get());
  }
  return measured;
}

TimeRecorder::TimeRecorder(const Document& document, const std::vector<StepInfo>& steps, const RunSettings& settings,
                           size_t capacity)
    : capacity_(capacity), hasRun_(steps.size()) {
  RecordedPlan plan{.title = document.title,
                    .backend = settings.backend == "auto" ? backendNames().front() : settings.backend,
                    .threads = settings.threads > 0 ? settings.threads : Workers::coreCount(),
                    .isFused = settings.fuse};
  for (const Section& section : document.sections) plan.stages.push_back(section.name);
  for (size_t index = 0; std::string & name : nameSteps(document, steps))
    plan.steps.emplace_back(describe(document, steps[index++])).name = std::move(name);
  recording_.plan = std::make_shared<const RecordedPlan>(std::move(plan));
}

void TimeRecorder::add(FrameTimes frame) {
  frame.stepMs.resize(hasRun_.size(), -1);
  frame.stageRuns.resize(recording_.plan->stages.size(), 1);
  for (size_t step = 0; step < hasRun_.size(); ++step) {
    // A branch that was not taken, or a loop of no turns.
    if (frame.stepMs[step] == 0 && recording_.plan->steps[step].info.depth > 0) frame.stepMs[step] = -1;
    if (frame.stepMs[step] < 0 || hasRun_[step]) continue;
    hasRun_[step] = true;
    frame.isWarmUp = true;
  }
  auto& frames = recording_.frames;
  if (!frame.isWarmUp && ++measured_ > capacity_)
    frames.erase(std::ranges::find_if(frames, [](const auto& old) { return !old->isWarmUp; }));
  frames.push_back(std::make_shared<const FrameTimes>(std::move(frame)));
}

Recording recordingOf(const Document& document, const Profile& profile, const RunSettings& settings) {
  std::vector<StepInfo> steps(profile.steps.size());
  std::ranges::transform(profile.steps, steps.begin(), &StepProfile::info);
  TimeRecorder recorder(document, steps, settings, profile.frames.size());
  for (const FrameTimes& frame : profile.frames) recorder.add(frame);
  return recorder.recording();
}

std::vector<StepInfo> stepsIn(const Graph& graph, const RecordedPlan& plan) {
  NodeFinder finder(graph);
  std::vector<StepInfo> steps;
  for (const RecordedStep& step : plan.steps) {
    std::vector<NodeId>& nodes = steps.emplace_back(step.info).nodes;
    nodes.resize(step.ops.size());
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = finder.find(step, i);
    std::erase(nodes, kNoNode);
  }
  return steps;
}

std::vector<StepCost> costsOf(const Recording& recording) {
  const std::vector<const FrameTimes*> frames = recording.measuredFrames();
  std::vector<StepCost> costs(recording.plan->steps.size());
  std::vector<double> runMs;
  for (size_t step = 0; step < costs.size(); ++step) {
    const int stage = recording.plan->steps[step].stage;
    double runs = 0;
    double turns = 0;
    runMs.clear();
    for (const FrameTimes* frame : frames) {
      if (frame->stepMs[step] < 0) continue;
      const int runsNow = stage < 0 ? 1 : std::max(frame->stageRuns[stage], 1);
      runMs.push_back(frame->stepMs[step] / runsNow);
      runs += runsNow;
      turns += frame->stepTurns.empty() ? runsNow : static_cast<double>(frame->stepTurns[step]);
    }
    if (runMs.empty()) continue;
    std::ranges::sort(runMs);
    const double runsPerFrame = runs / static_cast<double>(frames.size());
    costs[step] = {percentile(runMs, 0.5) * runsPerFrame, runsPerFrame, turns / runs};
  }
  return costs;
}

std::string statisticText(const Recording& recording) {
  const auto count = std::ranges::count_if(recording.frames, [](const auto& frame) { return !frame->isWarmUp; });
  const bool isPipeline = !recording.plan->stages.empty();
  if (count == 0) return isPipeline ? "first frame, not warmed up" : "one run, not warmed up";
  if (count == 1) return isPipeline ? "one frame" : "one run";
  return isPipeline ? fmt::format("median per frame, last {} frames", count) : fmt::format("median of {} runs", count);
}

FrameSummary summariseFrames(const Recording& recording) {
  std::vector<const FrameTimes*> frames = recording.measuredFrames();
  if (frames.empty()) return {};
  std::ranges::stable_sort(frames, {}, &FrameTimes::totalMs);
  std::vector<double> totals(frames.size());
  std::ranges::transform(frames, totals.begin(), &FrameTimes::totalMs);
  const FrameTimes& first = *recording.frames.front();
  FrameSummary summary{.minMs = totals.front(),
                       .p50Ms = percentile(totals, 0.5),
                       .p95Ms = percentile(totals, 0.95),
                       .warmUpMs = first.isWarmUp ? first.totalMs : -1};
  for (const FrameTimes* frame : frames) {
    if (frame->isWarmUp) continue;
    ++summary.frames;
    summary.dropped += frame->dropped;
  }
  return summary;
}

std::string summaryText(const Recording& recording) {
  const FrameSummary summary = summariseFrames(recording);
  if (summary.frames == 0) return fmt::format("Only the warm-up: {} ms", msText(summary.p50Ms));
  const bool isPipeline = !recording.plan->stages.empty();
  std::string text = fmt::format("p50 {} ms · p95 {} ms", msText(summary.p50Ms), msText(summary.p95Ms));
  if (isPipeline) text += fmt::format(" · {} dropped", summary.dropped);
  text += fmt::format(" · {} {}{}", summary.frames, isPipeline ? "frame" : "run", summary.frames == 1 ? "" : "s");
  if (summary.warmUpMs >= 0) text += fmt::format(" · warm-up {} ms", msText(summary.warmUpMs));
  return text;
}

std::string settingsText(const RecordedPlan& plan) {
  if (const Timing timing = timingOfInfos(plan.steps); !timing.renderer.empty())
    return fmt::format("{} on {}{}", plan.backend, printable(timing.renderer),
                       timing.isSoftware ? ", in software" : "");
  return fmt::format("{}, {} thread{}, {}", plan.backend, plan.threads, plan.threads == 1 ? "" : "s",
                     plan.isFused ? "fused" : "not fused");
}

std::string changeText(const Recording& before, const Recording& after) {
  const FrameSummary from = summariseFrames(before);
  const FrameSummary to = summariseFrames(after);
  return changeOf("p50", from.p50Ms, to.p50Ms) + " · " + changeOf("p95", from.p95Ms, to.p95Ms);
}

double percentile(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

std::string msText(double ms) { return fmt::format("{:.{}f}", ms, ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0); }

}  // namespace opscope
