#pragma once

#include "core/workbench/profiling/profile_table.hpp"

class QString;

namespace opscope {

/// All that the profiler's views draw. It is made off the GUI thread, and is immutable.
struct ShownProfile {
  /// Steps are tied to the document's nodes by name, so that a saved profile finds them too.
  ShownProfile(ProfileTable profile, const Document* document);

  const RecordedPlan& plan() const { return *table.recording.plan; }
  /// -1 where no step covers the node.
  int stepOf(NodeId node) const { return node >= 0 && node < std::ssize(stepOfNode) ? stepOfNode[node] : -1; }

  ProfileTable table;
  FrameSummary summary;
  FrameTimes typical;
  std::vector<int> colors;         ///< by step: an index into the theme's series
  std::vector<NodeId> nodeOfStep;  ///< kNoNode where the document lacks it
  std::vector<int> stepOfNode;
};

/// For a tooltip: the step's name, ops, node, kernel and backend, a line each.
QString describeStep(const RecordedStep& step);

}  // namespace opscope
