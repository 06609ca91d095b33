#pragma once

#include "widgets/state/badges.hpp"
#include "widgets/state/step_times.hpp"

namespace opscope {

class Workspace;

/// What the workspace knows of each node at one moment, for work on another thread.
struct Snapshot {
  explicit Snapshot(const Workspace& workspace);

  /// The worst of the targets' answers. A node that nothing here can run counts as failing too.
  Badge::State verdictAt(NodeId node) const;
  /// The backend that runs the node. Before any run, the first that has a kernel for it. Empty where there is none.
  std::string_view backendAt(NodeId node) const;
  NodeTime timeAt(NodeId node) const { return times ? times->nodes[node] : NodeTime(); }

  std::shared_ptr<const Document> document;
  std::vector<BadgeColumn> columns;
  std::shared_ptr<const StepTimes> times;
};

/// A constant is drawn inside the cards that read it, so marking it must mark them.
std::vector<bool> withReadersOfConstants(const Document& document, std::vector<bool> isMarked);

}  // namespace opscope
