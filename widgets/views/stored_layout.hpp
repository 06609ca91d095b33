#pragma once

#include <QTimer>
#include <map>

#include "widgets/state/workspace.hpp"
#include "widgets/views/views.hpp"

namespace opscope {

/// Brings back the places of the window and of each view's panels. A layout that is damaged, does not fit the screen,
/// or has ended a start before gives way to the usual one, with a notice.
class StoredLayout : public QObject {
  Q_OBJECT

 public:
  /// Make it when the views have all their panels. The window owns it.
  StoredLayout(QMainWindow& window, Views& views, Workspace& workspace);
  ~StoredLayout() override;

  /// Call it once, before the window is shown.
  void restore();
  void save();
  /// Puts the present view's panels back in their usual places.
  void reset();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  using Layouts = std::map<View, QByteArray>;

  void forgetAll();
  QByteArray soundLayout(const QString& setting);
  void restoreViews();
  void adoptSingleLayout();
  void restoreLayouts(Layouts layouts, View shown);
  void placePanelsAgain();
  void finishRestoring();
  void explain(const QString& why);

  QMainWindow& window_;
  Views& views_;
  Workspace& workspace_;
  QByteArray restored_;  ///< of the view on show; empty once the window has settled
  bool isRestoring_ = false;
  QTimer settling_;
};

}  // namespace opscope
