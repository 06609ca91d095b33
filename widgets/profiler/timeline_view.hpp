#pragma once

#include <QWidget>

#include "core/workbench/profiling/timeline.hpp"
#include "widgets/profiler/shown_profile.hpp"

namespace opscope {

/// The stages and steps of one frame along its time. The wheel zooms, a drag pans, and a click chooses a step.
class TimelineView : public QWidget {
 public:
  explicit TimelineView(std::function<void(int step)> chosen);

  /// Without a picked frame, it shows each step with the time that the table gives it.
  void show(const std::shared_ptr<const ShownProfile>& shown, const std::shared_ptr<const FrameTimes>& picked);
  /// -1 for none.
  void highlight(int step);
  /// Empty where the step did not run in this frame.
  QRectF boxOfStep(int step) const;
  const QString& caption() const { return caption_; }

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  double xOf(double ms) const;
  QRectF boxOf(const TimeSlice& slice, double top, double bottom) const;
  double stepsTop() const;
  const TimeSlice* sliceAt(double x) const;
  void zoomAt(double x, double factor);
  void panBy(double pixels);
  void walk(int direction);
  void paintAxis(QPainter& painter) const;
  void paintSlices(QPainter& painter) const;

  std::function<void(int)> chosen_;
  std::shared_ptr<const ShownProfile> shown_;
  Timeline timeline_;
  QStringList stageLabels_;  // one for each of the timeline's stages
  QString caption_;
  int highlighted_ = -1;
  double zoom_ = 1;
  double start_ = 0;  // of the part in view, as a fraction of the frame
  double pressedX_ = 0;
  bool isDragging_ = false;
};

}  // namespace opscope
