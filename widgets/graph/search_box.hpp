#pragma once

#include <QLineEdit>
#include <QPointer>

#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

class QLabel;

namespace opscope {

/// Finds the nodes that meet a query as the user types, and selects one match after another. A card below it teaches
/// the language, or says what is wrong with the query.
class SearchBox : public QLineEdit {
  Q_OBJECT

 public:
  explicit SearchBox(Workspace& workspace);

  /// Of the workspace's document.
  const std::vector<NodeId>& matches() const { return matches_; }
  /// True while it selects the first match of what is typed so far.
  bool isPreviewing() const { return isPreviewing_; }
  /// Selects a later match, or with -1 an earlier one.
  void advance(int by);

 signals:
  void matchesChanged();
  /// Esc was pressed in the empty box.
  void dismissed();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;
  void moveEvent(QMoveEvent* event) override;

 private:
  void followDocument();
  void followTimes();
  void search();
  void finish(const std::vector<NodeId>& matches, const QString& problem);
  int placeOfSelection() const;
  void showCount();
  void showHint();

  Workspace& workspace_;
  QLabel* count_;
  QPointer<QLabel> hint_;  // a child of the window, so that it can hang below the tool bar
  std::shared_ptr<const Document> document_;
  StepTimes::Steps steps_;
  std::vector<NodeId> matches_;
  QString problem_;
  int current_ = -1;
  bool isSearching_ = false;
  bool wantsFirst_ = false;
  bool isPreviewing_ = false;
  bool wantsHelp_ = false;
  BackgroundJob job_;
};

}  // namespace opscope
