#pragma once

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QMenu;
class QProgressBar;

namespace opscope {

/// Opens models off the GUI thread: from the File menu, or dropped on the window.
class ModelOpener : public QObject {
 public:
  /// Runs on another thread. Gives what the GUI thread is to do, or nothing where the file is not of its kind.
  using Reader = std::function<std::function<void()>(const std::string& path, const std::stop_token& stop)>;

  using Then = std::function<void()>;

  ModelOpener(Workspace& workspace, QWidget& window);

  /// Returns the Examples menu, which is filled anew whenever it shows.
  QMenu& addActions(QMenu& fileMenu);
  /// Lets a kind of file that is no model be opened in all the ways that a model is. `prepare` is called on the GUI
  /// thread for each file.
  void addReader(std::function<Reader()> prepare) { readers_.push_back(std::move(prepare)); }
  /// Shows while a model is being opened.
  QWidget* progressBar() const;
  /// What is on show stays until the model has been read, and stays if it cannot be. `opened` is called once it shows.
  void open(const QString& path, const Then& opened = {});
  /// Asks for a file, and opens it.
  void askWhat();
  /// The guard is asked before what is on show gives way, and calls back once it may.
  void setGuard(std::function<void(const Then&)> guard) { guard_ = std::move(guard); }
  void makeWay(const Then& then) { guard_ ? guard_(then) : then(); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void openChosen(const QString& path);
  void start(const QString& path);
  std::function<void()> read(const QString& path, const std::vector<Reader>& readers, const std::stop_token& stop);
  void finish();
  void askWhich(const std::vector<std::string>& paths);
  QMenu& addList(QMenu& fileMenu, const QString& title, const std::function<QStringList()>& paths, bool showsFolders);

  Workspace& workspace_;
  QWidget& window_;
  QProgressBar* progress_;
  std::vector<std::function<Reader()>> readers_;
  std::function<void(const Then&)> guard_;
  Then opened_;
  BackgroundJob job_;
};

}  // namespace opscope
