#pragma once

#include "core/workbench/profiling/profile.hpp"
#include "widgets/state/step_times.hpp"

namespace opscope {

class TimeRecorder;

/// Records the newest frames of what runs, and makes of them the times that every view shows.
class TimeKeeper {
 public:
  /// Four seconds of a usual camera.
  static constexpr size_t kFramesKept = 120;

  TimeKeeper();
  ~TimeKeeper();

  /// Starts afresh with other steps than the last.
  void add(const Document& document, const StepTimes::Steps& steps, const RunSettings& settings, FrameTimes frame);
  /// There must have been a frame.
  std::shared_ptr<const StepTimes> times(const Document& document);

 private:
  StepTimes::Steps steps_;
  StepTimes::Names names_;
  std::unique_ptr<TimeRecorder> recorder_;
  double scaleMs_ = 0;
};

}  // namespace opscope
