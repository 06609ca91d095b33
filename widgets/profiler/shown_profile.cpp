#include "widgets/profiler/shown_profile.hpp"

#include "core/workbench/profiling/timeline.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
ShownProfile::ShownProfile(ProfileTable profile, const Document* document)
    : table(std::move(profile)),
      summary(summariseFrames(table.recording)),
      typical(typicalFrame(table.recording)),
      colors(opColorsOf(plan())),
      nodeOfStep(plan().steps.size(), kNoNode) {
  if (!document) return;
  stepOfNode.assign(document->nodes.size(), -1);
  for (int index = 0; const StepInfo& step : stepsIn(*document->graph, plan())) {
    if (!step.nodes.empty()) nodeOfStep[index] = step.nodes.front();
    for (const NodeId node : step.nodes) {
      if (stepOfNode[node] < 0) stepOfNode[node] = index;
    }
    ++index;
  }
}

QString describeStep(const RecordedStep& step) {
  QString text = displayText(step.label());
  if (!step.name.empty()) text.prepend(displayText(step.name) + '\n');
  if (!step.nodes.empty()) text += '\n' + displayText(step.nodes.front());
  text += '\n' + displayText(step.info.backend + ": " + step.info.kernel);
  if (!step.info.fallbackReason.empty()) text += "\nFell back: " + displayText(step.info.fallbackReason);
  return text;
}

}  // namespace opscope
