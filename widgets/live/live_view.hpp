#pragma once

#include <QWidget>

#include "widgets/live/live_controller.hpp"

namespace opscope {

/// The picture with its skeletons and the slowest steps, above the rate, the latency and the stage bar.
class LiveView : public QWidget {
 public:
  LiveView(const Workspace& workspace, const LiveController& live);

  void setMirrored(bool mirrored);
  QSize sizeHint() const override { return {460, 370}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void paintPicture(QPainter& painter, const QRectF& area) const;
  void paintSlowestSteps(QPainter& painter, const QRectF& area) const;
  void paintFigures(QPainter& painter, QRectF line) const;
  void paintStages(QPainter& painter, const QRectF& area) const;

  const Workspace& workspace_;
  const LiveController& live_;
  bool isMirrored_ = false;
  bool frameIsNew_ = false;
  TimeAverager latency_;
  std::vector<double> latencyMs_;
};

}  // namespace opscope
