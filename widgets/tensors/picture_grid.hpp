#pragma once

#include <QListView>
#include <functional>

namespace opscope {

/// Captioned pictures, as large as fits. Each is made only when it shows, and its pixels stay sharp.
class PictureGrid : public QListView {
 public:
  struct Pictures {
    int count = 0;
    double aspect = 1;  ///< width over height
    std::function<QString(int index)> caption;
    std::function<QImage(int index, QSize most)> image;
    /// The tooltip at a place of a picture, whose sides run from 0 to 1.
    std::function<QString(int index, QPointF place)> describe;
  };

  explicit PictureGrid(const QString& name);

  /// The scroll position and the current picture stay where the count does.
  void showPictures(Pictures pictures);
  /// Switches between all the pictures and the current one at the full size of the view.
  void toggleEnlarged();

 protected:
  void resizeEvent(QResizeEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  class Model;
  class Delegate;

  void fitTiles();

  Model* model_;
  bool isEnlarged_ = false;
};

}  // namespace opscope
