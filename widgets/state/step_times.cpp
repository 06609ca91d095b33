#include "widgets/state/step_times.hpp"

#include <algorithm>

#include "widgets/state/text.hpp"

namespace opscope {
namespace {

NodeId leadOf(const Document& document, const StepInfo& step) {
  const auto found = std::ranges::find_if(step.nodes, [&](NodeId node) { return !isKnownAtLoad(document, node); });
  return found == step.nodes.end() ? kNoNode : *found;
}

}  // namespace

StepTimes::StepTimes(const Document& document, Steps planSteps, std::vector<double> stepMs)
    : steps(std::move(planSteps)), ms(std::move(stepMs)), nodes(document.nodes.size()) {
  ms.resize(steps->size(), -1);
  for (int32_t index = 0; index < std::ssize(*steps); ++index) {
    const StepInfo& step = (*steps)[index];
    const NodeId lead = leads.emplace_back(leadOf(document, step));
    totalMs += std::max(ms[index], 0.0);
    slowestMs = std::max(slowestMs, ms[index]);
    if (lead == kNoNode) continue;
    if (ms[index] >= 0) nodes[lead].ms = std::max(nodes[lead].ms, 0.0) + ms[index];
    for (const NodeId id : step.nodes) {
      if (isKnownAtLoad(document, id)) continue;
      NodeTime& node = nodes[id];
      const bool fellBack = !step.fallbackReason.empty();
      if (node.step < 0 || fellBack) node.step = index;
      node.fellBack |= fellBack;
      if (node.lead != id) node.lead = lead;
      if (id != lead) ++nodes[lead].fusedNodes;
    }
  }
}

void TimeAverager::add(const std::vector<double>& ms) {
  samples_.resize(ms.size());
  for (size_t i = 0; i < ms.size(); ++i) {
    if (ms[i] >= 0) samples_[i].push_back(ms[i]);
  }
}

std::vector<double> TimeAverager::take() {
  constexpr double kEasing = 0.4;
  shown_.resize(samples_.size(), -1);
  for (size_t i = 0; i < samples_.size(); ++i) {
    std::vector<double>& samples = samples_[i];
    std::ranges::sort(samples);
    const double median = samples.empty() ? -1 : samples[(samples.size() - 1) / 2];
    shown_[i] = median < 0 || shown_[i] < 0 ? median : shown_[i] + kEasing * (median - shown_[i]);
    samples.clear();
  }
  return shown_;
}

}  // namespace opscope
