#include "core/workbench/profiling/timeline.hpp"

#include <algorithm>

#include "core/drawing/op_kind.hpp"

namespace opscope {

Timeline timelineOf(const RecordedPlan& plan, const FrameTimes& frame) {
  Timeline timeline;
  double now = 0;
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    if (frame.stepMs[step] < 0) continue;
    const double start = now;
    now += frame.stepMs[step];
    timeline.steps.push_back({step, start, now});
    const int stage = plan.steps[step].stage;
    if (stage < 0) continue;
    if (timeline.stages.empty() || timeline.stages.back().index != stage) timeline.stages.push_back({stage, start});
    timeline.stages.back().endMs = now;
  }
  timeline.totalMs = std::max(frame.totalMs, now);
  return timeline;
}

FrameTimes typicalFrame(const Recording& recording) {
  FrameTimes frame{.stageRuns = std::vector<int>(recording.plan->stages.size(), 1)};
  for (const StepCost& cost : costsOf(recording)) {
    frame.stepMs.push_back(cost.ms);
    frame.totalMs += std::max(cost.ms, 0.0);
  }
  return frame;
}

std::string stageLabel(const RecordedPlan& plan, const FrameTimes& frame, int stage) {
  const int runs = frame.stageRuns[stage];
  return runs > 1 ? plan.stages[stage] + " ×" + std::to_string(runs) : plan.stages[stage];
}

std::vector<int> opColorsOf(const RecordedPlan& plan) {
  std::vector<int> colors;
  colors.reserve(plan.steps.size());
  for (const RecordedStep& step : plan.steps) {
    const std::vector<std::string> ops = step.shownOps();
    const auto isLayer = [](const std::string& op) { return drawing::kindOf(op) == drawing::OpKind::Layer; };
    colors.push_back(
        static_cast<int>(std::ranges::any_of(ops, isLayer) ? drawing::OpKind::Layer : drawing::kindOf(ops.front())));
  }
  return colors;
}

}  // namespace opscope
