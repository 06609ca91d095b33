#pragma once

#include <QAbstractItemModel>

#include "widgets/profiler/shown_profile.hpp"

namespace opscope {

/// The rows of a profile's table. It sorts by itself, which is many times quicker than through a proxy.
class ProfileModel : public QAbstractItemModel {
 public:
  /// Only a comparison has the baseline's columns, and the rows that the baseline alone has.
  enum class Purpose : uint8_t { Profile, Comparison };

  ProfileModel(Purpose purpose, QObject* parent) : QAbstractItemModel(parent), purpose_(purpose) {}

  /// Returns whether the rows are new ones. Old ones keep their order unless `sorts`.
  bool show(const std::shared_ptr<const ShownProfile>& shown, bool sorts);
  const ProfileRow& rowAt(const QModelIndex& index) const { return shown_->table.rows[index.internalId()]; }
  QModelIndex indexOfStep(int step) const { return indexOf(shown_->table.rowOfStep[step], 0); }
  const std::vector<ProfileColumn>& columns() const { return columns_; }
  /// The section that the rows are sorted by.
  int sortedSection() const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  QModelIndex indexOf(int row, int column) const;
  void arrange();
  void rearrange();
  double largestShare() const;

  Purpose purpose_;
  std::shared_ptr<const ShownProfile> shown_;
  std::vector<ProfileColumn> columns_;
  std::vector<std::vector<int>> children_;  // by row of the table, as sorted
  std::vector<int> places_;                 // by row of the table, among its siblings
  ProfileColumn sortedBy_ = ProfileColumn::Share;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace opscope
