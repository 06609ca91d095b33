#pragma once

#include <QAbstractTableModel>

#include "widgets/targets/op_table.hpp"

namespace opscope {

/// Shows an OpTable with its times. New times change no row's place: only `sortRows` and `setFilter` do.
class OpTableModel : public QAbstractTableModel {
 public:
  enum Column : uint8_t { kOp, kCount, kCost, kFirstRuntime };

  using QAbstractTableModel::QAbstractTableModel;

  const OpTable& table() const { return table_; }
  void setTable(OpTable table);
  /// With null, the cost is in multiply-adds.
  void setTimes(const StepTimes* times);
  bool hasTimes() const { return !ms_.empty(); }
  /// Keeps the rows whose op has these letters.
  void setFilter(const QString& letters);
  const OpTable::Row& rowAt(const QModelIndex& index) const { return table_.rows[shown_[index.row()]]; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  /// The ops in trouble on a target come first, and then the costliest.
  void sortRows();

 private:
  double costOf(size_t row) const;
  QVariant costData(size_t row, int role) const;
  QVariant cellData(const OpTable::Row& row, size_t column, int role) const;

  OpTable table_;
  QString filter_;
  QString statistic_;
  std::vector<size_t> shown_;
  std::vector<double> ms_;     // by row; negative where none of its nodes leads a running step
  std::vector<bool> isFused_;  // by row: its time is counted under another op
  double highestCost_ = 0;
};

}  // namespace opscope
