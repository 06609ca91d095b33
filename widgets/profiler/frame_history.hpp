#pragma once

#include <QWidget>

#include "widgets/profiler/shown_profile.hpp"

namespace opscope {

/// A bar for each recent frame, with the p50 and p95 lines. A click or the arrow keys pick a frame.
class FrameHistory : public QWidget {
 public:
  explicit FrameHistory(std::function<void()> picked);

  void show(const std::shared_ptr<const ShownProfile>& shown);
  /// Null where none is picked. It stays picked after it has left the history.
  const std::shared_ptr<const FrameTimes>& pickedFrame() const { return pickedFrame_; }

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  int frameCount() const { return shown_ ? static_cast<int>(shown_->table.recording.frames.size()) : 0; }
  QRectF plot() const;
  double pitch() const;
  /// -1 beside the bars.
  int frameAt(double x) const;
  double yOf(double ms) const;
  void pick(int frame);
  void paintBars(QPainter& painter) const;
  void paintLevels(QPainter& painter) const;

  std::function<void()> picked_;
  std::shared_ptr<const ShownProfile> shown_;
  std::shared_ptr<const FrameTimes> pickedFrame_;
};

}  // namespace opscope
