#pragma once

#include <QPixmap>

#include "widgets/graph/graph_canvas.hpp"

namespace opscope {

/// The whole graph in a corner of its canvas, with the part in view. A click or a drag goes there.
class Minimap : public QWidget {
 public:
  explicit Minimap(GraphCanvas& canvas);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  void followView();
  QTransform sceneToMap() const;
  void drawScene();

  GraphCanvas& canvas_;
  QPixmap picture_;  ///< drawn again only when the scene, its colours or the theme changes
};

}  // namespace opscope
