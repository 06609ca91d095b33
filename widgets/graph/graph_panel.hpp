#pragma once

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QMenu;

namespace opscope {

class GraphCanvas;
class Workspace;

/// The canvas, under a header with the document's title, its sections and the zoom.
class GraphPanel : public QWidget {
 public:
  /// Adds its zoom actions to the menu.
  GraphPanel(Workspace& workspace, QMenu& viewMenu);

 private:
  void addZoomControls(QHBoxLayout& row, QMenu& viewMenu);
  void describeScene();

  GraphCanvas* canvas_;
  QLabel* title_;
  QLabel* summary_;
  QHBoxLayout* sections_;
};

}  // namespace opscope
