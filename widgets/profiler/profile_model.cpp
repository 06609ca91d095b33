#include "widgets/profiler/profile_model.hpp"

#include "widgets/panels/meter_delegate.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

bool hasSameRows(const ProfileTable& a, const ProfileTable& b) {
  const auto baselineOf = [](const ProfileTable& table) { return table.baseline ? table.baseline->plan : nullptr; };
  return a.recording.plan == b.recording.plan && baselineOf(a) == baselineOf(b) && a.grouping == b.grouping;
}

bool fits(ProfileColumn column, ProfileModel::Purpose purpose) {
  using enum ProfileColumn;
  if (purpose == ProfileModel::Purpose::Profile) return column != Before && column != Change;
  return column != Rate && column != Bytes && column != WarmUp;
}

bool isRightAligned(ProfileColumn column) {
  return column != ProfileColumn::Share && cellNumber({}, column).has_value();
}

QVariant alignmentOf(ProfileColumn column) {
  return (Qt::AlignVCenter | (isRightAligned(column) ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

/// A change counts only where each median lies outside the other's spread.
QColor colorOfChange(const ProfileRow& row) {
  const RowFigures& now = row.now;
  const RowFigures& before = row.before;
  if (now.frames == 0 || before.frames == 0) return theme().muted;
  if (now.ms > before.ms && now.medianMs > before.p95Ms && before.medianMs < now.p5Ms) return theme().bad;
  return now.ms < before.ms && now.medianMs < before.p5Ms && before.medianMs > now.p95Ms ? theme().good : theme().muted;
}

QColor colorOf(const ProfileRow& row, ProfileColumn column) {
  if (column == ProfileColumn::Backend && row.now.fellBack) return theme().warning;
  if (column == ProfileColumn::Change) return colorOfChange(row);
  return column == ProfileColumn::Name || column == ProfileColumn::Time ? theme().text : theme().muted;
}

QString helpFor(ProfileColumn column) {
  switch (column) {
    case ProfileColumn::Time: return "Its median run, times its runs in a frame";
    case ProfileColumn::Before: return "The time in the baseline";
    case ProfileColumn::Change: return "In ms. Coloured where it is larger than the spread.";
    case ProfileColumn::Share: return "Of all steps' time";
    case ProfileColumn::Runs: return "How often it runs, where that is not once on each frame";
    case ProfileColumn::Spread: return "In ms, for nine in ten of the frames on which it ran";
    case ProfileColumn::Rate: return "A multiply-add counts as two operations";
    case ProfileColumn::Bytes: return "Read and written, weights included";
    case ProfileColumn::WarmUp: return "The first run, which no other figure includes";
    default: return {};
  }
}

}  // namespace

bool ProfileModel::show(const std::shared_ptr<const ShownProfile>& shown, bool sorts) {
  if (!shown_ || !shown || !hasSameRows(shown_->table, shown->table)) {
    beginResetModel();
    shown_ = shown;
    columns_ = shown ? columnsOf(shown->table) : std::vector<ProfileColumn>();
    std::erase_if(columns_, [this](ProfileColumn column) { return !fits(column, purpose_); });
    if (std::ranges::count(columns_, sortedBy_) == 0) sortedBy_ = ProfileColumn::Share;
    arrange();
    endResetModel();
    return true;
  }
  shown_ = shown;
  if (sorts) rearrange();
  for (const std::vector<int>& rows : children_) {
    if (!rows.empty()) emit dataChanged(indexOf(rows.front(), 0), indexOf(rows.back(), columnCount() - 1));
  }
  return false;
}

void ProfileModel::arrange() {
  children_.clear();
  if (!shown_) return;
  const std::vector<ProfileRow>& rows = shown_->table.rows;
  std::vector<std::pair<double, std::string>> keys;
  keys.reserve(rows.size());
  for (const ProfileRow& row : rows) {
    const std::optional<double> number = cellNumber(row, sortedBy_);
    keys.emplace_back(number.value_or(0), number ? std::string() : cellText(row, sortedBy_));
  }
  places_.resize(rows.size());
  for (const ProfileRow& row : rows) {
    std::vector<int>& sorted = children_.emplace_back(row.children);
    if (purpose_ == Purpose::Profile) std::erase_if(sorted, [&](int child) { return rows[child].now.steps == 0; });
    std::ranges::stable_sort(
        sorted, [&](int a, int b) { return order_ == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a]; });
    for (int place = 0; place < std::ssize(sorted); ++place) places_[sorted[place]] = place;
  }
}

void ProfileModel::rearrange() {
  emit layoutAboutToBeChanged();
  arrange();
  const QModelIndexList before = persistentIndexList();
  QModelIndexList after;
  for (const QModelIndex& index : before) after << indexOf(static_cast<int>(index.internalId()), index.column());
  changePersistentIndexList(before, after);
  emit layoutChanged();
}

void ProfileModel::sort(int column, Qt::SortOrder order) {
  if (column < 0 || column >= columnCount()) return;
  sortedBy_ = columns_[column];
  order_ = order;
  rearrange();
}

int ProfileModel::sortedSection() const {
  return static_cast<int>(std::ranges::find(columns_, sortedBy_) - columns_.begin());
}

QModelIndex ProfileModel::indexOf(int row, int column) const {
  return row > 0 ? createIndex(places_[row], column, static_cast<quintptr>(row)) : QModelIndex();
}

// An invalid index has the id 0, which is the root's.
QModelIndex ProfileModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? indexOf(children_[parent.internalId()][row], column) : QModelIndex();
}

QModelIndex ProfileModel::parent(const QModelIndex& index) const {
  return index.isValid() ? indexOf(rowAt(index).parent, 0) : QModelIndex();
}

int ProfileModel::rowCount(const QModelIndex& parent) const {
  return !shown_ || parent.column() > 0 ? 0 : static_cast<int>(children_[parent.internalId()].size());
}

int ProfileModel::columnCount(const QModelIndex& /*parent*/) const { return static_cast<int>(columns_.size()); }

QVariant ProfileModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  switch (role) {
    case Qt::DisplayRole: return displayText(titleOf(columns_[section], shown_->table.grouping));
    case Qt::ToolTipRole: return helpFor(columns_[section]);
    case Qt::TextAlignmentRole: return alignmentOf(columns_[section]);
    default: return {};
  }
}

double ProfileModel::largestShare() const {
  const std::vector<ProfileRow>& rows = shown_->table.rows;
  return rows[rows.front().children.front()].now.share;
}

QVariant ProfileModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const ProfileRow& row = rowAt(index);
  const ProfileColumn column = columns_[index.column()];
  switch (role) {
    case Qt::DisplayRole: return displayText(cellText(row, column));
    case Qt::ToolTipRole: return plainTooltip(row.step ? describeStep(*row.step) : displayText(row.name));
    case Qt::ForegroundRole: return colorOf(row, column);
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case MeterDelegate::kFractionRole:
      if (column != ProfileColumn::Share || row.now.share <= 0) return {};
      return row.now.share / largestShare();
    default: return {};
  }
}

}  // namespace opscope
