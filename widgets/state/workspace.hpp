#pragma once

#include <QObject>

#include "widgets/state/badges.hpp"
#include "widgets/state/step_times.hpp"

namespace opscope {

/// A line above the graph. It takes the place of an earlier one on the same topic.
struct Notice {
  struct Action {
    QString label;
    std::function<void()> run;
  };
  QString topic;
  QString text;
  bool isProblem = false;
  std::vector<Action> actions;
  bool isNews = false;  ///< says that something has worked, so it gives way to the next news and the next document
};

/// How the graph's cards are tinted. Each list is by NodeId, or empty.
struct NodeLooks {
  std::vector<uint32_t> colors;  ///< 0xAARRGGBB, in the place of the op kind's colour; 0 for a neutral card
  std::vector<bool> isDimmed;    ///< outside a trace or a search
};

/// What all views share. Controllers write it, and views follow its signals. For the GUI thread only.
class Workspace : public QObject {
  Q_OBJECT

 public:
  /// Null until something has been opened.
  const std::shared_ptr<const Document>& document() const { return document_; }
  /// True where the document is a model that the user opened, and not the live pipeline.
  bool showsFile() const { return document_ && !document_->path.empty(); }
  /// Drops the times. The selection stays where the new document has the same nodes.
  void setDocument(std::shared_ptr<const Document> document);

  NodeId selection() const { return selection_; }
  void select(NodeId node);

  /// Of the current document; null where it is not running.
  const std::shared_ptr<const StepTimes>& times() const { return times_; }
  void setTimes(std::shared_ptr<const StepTimes> times);

  const NodeMarks& marks() const { return marks_; }
  /// Emits `timesChanged`, since marks stand in the place of times.
  void setMarks(NodeMarks marks);

  const NodeLooks& looks() const { return looks_; }
  void setLooks(NodeLooks looks);

  /// Those of our backends, and then those of the targets.
  const std::vector<BadgeColumn>& columns() const { return columns_; }
  void setTargetColumns(const std::vector<BadgeColumn>& columns);

  /// Shows the notice, and writes it to the log.
  void post(const Notice& notice);
  void withdraw(const QString& topic) { emit noticeWithdrawn(topic); }

 signals:
  void documentChanged();
  void selectionChanged();
  void timesChanged();
  void looksChanged();
  void columnsChanged();
  void noticePosted(const opscope::Notice& notice);
  void noticeWithdrawn(const QString& topic);

 private:
  std::shared_ptr<const Document> document_;
  NodeId selection_ = kNoNode;
  std::shared_ptr<const StepTimes> times_;
  NodeMarks marks_;
  NodeLooks looks_;
  std::vector<BadgeColumn> columns_ = backendColumns();
};

/// True for two documents of one model or pipeline, such as before and after the frame size changed.
bool hasSameNodes(const Document* a, const Document* b);

}  // namespace opscope
