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
  Q_OBJECT

 public:
  /// Adds its zoom actions to the menu.
  GraphPanel(Workspace& workspace, QMenu& viewMenu);

  void addFooter(QWidget* footer);

 private:
  void addZoomControls(QHBoxLayout& row, QMenu& viewMenu);
  void describeScene();

  GraphCanvas* canvas_;
  QLabel* title_;
  QLabel* summary_;
  QHBoxLayout* sections_;
};

}  // namespace opscope
