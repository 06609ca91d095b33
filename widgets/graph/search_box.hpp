#pragma once

#include <QLineEdit>

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QLabel;

namespace opscope {

/// Finds nodes by name or op as the user types, and selects one match after another.
class SearchBox : public QLineEdit {
 public:
  explicit SearchBox(Workspace& workspace);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search(bool selectsFirst);
  void advance(int by);
  void showCount();

  Workspace& workspace_;
  QLabel* count_;
  std::vector<NodeId> matches_;
  int current_ = -1;
  BackgroundJob job_;
};

}  // namespace opscope
