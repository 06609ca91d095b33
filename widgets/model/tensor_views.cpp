#include "widgets/model/tensor_views.hpp"

#include <QLabel>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

QString numberText(double value) { return QString::number(value, 'g', 6); }

QString figuresOf(const Tensor& tensor, const TensorSummary& summary) {
  QStringList lines{displayText(dtypeName(tensor.dtype())) + ' ' +
                    displayText(shapeText(tensor.shape())).replace('x', u'×')};
  if (summary.finite > 0) {
    lines << "Range " + numberText(summary.min) + " to " + numberText(summary.max);
    lines << "Mean " + numberText(summary.mean);
  }
  if (isFloating(tensor.dtype())) lines << QString("%L1 NaN, %L2 infinite").arg(summary.nans).arg(summary.infinities);
  return lines.join('\n');
}

}  // namespace

TensorViews::TensorViews(const QString& prefix, int pictureHeight)
    : figures_(plainLabel()), picture_(plainLabel()), table_(new ValuesTable(prefix)), pictureHeight_(pictureHeight) {
  figures_->setObjectName(prefix + "figures");
  figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  picture_->setObjectName(prefix + "preview");
  picture_->setAlignment(Qt::AlignTop);
}

void TensorViews::show(const Tensor& tensor, const TensorSummary& summary) {
  table_->showTensor(tensor);
  const QString cut = table_->isCut() ? "\nThe table shows its start." : "";
  figures_->setText(tensor ? figuresOf(tensor, summary) + cut : QString());
  const Tensor pixels = pictureOf(tensor, summary);
  picture_->setVisible(static_cast<bool>(pixels));
  if (!pixels) return;
  const auto width = static_cast<int>(pixels.dim(1));
  const QImage image(pixels.data<uint8_t>(), width, static_cast<int>(pixels.dim(0)), qsizetype{3} * width,
                     QImage::Format_RGB888);
  picture_->setPixmap(QPixmap::fromImage(image.scaled(pictureHeight_ * 3 / 2, pictureHeight_, Qt::KeepAspectRatio)));
}

}  // namespace opscope
