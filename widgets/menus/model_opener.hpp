#pragma once

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QMenu;
class QProgressBar;

namespace opscope {

/// Opens models off the GUI thread: from the File menu, or dropped on the window.
class ModelOpener : public QObject {
 public:
  ModelOpener(Workspace& workspace, QWidget& window);

  /// Returns the Examples menu, which is filled anew whenever it shows.
  QMenu& addActions(QMenu& fileMenu);
  /// Shows while a model is being opened.
  QWidget* progressBar() const;
  /// What is on show stays until the model has been read, and stays if it cannot be.
  void open(const QString& path);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  std::function<void()> read(const QString& path, const std::stop_token& stop);
  void finish();
  void askWhich(const std::vector<std::string>& paths);
  QMenu& addList(QMenu& fileMenu, const QString& title, const std::function<QStringList()>& paths, bool showsFolders);

  Workspace& workspace_;
  QWidget& window_;
  QProgressBar* progress_;
  BackgroundJob job_;
};

}  // namespace opscope
