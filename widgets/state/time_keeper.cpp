#include "widgets/state/time_keeper.hpp"

#include <algorithm>

#include "core/workbench/profiling/recording.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

/// The last scale, for as long as the slowest step is in its upper half. A new one leaves room to waver.
double heldScale(double scaleMs, double slowestMs) {
  constexpr double kHeadroom = 1.25;
  if (scaleMs == 0) return slowestMs;
  return slowestMs <= scaleMs && slowestMs > scaleMs / 2 ? scaleMs : kHeadroom * slowestMs;
}

}  // namespace

TimeKeeper::TimeKeeper() = default;
TimeKeeper::~TimeKeeper() = default;

void TimeKeeper::add(const Document& document, const StepTimes::Steps& steps, const RunSettings& settings,
                     FrameTimes frame) {
  if (std::exchange(steps_, steps) != steps) {
    recorder_ = std::make_unique<TimeRecorder>(document, *steps, settings, kFramesKept);
    std::vector<QString> names(steps->size());
    std::ranges::transform(recorder_->recording().plan->steps, names.begin(), displayText, &RecordedStep::name);
    names_ = std::make_shared<const std::vector<QString>>(std::move(names));
    scaleMs_ = 0;
  }
  recorder_->add(std::move(frame));
}

std::shared_ptr<const StepTimes> TimeKeeper::times(const Document& document) {
  const auto recording = std::make_shared<const Recording>(recorder_->recording());
  const std::vector<StepCost> costs = costsOf(*recording);
  std::vector<double> ms(costs.size());
  std::ranges::transform(costs, ms.begin(), &StepCost::ms);
  const auto times = std::make_shared<StepTimes>(document, steps_, std::move(ms), names_);
  times->recording = recording;
  times->statistic = QString::fromStdString(statisticText(*recording));
  times->slowestMs = scaleMs_ = heldScale(scaleMs_, times->slowestMs);
  for (NodeTime& node : times->nodes) {
    if (node.step >= 0) node.turns = costs[node.step].turns;
  }
  return times;
}

}  // namespace opscope
