#pragma once

#include <QPixmap>
#include <QWidget>

#include "widgets/map/map_picture.hpp"

namespace opscope {

class GraphCanvas;

/// The whole document in running order: a track of time, and one of exceptions for each target and backend. Pointing
/// names a node, a click goes to it, and frames show what the graph has in view.
class ModelMap : public QWidget {
  Q_OBJECT

 public:
  ModelMap(Workspace& workspace, GraphCanvas& canvas);

  const MapPicture& picture() const { return map_; }
  /// What pointing there tells.
  QString explain(QPointF point) const;

 signals:
  /// The user has clicked on a target's name or summary.
  void targetsWanted();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  void followDocument();
  void followAnswers();
  void followTimes();
  void redraw();
  void paintFrames(QPainter& painter) const;
  const MapTrack* trackAt(QPointF point) const;
  NodeId nodeAt(QPointF point) const;
  void showStretchAt(double x);

  Workspace& workspace_;
  GraphCanvas& canvas_;
  MapPicture map_;
  StepTimes::Steps steps_;  ///< that the tracks were made with
  QPixmap drawn_;           ///< all but the frames, which follow each pan
};

}  // namespace opscope
