#pragma once

#include <QAction>

#include "widgets/state/workspace.hpp"

namespace opscope {

class SearchBox;

/// Goes back and forward through the nodes that were selected, as a browser does through pages.
class History : public QObject {
 public:
  /// Takes the mouse's side buttons over the canvas.
  History(Workspace& workspace, const SearchBox& search, QWidget& canvas);

  QAction* back() { return &back_; }
  QAction* forward() { return &forward_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void record(bool isPreview);
  void go(int by);
  void enableActions();

  Workspace& workspace_;
  std::shared_ptr<const Document> document_;
  std::vector<NodeId> visits_;
  int place_ = -1;
  bool lastWasPreview_ = false;
  QAction back_;
  QAction forward_;
};

}  // namespace opscope
