#include "widgets/explore/diff_panel.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

#include "core/graph/reach.hpp"
#include "widgets/explore/diff_rows.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

/// The nearest node that both models have, as the other model numbers it.
NodeId nearestPartner(const Graph& graph, const std::vector<NodeId>& partners, NodeId start) {
  const auto readers = readersOf(graph);
  std::vector<bool> isSeen(graph.nodes.size());
  std::vector<NodeId> queue{start};
  for (size_t next = 0; next < queue.size(); ++next) {
    const NodeId id = queue[next];
    if (id == kNoNode || isSeen[id]) continue;
    if (partners[id] != kNoNode) return partners[id];
    isSeen[id] = true;
    for (const TensorRef input : graph.node(id).inputs) queue.push_back(input.node);
    queue.insert(queue.end(), readers[id].begin(), readers[id].end());
  }
  return kNoNode;
}

/// Long names differ at their ends.
class NameDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->textElideMode = Qt::ElideLeft;
  }
};

class DiffPanel : public QWidget {
 public:
  DiffPanel(Workspace& workspace, DiffController& diffs) : workspace_(workspace), diffs_(diffs) {
    empty_->setObjectName("diffEmpty");
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setWordWrap(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(makeControls());
    column->addWidget(makeList(), 1);
    column->addWidget(empty_, 1);
    connect(&diffs, &DiffController::changed, this, &DiffPanel::refresh);
    connect(&workspace, &Workspace::selectionChanged, this, &DiffPanel::followSelection);
    refresh();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { followSelection(); }

 private:
  QPushButton* addButton(QBoxLayout& row, const char* name, const QString& text, const std::function<void()>& act) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    connect(button, &QPushButton::clicked, this, [this, act] {
      act();
      refresh();
    });
    row.addWidget(button);
    return button;
  }

  QBoxLayout* makeControls() {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(12, 0, 12, 4);
    row->setSpacing(6);
    sides_ = {addButton(*row, "diffBefore", "Before", [this] { showSide(false); }),
              addButton(*row, "diffAfter", "After", [this] { showSide(true); })};
    for (QPushButton* side : sides_) side->setCheckable(true);
    filter_->setObjectName("diffFilter");
    filter_->setAccessibleName("Kind of change");
    filter_->addItems({"All", "Added", "Removed", "Changed", "Weights", "Renamed"});  // then as NodeDiff::Kind
    connect(filter_, &QComboBox::currentIndexChanged, this, [this] {
      listed_.reset();
      refresh();
    });
    row->addWidget(filter_);
    summary_->setObjectName("diffSummary");
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(summary_, 1);
    close_ = addButton(*row, "diffClose", "Close", [this] { diffs_.close(); });
    return row;
  }

  QWidget* makeList() {
    list_->setObjectName("diff");
    list_->setAccessibleName("Differences");
    list_->setModel(rows_);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setItemDelegateForColumn(DiffRows::kName, new NameDelegate(list_));
    for (int column = 0; const int width : {104, 170, 370}) list_->setColumnWidth(column++, width);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &DiffPanel::selectRowsNode);
    connect(list_, &QTreeView::activated, this, [this](const QModelIndex& index) {
      const NodeDiff& node = rows_->at(index.row());
      showSide(node.first == kNoNode || (node.second != kNoNode && !diffs_.showsSecond()));
    });
    return list_;
  }

  void refresh() {
    const DiffController::Result& result = diffs_.result();
    const bool hasDiff = result.diff != nullptr;
    if (std::exchange(listed_, result.diff) != result.diff) {
      const int kind = filter_->currentIndex() - 1;
      rows_->show(result, kind < 0 ? std::nullopt : std::optional(static_cast<NodeDiff::Kind>(kind)));
      followSelection();
    }
    for (const bool second : {false, true}) {
      QPushButton* side = sides_[second ? 1 : 0];
      side->setVisible(hasDiff);
      side->setChecked(diffs_.showsSecond() == second);
      if (hasDiff) side->setToolTip(plainTooltip(displayText((second ? result.second : result.first)->path)));
    }
    filter_->setVisible(hasDiff);
    summary_->setText(hasDiff ? displayText(result.second->title + ": " + describeDiff(*result.diff)) : QString());
    summary_->setToolTip(plainTooltip(summary_->text()));
    close_->setVisible(hasDiff && !diffs_.isBusy());
    list_->setVisible(rows_->rowCount({}) > 0);
    empty_->setVisible(rows_->rowCount({}) == 0);
    empty_->setText(emptyText());
  }

  QString emptyText() const {
    if (diffs_.isBusy()) return "Comparing the models…";
    if (!workspace_.showsFile()) return "Open a model, and then choose a second one to compare it with.";
    if (!listed_) return "Choose a second model to see which nodes and weights differ.";
    return listed_->nodes.empty() ? "The models have the same nodes and weights." : "No change is of this kind.";
  }

  void showSide(bool second) {
    {
      const QScopedValueRollback leading(isSyncing_, true);
      diffs_.showSide(second);
    }
    list_->selectionModel()->hasSelection() ? selectRowsNode() : followSelection();
  }

  /// A node that the model on show lacks is stood for by its nearest neighbour.
  void selectRowsNode() {
    const QModelIndexList selected = list_->selectionModel()->selectedRows();
    if (isSyncing_ || selected.isEmpty() || !listed_) return;
    const QScopedValueRollback leading(isSyncing_, true);
    const NodeDiff& node = rows_->at(selected.front().row());
    const bool second = diffs_.showsSecond();
    if (const NodeId id = second ? node.second : node.first; id != kNoNode) return workspace_.select(id);
    const Graph& other = *(second ? diffs_.result().first : diffs_.result().second)->graph;
    workspace_.select(nearestPartner(other, second ? listed_->pairing.inSecond : listed_->pairing.inFirst,
                                     second ? node.first : node.second));
  }

  void followSelection() {
    if (isSyncing_ || !isVisible()) return;
    const QScopedValueRollback following(isSyncing_, true);
    const int row = rows_->rowOf(workspace_.selection(), diffs_.showsSecond());
    row < 0 ? list_->clearSelection() : list_->setCurrentIndex(rows_->index(row, 0));
  }

  Workspace& workspace_;
  DiffController& diffs_;
  DiffRows* rows_ = new DiffRows(this);
  std::array<QPushButton*, 2> sides_{};
  QComboBox* filter_ = new QComboBox;
  QLabel* summary_ = plainLabel({}, "muted");
  QPushButton* close_ = nullptr;
  QTreeView* list_ = new QTreeView;
  QLabel* empty_ = plainLabel({}, "muted");
  std::shared_ptr<const ModelDiff> listed_;
  bool isSyncing_ = false;
};

}  // namespace

QWidget* makeDiffPanel(Workspace& workspace, DiffController& diffs) { return new DiffPanel(workspace, diffs); }

}  // namespace opscope
