#pragma once

#include "widgets/graph/graph_canvas.hpp"

namespace opscope {

/// Turns the mouse, the touchpad and the keys into moves of a canvas and changes of the selection.
class GraphInput : public QObject {
 public:
  /// The canvas owns it.
  GraphInput(GraphCanvas& canvas, Workspace& workspace);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void useMouse(const QMouseEvent& event);
  void click(drawing::Point point);
  void doubleClick(QPointF pixel);
  void useWheel(const QWheelEvent& event);
  bool useKey(const QKeyEvent& event);
  void walk(int key);

  GraphCanvas& canvas_;
  Workspace& workspace_;
  QPointF grip_;
  bool isDragging_ = false;
  bool isDoubleClick_ = false;
};

/// What the graph says about a point of the scene, as plain text: a badge's reason, or a card's name and step.
QString explainPoint(const SceneKeeper& keeper, const Workspace& workspace, QPointF point);

}  // namespace opscope
