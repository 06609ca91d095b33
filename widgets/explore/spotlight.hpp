#pragma once

#include <QAction>

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

class SearchBox;

/// Dims the nodes that are outside the trace of the selection, or that do not match the search.
class Spotlight : public QObject {
 public:
  Spotlight(Workspace& workspace, const SearchBox& search, QObject* parent);

  /// Switches. The icon text of each is the number of nodes that it has found.
  QAction* upstream() { return &upstream_; }
  QAction* downstream() { return &downstream_; }

 private:
  struct Light;

  void refresh();
  void show(const Light& light);

  Workspace& workspace_;
  const SearchBox& search_;
  QAction upstream_;
  QAction downstream_;
  BackgroundJob job_;
};

}  // namespace opscope
