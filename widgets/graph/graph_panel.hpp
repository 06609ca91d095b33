#pragma once

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QMenu;

namespace opscope {

class GraphCanvas;
class Workspace;

/// The canvas, above one row with its tools, a model's functions and the zoom.
class GraphPanel : public QWidget {
  Q_OBJECT

 public:
  /// Adds its zoom actions to the menu.
  GraphPanel(Workspace& workspace, QMenu& viewMenu);

  /// They take the room that is left in the row.
  void addTools(QWidget* tools);

 private:
  void addZoomControls(QMenu& viewMenu);
  void listFunctions();

  GraphCanvas* canvas_;
  QHBoxLayout* row_;
  QComboBox* functions_;
};

}  // namespace opscope
