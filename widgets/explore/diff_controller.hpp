#pragma once

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QWidget;

namespace opscope {

struct ModelDiff;

/// Diffs the opened model with a second one, off the GUI thread. The diff lasts while either is on show.
class DiffController : public QObject {
  Q_OBJECT

 public:
  /// All null where there is no diff.
  struct Result {
    std::shared_ptr<const Document> first;
    std::shared_ptr<const Document> second;
    std::shared_ptr<const ModelDiff> diff;
  };

  DiffController(Workspace& workspace, QWidget& window);

  /// The model on show is the first.
  void diffWith(const QString& path);
  /// Cancels the work in hand, or else drops the diff.
  void close();
  bool isBusy() const { return busyWith_ != nullptr; }
  const Result& result() const { return result_; }

  bool showsSecond() const;
  /// Puts one of the two models on show, with the selected node's partner selected.
  void showSide(bool second);

 signals:
  void changed();

 private:
  void followDocument();
  void askWhich(const std::vector<std::string>& paths);
  void finish(const Result& result);

  Workspace& workspace_;
  QWidget& window_;
  std::shared_ptr<const Graph> busyWith_;
  Result result_;
  BackgroundJob job_;
};

}  // namespace opscope
