#pragma once

#include <deque>

#include "core/workbench/engine/document.hpp"
#include "core/workbench/profiling/profile.hpp"

namespace opscope {

/// A step in words, so that it means something without its model.
struct RecordedStep {
  StepInfo info;                   ///< its node ids are in the order of `nodes`, and are not saved
  std::vector<std::string> nodes;  ///< names: first those that run, then those that were folded into it
  std::vector<std::string> ops;    ///< of the nodes that run
  int stage = -1;
  std::string name;  ///< from nameSteps; empty in a file that has none

  /// Its ops, but the one word for a loop or a branch, whose nodes are plumbing. Never empty.
  std::vector<std::string> shownOps() const;
  /// "Conv2D + Relu"
  std::string label() const;
  std::string shownName() const { return name.empty() ? label() : name; }
};

struct RecordedPlan {
  std::string title;
  std::string backend;
  int threads = 1;
  bool isFused = true;
  std::vector<std::string> stages;  ///< empty for a single model
  std::vector<RecordedStep> steps;
};

/// The frames of a pipeline or the runs of a model, oldest first. Each has a time for every step and a count for every
/// stage. Copies share the frames, and may cross threads.
struct Recording {
  std::shared_ptr<const RecordedPlan> plan;
  std::deque<std::shared_ptr<const FrameTimes>> frames;

  /// Those that count: all but the warm-up, unless there is nothing else.
  std::vector<const FrameTimes*> measuredFrames() const;
};

/// Keeps the newest frames of one plan, and its warm-up.
class TimeRecorder {
 public:
  TimeRecorder(const Document& document, const std::vector<StepInfo>& steps, const RunSettings& settings,
               size_t capacity);

  /// A frame is also a warm-up where any step runs in it for the first time.
  void add(FrameTimes frame);
  const Recording& recording() const { return recording_; }

 private:
  Recording recording_;
  size_t capacity_;
  size_t measured_ = 0;
  std::vector<bool> hasRun_;  // by step
};

Recording recordingOf(const Document& document, const Profile& profile, const RunSettings& settings);
/// The plan's steps with the ids of their running nodes in this graph, found by name. Those that it lacks are left out.
std::vector<StepInfo> stepsIn(const Graph& graph, const RecordedPlan& plan);

/// The one statistic of a step, which every view shows.
struct StepCost {
  /// For each frame: its median run, times its runs in a mean frame. So the times of steps add up, a stage that runs on
  /// one frame in six counts a sixth, and a stalled frame moves nothing. Negative where it never ran.
  double ms = -1;
  double runs = 0;   ///< in a mean frame
  double turns = 1;  ///< in each of those runs: of a loop, or of a step inside one
};

/// By step, over the frames that count.
std::vector<StepCost> costsOf(const Recording& recording);
/// What `costsOf` is taken over: "median of 50 runs".
std::string statisticText(const Recording& recording);

struct FrameSummary {
  int frames = 0;  ///< 0 where there has been only the warm-up, which the times are then of
  double minMs = 0;
  double p50Ms = 0;
  double p95Ms = 0;
  double warmUpMs = -1;  ///< of the first frame; negative where none is recorded
  int64_t dropped = 0;
};

FrameSummary summariseFrames(const Recording& recording);
/// "p50 6.10 ms · p95 7.42 ms · 3 dropped · 300 frames · warm-up 21.0 ms"
std::string summaryText(const Recording& recording);
/// "simd, 2 threads, fused"
std::string settingsText(const RecordedPlan& plan);
/// "p50 8.10 ms → 6.20 ms (−23%) · p95 …"
std::string changeText(const Recording& before, const Recording& after);

/// Interpolates between neighbours. The values are sorted, and there is at least one.
double percentile(const std::vector<double>& sorted, double fraction);
/// With about three digits, and without the unit.
std::string msText(double ms);

}  // namespace opscope
