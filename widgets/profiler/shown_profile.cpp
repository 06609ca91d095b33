#include "widgets/profiler/shown_profile.hpp"

#include <unordered_map>

#include "core/workbench/profiling/timeline.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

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

}  // namespace

ShownProfile::ShownProfile(ProfileTable profile, const Document* document)
    : table(std::move(profile)),
      summary(summariseFrames(table.recording)),
      colors(opColorsOf(plan())),
      nodeOfStep(plan().steps.size(), kNoNode) {
  if (!document) return;
  stepOfNode.assign(document->nodes.size(), -1);
  NodeFinder finder(*document->graph);
  for (int index = 0; index < std::ssize(plan().steps); ++index) {
    const RecordedStep& step = plan().steps[index];
    for (size_t i = 0; i < step.ops.size(); ++i) {
      const NodeId node = finder.find(step, i);
      if (node == kNoNode) continue;
      if (nodeOfStep[index] == kNoNode) nodeOfStep[index] = node;
      if (stepOfNode[node] < 0) stepOfNode[node] = index;
    }
  }
}

QString describeStep(const RecordedStep& step) {
  QString text = displayText(step.label());
  if (!step.nodes.empty()) text += '\n' + displayText(step.nodes.front());
  text += '\n' + displayText(step.info.backend + ": " + step.info.kernel);
  if (!step.info.fallbackReason.empty()) text += "\nFell back: " + displayText(step.info.fallbackReason);
  return text;
}

}  // namespace opscope
