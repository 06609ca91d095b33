#pragma once

#include <QPointer>

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

class KernelStandIns;
struct Edit;
struct Finding;
struct NamedTarget;
struct RepairRequest;

/// Edits the workspace's model off the GUI thread, keeps the history, and exports the result.
class RepairController : public QObject {
  Q_OBJECT

 public:
  using Then = std::function<void()>;
  using Edits = std::vector<std::shared_ptr<const Edit>>;

  /// Its questions are asked over `window`.
  RepairController(Workspace& workspace, QWidget& window);

  /// Not while an edit is under way, or the graph before the last one is on show.
  bool canEdit() const { return workspace_.document() && !isBusy() && !showsBefore_; }
  void fix(const NamedTarget& target, const Finding& finding);
  void fixAll(const NamedTarget& target, const std::vector<Finding>& findings);
  void rewrite(const QString& title, const RepairRequest& request);
  /// Runs the proof of the edit on show again, after installing its target's runtime if need be.
  void proveAgain();

  bool isBusy() const { return !task_.isEmpty(); }
  /// The title of the edit that is under way.
  const QString& task() const { return task_; }
  void cancel();

  /// The latest attempt where it was not applied, or else the last edit that is not undone. May be null.
  const Edit* shown() const;
  const Edits& done() const { return done_; }
  const Edits& undone() const { return undone_; }
  void undo();
  void redo();

  bool showsBefore() const { return showsBefore_; }
  /// Shows the graph on one side of the last edit, and selects the first node that it changed.
  void showSide(bool before);

  bool canExport() const { return !isBusy() && !exportable().empty(); }
  /// Asks where to.
  void exportResult() {
    exportAnd([] {});
  }
  /// Asks where to, and writes the file that stands in for a library's kernel.
  void saveStandIns(const KernelStandIns& standIns, const std::string& kernel);
  /// Calls back once nothing would be lost with the model: at once, or after the user has exported or given up the
  /// changes.
  void whenSafeToLeave(const Then& then);
  /// False where changes would be lost. The user is then asked, and the window closes if they agree.
  bool mayClose();

 signals:
  void changed();
  /// There is something new to read.
  void reportWanted();

 private:
  struct Export {
    Edits edits;
    QString path;
    Then then;
    bool mayReplace = false;
  };
  using Work = std::function<void(Edit&, const std::string& newTitle, const std::stop_token&)>;

  void start(const QString& title, const Work& work);
  void finish(const std::shared_ptr<const Edit>& edit);
  std::shared_ptr<const Document> current() const;
  void followDocument();
  bool hasUnexportedChanges() const { return !done_.empty() && done_.back() != exported_; }
  void askToDiscard(const Then& discarded, const Then& exported);
  void forget();
  Edits exportable() const;
  void exportAnd(const Then& then);
  void exportTo(const Export& order);

  Workspace& workspace_;
  QWidget& window_;
  std::shared_ptr<const Document> seen_;  // the last that was on show of the model which the history is about
  Edits done_;
  Edits undone_;
  std::shared_ptr<const Edit> attempt_;
  std::shared_ptr<const Edit> exported_;
  std::shared_ptr<const Edit> givenUp_;  // it stays on show until another model has been read
  QString task_;
  bool showsBefore_ = false;
  QPointer<QObject> question_;
  BackgroundJob editing_;
  BackgroundJob exporting_;
};

/// The lines that load the stand-ins.
QString loadingCode(const KernelStandIns& standIns);

}  // namespace opscope
