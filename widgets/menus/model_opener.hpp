#pragma once

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QMenu;

namespace opscope {

/// Opens models off the GUI thread: from the File menu, or dropped on the window.
class ModelOpener : public QObject {
 public:
  ModelOpener(Workspace& workspace, QWidget& window);

  void addActions(QMenu& fileMenu);
  /// What is on show stays until the model has been read, and stays if it cannot be.
  void open(const QString& path);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  Workspace& workspace_;
  QWidget& window_;
  BackgroundJob job_;
};

}  // namespace opscope
