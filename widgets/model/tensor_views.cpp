#include "widgets/model/tensor_views.hpp"

#include <QHeaderView>
#include <QLabel>
#include <QTableView>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

QString numberText(double value) { return QString::number(value, 'g', 6); }

/// A column for each index of the last axis, and a row for each of the others. Cells are read only when they show.
class ValuesModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(const Tensor& tensor) {
    const bool isSameGrid = tensor.shape() == tensor_.shape() && tensor.dtype() == tensor_.dtype();
    if (!isSameGrid) beginResetModel();
    tensor_ = tensor;
    const int64_t size = hasNumbers(tensor) || tensor.dtype() == DType::String ? tensor.size() : 0;
    isColumn_ = size == 0 || tensor.rank() == 0 || tensor.shape().back() == size;
    columns_ = isColumn_ ? 1 : tensor.shape().back();
    rows_ = size / columns_;
    if (!isSameGrid) return endResetModel();
    if (rows_ > 0) emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : shown(rows_); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() || rows_ == 0 ? 0 : shown(columns_);
  }
  bool isCut() const { return std::max(rows_, columns_) > kMostSections; }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (role != Qt::DisplayRole || !index.isValid()) return {};
    return elementText(tensor_, index.row() * columns_ + index.column());
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role != Qt::DisplayRole || rows_ == 0) return {};
    if (orientation == Qt::Horizontal) return isColumn_ ? "Value" : QString::number(section);
    if (isColumn_) return QString::number(section);
    QStringList indices;
    int64_t rest = section;
    for (size_t axis = tensor_.rank() - 1; axis-- > 0; rest /= tensor_.dim(axis))
      indices.prepend(QString::number(rest % tensor_.dim(axis)));
    return indices.join(", ");
  }

 private:
  static constexpr int64_t kMostSections = 2'000'000;  // a header takes memory for each
  static int shown(int64_t count) { return static_cast<int>(std::min(count, kMostSections)); }

  Tensor tensor_;
  bool isColumn_ = true;
  int64_t rows_ = 0;
  int64_t columns_ = 1;
};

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

QString elementText(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::String) return displayText(tensor.strings()[index]);
  if (isInteger(tensor.dtype())) return QString::number(tensor.integerAt(index));
  return numberText(tensor.numberAt(index));
}

TensorViews::TensorViews(const QString& prefix, int pictureHeight)
    : figures_(plainLabel()), picture_(plainLabel()), table_(new QTableView), pictureHeight_(pictureHeight) {
  figures_->setObjectName(prefix + "figures");
  figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  picture_->setObjectName(prefix + "preview");
  picture_->setAlignment(Qt::AlignTop);
  table_->setObjectName(prefix + "values");
  table_->setAccessibleName(prefix + "Values");
  table_->setModel(new ValuesModel(table_));
  table_->setWordWrap(false);
  table_->setCornerButtonEnabled(false);
  table_->verticalHeader()->setDefaultSectionSize(22);
}

void TensorViews::show(const Tensor& tensor, const TensorSummary& summary) {
  auto* values = static_cast<ValuesModel*>(table_->model());
  values->show(tensor);
  const QString cut = values->isCut() ? "\nThe table shows its start." : "";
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
