#pragma once

#include <QTableView>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// A column for each index of the last axis, and a row for each of the others. Cells are read only when they show.
class ValuesTable : public QTableView {
 public:
  /// `prefix` goes before its names.
  explicit ValuesTable(const QString& prefix);

  /// An absent tensor empties it. The scroll position stays where the shape does.
  void showTensor(const Tensor& tensor);
  /// Makes that element the current one, wherever it is.
  void goTo(int64_t flatIndex);
  /// True where it has too many rows or columns to scroll through, and holds the part around the last `goTo`.
  bool isCut() const;

 private:
  class Model;
  Model* model_;
};

QString elementText(const Tensor& tensor, int64_t index);

}  // namespace opscope
