#pragma once

#include <QAbstractTableModel>

#include "core/workbench/compare/diffing.hpp"
#include "widgets/explore/diff_controller.hpp"

namespace opscope {

/// A row for each node that differs.
class DiffRows : public QAbstractTableModel {
 public:
  enum Column : uint8_t { kKind, kOp, kName, kChanges, kColumnCount };

  using QAbstractTableModel::QAbstractTableModel;

  /// All kinds come in the model's order. Kind::Weights gives every node whose weights differ, the furthest first.
  void show(const DiffController::Result& result, std::optional<NodeDiff::Kind> only);
  const NodeDiff& at(int row) const { return *rows_[row]; }
  /// The row of a node of either model, or else of a constant that it reads. -1 where there is none.
  int rowOf(NodeId node, bool isInSecond) const;

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : kColumnCount; }
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  QStringList linesAt(const QModelIndex& index) const;

  DiffController::Result result_;
  std::vector<const NodeDiff*> rows_;
};

}  // namespace opscope
