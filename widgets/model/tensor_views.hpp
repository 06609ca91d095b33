#pragma once

#include <QString>

#include "core/workbench/tensors/tensor_summary.hpp"
#include "widgets/model/values_table.hpp"

class QLabel;

namespace opscope {

/// A tensor's figures, its picture and its values. The caller lays the three out, and so comes to own them.
class TensorViews {
 public:
  /// `prefix` goes before the widgets' names.
  TensorViews(const QString& prefix, int pictureHeight);

  QLabel* figures() const { return figures_; }
  /// Hidden where the shape is no picture's.
  QLabel* picture() const { return picture_; }
  QTableView* table() const { return table_; }

  /// An absent tensor empties them.
  void show(const Tensor& tensor, const TensorSummary& summary);

 private:
  QLabel* figures_;
  QLabel* picture_;
  ValuesTable* table_;
  int pictureHeight_;
};

}  // namespace opscope
