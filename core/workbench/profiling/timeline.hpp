#pragma once

#include "core/workbench/profiling/recording.hpp"

namespace opscope {

struct TimeSlice {
  int index = 0;  ///< of the step or the stage
  double startMs = 0;
  double endMs = 0;
};

/// One frame's steps end to end, in the order in which they ran. What the frame spent outside them comes last.
struct Timeline {
  std::vector<TimeSlice> stages;
  std::vector<TimeSlice> steps;
  double totalMs = 0;
};

Timeline timelineOf(const RecordedPlan& plan, const FrameTimes& frame);
/// No real frame, but one in which each step takes the time that `costsOf` gives it.
FrameTimes typicalFrame(const Recording& recording);
/// "landmarks", or "landmarks ×2" where the frame ran it twice.
std::string stageLabel(const RecordedPlan& plan, const FrameTimes& frame, int stage);
/// For each step, the colour that the graph gives its first op, or a layer's where it covers one.
std::vector<int> opColorsOf(const RecordedPlan& plan);

}  // namespace opscope
