#include "widgets/model/values_table.hpp"

#include <QHeaderView>

#include "core/workbench/tensors/feature_maps.hpp"
#include "core/workbench/tensors/tensor_summary.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

/// The part of the rows, or of the columns, that the view is given.
struct Span {
  static constexpr int64_t kMost = 1'000'000;  // a header takes time and memory for each

  int64_t size = 0;
  int64_t first = 0;

  int shown() const { return static_cast<int>(std::min(size, kMost)); }
  bool holds(int64_t index) const { return index >= first && index < first + shown(); }
  void centreOn(int64_t index) { first = std::clamp<int64_t>(index - kMost / 2, 0, size - shown()); }
};

}  // namespace

class ValuesTable::Model : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(const Tensor& tensor) {
    if (tensor.shape() == tensor_.shape() && tensor.dtype() == tensor_.dtype()) {
      tensor_ = tensor;
      if (rows_.size > 0) emit dataChanged(index(0, 0), index(rows_.shown() - 1, columns_.shown() - 1));
      return;
    }
    beginResetModel();
    tensor_ = tensor;
    const int64_t size = hasNumbers(tensor) || tensor.dtype() == DType::String ? tensor.size() : 0;
    isColumn_ = size == 0 || tensor.rank() == 0 || tensor.shape().back() == size;
    columns_ = {isColumn_ ? 1 : tensor.shape().back()};
    rows_ = {size / columns_.size};
    endResetModel();
  }

  QModelIndex reach(int64_t flatIndex) {
    const int64_t row = flatIndex / columns_.size;
    const int64_t column = flatIndex % columns_.size;
    if (!rows_.holds(row) || !columns_.holds(column)) {
      beginResetModel();
      rows_.centreOn(row);
      columns_.centreOn(column);
      endResetModel();
    }
    return index(static_cast<int>(row - rows_.first), static_cast<int>(column - columns_.first));
  }
  bool isCut() const { return std::max(rows_.size, columns_.size) > Span::kMost; }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_.shown(); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() || rows_.size == 0 ? 0 : columns_.shown();
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (role != Qt::DisplayRole || !index.isValid()) return {};
    return elementText(tensor_, (rows_.first + index.row()) * columns_.size + columns_.first + index.column());
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role == Qt::TextAlignmentRole && orientation == Qt::Horizontal) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (role != Qt::DisplayRole || rows_.size == 0) return {};
    if (orientation == Qt::Horizontal) return isColumn_ ? "Value" : QString::number(columns_.first + section);
    if (isColumn_) return QString::number(rows_.first + section);
    const opscope::Shape leading(tensor_.shape().begin(), tensor_.shape().end() - 1);
    return QString::fromStdString(indexText(leading, rows_.first + section));
  }

 private:
  Tensor tensor_;
  bool isColumn_ = true;
  Span rows_;
  Span columns_{1};
};

ValuesTable::ValuesTable(const QString& prefix) : model_(new Model(this)) {
  setObjectName(prefix + "values");
  setAccessibleName(prefix + "Values");
  setModel(model_);
  setWordWrap(false);
  setCornerButtonEnabled(false);
  setTabKeyNavigation(false);
  // Qt visits every selected cell, and one click on a header would select millions.
  setSelectionMode(SingleSelection);
  verticalHeader()->setDefaultSectionSize(22);
  for (QHeaderView* header : {verticalHeader(), horizontalHeader()}) header->setHighlightSections(false);
}

void ValuesTable::showTensor(const Tensor& tensor) { model_->show(tensor); }

void ValuesTable::goTo(int64_t flatIndex) {
  const QModelIndex index = model_->reach(flatIndex);
  setCurrentIndex(index);
  scrollTo(index, PositionAtCenter);
}

bool ValuesTable::isCut() const { return model_->isCut(); }

QString elementText(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::String) return displayText(tensor.strings()[index]);
  if (isInteger(tensor.dtype())) return QString::number(tensor.integerAt(index));
  return QString::number(tensor.numberAt(index), 'g', 6);
}

}  // namespace opscope
