#pragma once

#include <QWidget>

class QBoxLayout;
class QLabel;

namespace opscope {

class PictureFeed;
class PictureView;
class SpeedPane;

/// The picture with its seek bar and figures, which stand where they leave it largest. It can take the whole screen.
class PictureStage : public QWidget {
 public:
  explicit PictureStage(PictureFeed& feed);

  PictureView& view() const { return *view_; }
  /// Checkable.
  QAction* fullScreenAction() const { return fullScreen_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void setFullScreen(bool isFull);
  void showAccount();
  void arrange();

  PictureFeed& feed_;
  PictureView* view_;
  SpeedPane* speed_;
  QLabel* account_;
  QBoxLayout* parts_;
  QAction* fullScreen_;
  std::pair<QSize, bool> arrangedFor_;  // the frame's size, and whether it is a model's
};

}  // namespace opscope
