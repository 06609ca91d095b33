#pragma once

#include <QWidget>

namespace opscope {

class PictureFeed;

/// The picture with its overlay, or else what to do to get one.
class PictureView : public QWidget {
 public:
  explicit PictureView(PictureFeed& feed);

  void setMirrored(bool mirrored);
  QSize sizeHint() const override { return {480, 360}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void paintFrame(QPainter& painter) const;

  PictureFeed& feed_;
  bool isMirrored_ = false;
  bool isNew_ = false;
};

}  // namespace opscope
