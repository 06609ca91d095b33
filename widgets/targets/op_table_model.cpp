#include "widgets/targets/op_table_model.hpp"

#include "widgets/panels/meter_delegate.hpp"
#include "widgets/state/text.hpp"

namespace opscope {

void OpTableModel::setTable(OpTable table) {
  beginResetModel();
  table_ = std::move(table);
  shown_.clear();
  ms_.clear();
  endResetModel();
}

void OpTableModel::setTimes(const StepTimes* times) {
  const size_t rows = times ? table_.rows.size() : 0;
  ms_.assign(rows, -1);
  isFused_.assign(rows, false);
  statistic_ = times ? times->statistic : QString();
  for (size_t row = 0; row < rows; ++row) {
    for (const NodeId id : table_.rows[row].nodes) {
      const NodeTime& time = times->nodes.at(id);
      if (time.ms >= 0) ms_[row] = std::max(ms_[row], 0.0) + time.ms;
      if (time.lead != kNoNode && time.lead != id) isFused_[row] = true;
    }
  }
  highestCost_ = 0;
  for (size_t row = 0; row < table_.rows.size(); ++row) highestCost_ = std::max(highestCost_, costOf(row));
  emit headerDataChanged(Qt::Horizontal, kCost, kCost);
  if (!shown_.empty()) emit dataChanged(index(0, kCost), index(rowCount() - 1, kCost));
}

void OpTableModel::setFilter(const QString& letters) {
  filter_ = letters.trimmed();
  sortRows();
}

void OpTableModel::sortRows() {
  beginResetModel();
  shown_.clear();
  for (size_t row = 0; row < table_.rows.size(); ++row) {
    if (table_.rows[row].op.contains(filter_, Qt::CaseInsensitive)) shown_.push_back(row);
  }
  std::ranges::stable_sort(shown_, std::greater(), [this](size_t row) {
    return std::tuple(table_.rows[row].trouble, costOf(row), table_.rows[row].nodes.size());
  });
  endResetModel();
}

int OpTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int OpTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : kFirstRuntime + static_cast<int>(table_.columns.size());
}

double OpTableModel::costOf(size_t row) const {
  return hasTimes() ? ms_[row] : static_cast<double>(table_.rows[row].multiplyAdds);
}

QVariant OpTableModel::costData(size_t row, int role) const {
  const double cost = costOf(row);
  const bool hasCost = hasTimes() ? cost >= 0 : cost > 0;
  if (role == MeterDelegate::kFractionRole && hasCost && highestCost_ > 0) return cost / highestCost_;
  if (role == Qt::ForegroundRole && !hasCost) return theme().muted;
  if (role != Qt::DisplayRole) return {};
  if (!hasCost) return hasTimes() && isFused_[row] ? "fused" : "";
  return hasTimes() ? timeText(cost) : countText(table_.rows[row].multiplyAdds);
}

QVariant OpTableModel::cellData(const OpTable::Row& row, size_t column, int role) const {
  const OpTable::Cell& cell = row.cells[column];
  const Badge badge{cell.state};
  const bool isOurs = table_.columns[column].isOurs;
  switch (role) {
    case Qt::DisplayRole: return (badge.glyph() + ' ' + cell.text).trimmed();
    case Qt::ToolTipRole: return plainTooltip(cell.reason);
    // A gap in a backend of ours stops nothing from shipping, so it is not red.
    case Qt::ForegroundRole:
      return isOurs ? (cell.state == Badge::State::No ? theme().warning : theme().muted) : badge.color(theme());
    default: return {};
  }
}

QVariant OpTableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const OpTable::Row& row = rowAt(index);
  if (index.column() >= kFirstRuntime) return cellData(row, index.column() - kFirstRuntime, role);
  if (index.column() == kCost) return costData(shown_[index.row()], role);
  if (index.column() == kCount)
    return role == Qt::DisplayRole && !row.nodes.empty() ? QString("%L1").arg(row.nodes.size()) : QVariant();
  if (role == Qt::ToolTipRole) return plainTooltip(row.op);
  return role == Qt::DisplayRole ? row.op : QVariant();
}

QVariant OpTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  if (role == Qt::ToolTipRole && section == kCost) return plainTooltip(statistic_);
  if (role != Qt::DisplayRole) return {};
  if (section < kFirstRuntime) return std::array{"Op", "Nodes", hasTimes() ? "Time" : "Multiply-adds"}.at(section);
  const OpTable::Column& column = table_.columns[section - kFirstRuntime];
  return (column.title + ' ' + column.release).trimmed();
}

}  // namespace opscope
