#include "widgets/state/step_times.hpp"

#include <algorithm>

#include "core/workbench/profiling/step_names.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

NodeId leadOf(const Document& document, const StepInfo& step) {
  const auto found = std::ranges::find_if(step.nodes, [&](NodeId node) { return !isKnownAtLoad(document, node); });
  return found == step.nodes.end() ? kNoNode : *found;
}

StepTimes::Names namesOf(const Document& document, const std::vector<StepInfo>& steps) {
  std::vector<QString> names(steps.size());
  std::ranges::transform(nameSteps(document, steps), names.begin(), displayText);
  return std::make_shared<const std::vector<QString>>(std::move(names));
}

}  // namespace

StepTimes::StepTimes(const Document& document, Steps planSteps, std::vector<double> stepMs, Names stepNames)
    : steps(std::move(planSteps)),
      names(stepNames ? std::move(stepNames) : namesOf(document, *steps)),
      ms(std::move(stepMs)),
      nodes(document.nodes.size()),
      stageMs(document.sections.size(), -1) {
  ms.resize(steps->size(), -1);
  for (int32_t index = 0; index < std::ssize(*steps); ++index) {
    const StepInfo& step = (*steps)[index];
    const NodeId lead = leads.emplace_back(leadOf(document, step));
    totalMs += std::max(ms[index], 0.0);
    slowestMs = std::max(slowestMs, ms[index]);
    if (const int stage = stageOf(document, step.nodes); stage >= 0 && ms[index] >= 0)
      stageMs[stage] = std::max(stageMs[stage], 0.0) + ms[index];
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

std::vector<int32_t> StepTimes::slowest(size_t count) const {
  std::vector<int32_t> order;
  for (int32_t step = 0; step < std::ssize(ms); ++step) {
    if (ms[step] >= 0) order.push_back(step);
  }
  const auto end = order.begin() + std::min<ptrdiff_t>(count, std::ssize(order));
  std::partial_sort(order.begin(), end, order.end(), [this](int32_t a, int32_t b) { return ms[a] > ms[b]; });
  order.erase(end, order.end());
  return order;
}

}  // namespace opscope
