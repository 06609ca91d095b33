#pragma once

#include <QLabel>
#include <QTreeWidget>

#include "widgets/state/workspace.hpp"

namespace opscope {

/// A list of nodes that shares the graph's selection.
class NodeRows : public QTreeWidget {
 public:
  NodeRows(Workspace& workspace, const char* name);

  QTreeWidgetItem* addRow(NodeId node, const std::string& title, const std::string& detail);

 private:
  void select(NodeId node);
};

/// For the sentences that stand above such a list.
QLabel* makeSummary(const char* name);

}  // namespace opscope
