#include "widgets/profiler/profile_table_view.hpp"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "widgets/panels/meter_delegate.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {
namespace {

/// For a font of 12 pixels.
int widthOf(ProfileColumn column) {
  switch (column) {
    case ProfileColumn::Name: return 400;
    case ProfileColumn::Share: return 130;
    case ProfileColumn::Change: return 124;
    case ProfileColumn::Ops: return 104;
    case ProfileColumn::Spread: return 92;
    case ProfileColumn::Runs:
    case ProfileColumn::Rate:
    case ProfileColumn::Bytes: return 64;
    default: return 74;
  }
}

/// Nodes' names differ at their ends, so it is their starts that are left out.
class CellDelegate : public MeterDelegate {
 public:
  explicit CellDelegate(ProfileModel& rows) : MeterDelegate(&rows, 56), rows_(rows) {}

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    MeterDelegate::initStyleOption(option, index);
    if (rows_.columns()[index.column()] == ProfileColumn::Node) option->textElideMode = Qt::ElideLeft;
  }

 private:
  const ProfileModel& rows_;
};

}  // namespace

ProfileTableView::ProfileTableView(Workspace& workspace, ProfileModel::Purpose purpose,
                                   std::function<void(int)> selected)
    : workspace_(workspace), selected_(std::move(selected)), rows_(new ProfileModel(purpose, this)) {
  setModel(rows_);
  setUniformRowHeights(true);
  setIndentation(14);
  setWordWrap(false);
  setItemDelegate(new CellDelegate(*rows_));
  setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  setMinimumHeight(40);
  header()->setSortIndicator(-1, Qt::DescendingOrder);
  setSortingEnabled(true);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
    if (!isLinking_ && !rows.isEmpty()) selectInGraph(rows_->rowAt(rows.indexes().front()).slowestStep);
  });
  connect(&workspace, &Workspace::selectionChanged, this, &ProfileTableView::followSelection);
}

void ProfileTableView::present(const std::shared_ptr<const ShownProfile>& shown) {
  shown_ = shown;
  setVisible(shown != nullptr);
  // Rows hold still under the pointer, so that they can be clicked.
  if (rows_->show(shown, !viewport()->underMouse()) && shown) fitNewRows();
}

void ProfileTableView::fitNewRows() {
  const ProfileTable& table = shown_->table;
  const bool hasLoops = std::ranges::any_of(table.rows, &ProfileRow::isWhole);
  setRootIsDecorated(table.grouping != Grouping::Step || hasLoops);
  for (int section = 0; section < rows_->columnCount(); ++section) {
    const int wanted = widthOf(rows_->columns()[section]) * fontInfo().pixelSize() / 12;
    setColumnWidth(section, std::max(wanted, header()->sectionSizeHint(section)));
  }
  header()->setSortIndicator(rows_->sortedSection(), header()->sortIndicatorOrder());
  if (hasLoops) expandAll();
  if (table.grouping == Grouping::Scope && rows_->rowCount() == 1) expandToDepth(0);
  followSelection();
}

void ProfileTableView::choose(int step) {
  selectRow(step);
  selectInGraph(step);
}

void ProfileTableView::selectInGraph(int step) {
  if (selected_) selected_(step);
  if (step < 0 || shown_->nodeOfStep[step] == kNoNode) return;
  const QScopedValueRollback linking(isLinking_, true);
  workspace_.select(shown_->nodeOfStep[step]);
}

void ProfileTableView::selectRow(int step) {
  const QScopedValueRollback linking(isLinking_, true);
  if (step < 0) return clearSelection();
  setCurrentIndex(rows_->indexOfStep(step));
  scrollTo(rows_->indexOfStep(step));
}

void ProfileTableView::followSelection() {
  if (isLinking_ || !shown_) return;
  const int step = shown_->stepOf(workspace_.selection());
  if (selected_) selected_(step);
  selectRow(step);
}

}  // namespace opscope
