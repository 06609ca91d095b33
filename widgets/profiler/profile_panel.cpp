#include <QHeaderView>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QTreeView>

#include "widgets/panels/meter_delegate.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/state/text.hpp"
#include "widgets/state/workspace.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

enum Column : uint8_t { kOps, kStage, kKernel, kBackend, kTime, kShare, kColumnCount };
constexpr int kSortRole = Qt::UserRole;

/// A row for each step of the workspace's times.
class ProfileModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Returns whether the rows are those of another plan.
  bool show(const Workspace& workspace) {
    const bool isNewPlan = !times_ || !workspace.times() || times_->steps != workspace.times()->steps;
    if (isNewPlan) beginResetModel();
    document_ = workspace.document();
    times_ = workspace.times();
    if (isNewPlan) {
      endResetModel();
    } else if (rowCount({}) > 0) {
      emit dataChanged(index(0, kTime), index(rowCount({}) - 1, kShare));
    }
    return isNewPlan;
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() || !times_ ? 0 : std::ssize(times_->ms);
  }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : kColumnCount; }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
    return QStringList{"Step", "Stage", "Kernel", "Backend", "Time", "Share"}.value(section);
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    const StepInfo& step = (*times_->steps)[index.row()];
    const double ms = times_->ms[index.row()];
    const bool marksFallback = index.column() == kBackend && !step.fallbackReason.empty();
    switch (role) {
      case Qt::DisplayRole: return text(index);
      case Qt::ToolTipRole:
        return plainTooltip(marksFallback ? "Fell back: " + displayText(step.fallbackReason) : text(index));
      case Qt::ForegroundRole:
        return marksFallback                                       ? theme().warning
               : index.column() == kOps || index.column() == kTime ? theme().text
                                                                   : theme().muted;
      case kSortRole: return index.column() >= kTime ? QVariant(ms) : QVariant(text(index));
      case MeterDelegate::kFractionRole: return ms / times_->slowestMs;
      default: return {};
    }
  }

 private:
  QString text(const QModelIndex& index) const {
    const StepInfo& step = (*times_->steps)[index.row()];
    const double ms = times_->ms[index.row()];
    switch (index.column()) {
      case kOps: return stepLabel(*document_, step);
      case kStage: {
        const int section = sectionOf(*document_, times_->leads[index.row()]);
        return section < 0 ? QString() : displayText(document_->sections[section].name);
      }
      case kKernel: return displayText(step.kernel);
      case kBackend: return (step.fallbackReason.empty() ? "" : "↪ ") + displayText(step.backend);
      case kTime: return ms < 0 ? "idle" : timeText(ms);
      default: return ms <= 0 ? QString() : QString::number(100 * ms / times_->totalMs, 'f', 1) + '%';
    }
  }

  std::shared_ptr<const Document> document_;
  std::shared_ptr<const StepTimes> times_;
};

class ProfilePanel : public QTreeView {
 public:
  explicit ProfilePanel(Workspace& workspace)
      : workspace_(workspace), steps_(new ProfileModel(this)), sorted_(new QSortFilterProxyModel(this)) {
    setObjectName("profile");
    setAccessibleName("Profile");
    sorted_->setSourceModel(steps_);
    sorted_->setSortRole(kSortRole);
    setModel(sorted_);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setItemDelegateForColumn(kShare, new MeterDelegate(this, 56));
    setSortingEnabled(true);
    sortByColumn(kTime, Qt::DescendingOrder);
    for (int column = 0; const int width : {240, 86, 220, 132, 76}) setColumnWidth(column++, width);
    connect(&workspace, &Workspace::timesChanged, this, [this] {
      // Rows hold still under the pointer, so that they can be clicked.
      const bool sorts = !viewport()->underMouse();
      if (sorted_->dynamicSortFilter() != sorts) sorted_->setDynamicSortFilter(sorts);
      setColumnHidden(kStage, workspace_.showsFile());
      if (steps_->show(workspace_)) followSelection();
    });
    connect(&workspace, &Workspace::selectionChanged, this, &ProfilePanel::followSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
      if (isFollowing_ || rows.isEmpty() || !workspace_.times()) return;
      workspace_.select(workspace_.times()->leads[sorted_->mapToSource(rows.indexes().front()).row()]);
    });
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QTreeView::paintEvent(event);
    if (sorted_->rowCount() > 0) return;
    QPainter painter(viewport());
    drawLabel(painter, viewport()->rect(), "Steps are timed here when a pipeline or a model runs.", font(),
              theme().muted, Qt::AlignHCenter);
  }

 private:
  void followSelection() {
    const auto& times = workspace_.times();
    const NodeId node = workspace_.selection();
    const QModelIndexList rows = selectionModel()->selectedRows();
    if (times && !rows.isEmpty() && times->leads[sorted_->mapToSource(rows.front()).row()] == node) return;
    const int step = times && node != kNoNode ? times->nodes[node].step : -1;
    isFollowing_ = true;
    step < 0 ? clearSelection() : setCurrentIndex(sorted_->mapFromSource(steps_->index(step, 0)));
    isFollowing_ = false;
  }

  Workspace& workspace_;
  ProfileModel* steps_;
  QSortFilterProxyModel* sorted_;
  bool isFollowing_ = false;
};

}  // namespace

QWidget* makeProfilePanel(Workspace& workspace) { return new ProfilePanel(workspace); }

}  // namespace opscope
