#pragma once

#include <QWidget>

#include "core/workbench/tensors/tensor_probe.hpp"

namespace opscope {

/// A tensor's figures, above its histogram. Its accessible description has the figures as text.
class FiguresView : public QWidget {
 public:
  FiguresView();

  void showReading(std::shared_ptr<const TensorReading> reading, const QString& origin);

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;

 private:
  QRectF barsArea() const;
  void paintHistogram(QPainter& painter) const;
  QString tooltipAt(QPoint place) const;

  std::shared_ptr<const TensorReading> reading_;
  std::vector<std::pair<QString, QString>> figures_;
};

/// "scale 0.02, zero point −3"
QString quantizationText(const Quantization& quantization);

}  // namespace opscope
