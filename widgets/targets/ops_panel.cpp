#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTreeView>

#include "core/tensor/text.hpp"
#include "core/workbench/checking/kernel_matrix.hpp"
#include "widgets/panels/meter_delegate.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/op_table_model.hpp"
#include "widgets/targets/remedy_offers.hpp"
#include "widgets/targets/target_views.hpp"

namespace opscope {
namespace {

constexpr int kFirstRuntime = OpTableModel::kFirstRuntime;

/// Names the two groups of columns above their titles.
class GroupedHeader : public QHeaderView {
 public:
  explicit GroupedHeader(const OpTableModel& model) : QHeaderView(Qt::Horizontal), model_(model) {
    setDefaultAlignment(Qt::AlignLeft | Qt::AlignBottom);
  }

  QSize sizeHint() const override { return QHeaderView::sizeHint() + QSize(0, kBandHeight); }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QHeaderView::paintEvent(event);
    const auto& columns = model_.table().columns;
    const int firstOurs =
        kFirstRuntime + static_cast<int>(std::ranges::count(columns, false, &OpTable::Column::isOurs));
    QPainter painter(viewport());
    paintGroup(painter, kFirstRuntime, firstOurs, "Targets", theme().accent);
    paintGroup(painter, firstOurs, count(), "opscope's own backends", theme().muted);
  }

 private:
  static constexpr int kBandHeight = 22;

  void paintGroup(QPainter& painter, int first, int end, const QString& title, const QColor& color) const {
    if (first >= end) return;
    const int left = sectionViewportPosition(first) + 9;
    const QRectF band(left, 0, sectionViewportPosition(end - 1) + sectionSize(end - 1) - 6 - left, kBandHeight - 2);
    drawLabel(painter, band, title, paintFont(12, QFont::DemiBold), color);
    painter.fillRect(QRectF(band.bottomLeft(), QSizeF(band.width(), 1)), color);
  }

  const OpTableModel& model_;
};

class OpsPanel : public QWidget {
 public:
  explicit OpsPanel(const ShipParts& ship) : ship_(ship) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    setUpTable();
    refusals_->setObjectName("refusals");
    refusals_->setWordWrap(true);
    refusals_->setContentsMargins(12, 4, 12, 2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(makeControls());
    column->addWidget(refusals_);
    column->addWidget(view_, 2);
    column->addWidget(remedies_, 3);
    remedies_->hide();

    connect(&ship.workspace, &Workspace::documentChanged, this, &OpsPanel::followDocument);
    connect(&ship.workspace, &Workspace::timesChanged, this, &OpsPanel::followTimes);
    connect(&ship.targets, &TargetController::checksChanged, this, &OpsPanel::refill);
    connect(&ship.targets, &TargetController::kernelWanted, this, [this](const QString& kernel) {
      scope_->setCurrentIndex(kernel.isEmpty() ? kModel : kAllKernels);
      search_->setText(kernel);
    });
  }

 protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::PaletteChange && listsKernels()) isStale_ = true;
    // Behind another tab a panel still counts as visible, so being painted is the sign that it is on show.
    if (event->type() == QEvent::Paint && (isStale_ || hasStaleTimes_))
      QMetaObject::invokeMethod(
          this, [this] { isStale_ ? refill() : followTimes(); }, Qt::QueuedConnection);
    return QWidget::event(event);
  }

 private:
  enum Scope : uint8_t { kModel, kAllKernels };

  QLayout* makeControls() {
    scope_->setObjectName("opScope");
    scope_->setAccessibleName("What to list");
    scope_->addItems({"This model's ops", "All of a runtime's kernels"});
    search_->setObjectName("opSearch");
    search_->setAccessibleName("Filter by name");
    search_->setPlaceholderText("Filter by name");
    search_->setClearButtonEnabled(true);
    search_->setMaximumWidth(170);
    summary_->setObjectName("opSummary");
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(scope_, &QComboBox::currentIndexChanged, this, &OpsPanel::refill);
    connect(search_, &QLineEdit::textChanged, this, &OpsPanel::filter);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(10, 6, 10, 0);
    row->setSpacing(8);
    row->addWidget(scope_);
    row->addWidget(search_);
    row->addWidget(summary_, 1);
    return row;
  }

  void setUpTable() {
    view_->setObjectName("ops");
    view_->setAccessibleName("Ops by target and backend");
    view_->setHeader(new GroupedHeader(*model_));
    view_->setModel(model_);
    view_->setRootIsDecorated(false);
    view_->setUniformRowHeights(true);
    view_->setItemDelegateForColumn(OpTableModel::kCost, new MeterDelegate(view_, 72));
    connect(view_, &QTreeView::clicked, this, &OpsPanel::goTo);
  }

  bool listsKernels() const { return scope_->currentIndex() == kAllKernels; }
  bool isOnShow() const { return !visibleRegion().isEmpty(); }

  void followDocument() {
    if (listsKernels()) return;
    if (!hasSameNodes(tallied_.get(), ship_.workspace.document().get())) {
      tallied_.reset();
      model_->setTable({});
    }
    refill();
  }

  void refill() {
    tallying_.cancel();
    isStale_ = !isOnShow();
    if (isStale_) return;
    const auto document = ship_.workspace.document();
    if (listsKernels()) return take(listKernels(ship_.targets.checks()), nullptr);
    if (!document) return take({}, nullptr);
    tallying_.start(
        [this, document, subject = ship_.targets.subject(), columns = ship_.workspace.columns(),
         checks = ship_.targets.checks()](const std::stop_token&) {
          return
              [this, document, table = tallyOps(*document, subject.get(), columns, checks)] { take(table, document); };
        },
        [this](const QString& message) { summary_->setText(message); });
  }

  void take(const OpTable& table, const std::shared_ptr<const Document>& document) {
    tallied_ = document;
    model_->setTable(table);
    model_->setTimes(document ? ship_.workspace.times().get() : nullptr);
    refusals_->setText(table.refusals.join('\n'));
    refusals_->setHidden(table.refusals.isEmpty());
    filter();
  }

  void followTimes() {
    hasStaleTimes_ = !isOnShow();
    if (hasStaleTimes_ || !hasSameNodes(tallied_.get(), ship_.workspace.document().get())) return;
    const bool hadTimes = model_->hasTimes();
    model_->setTimes(ship_.workspace.times().get());
    // The rows take their order from the first times, and then hold still.
    hadTimes == model_->hasTimes() ? summarize() : filter();
  }

  void filter() {
    model_->setFilter(search_->text());
    fitColumns();
    summarize();
    remedies_->hide();
    if (listsKernels() && model_->rowCount() == 1) goTo(model_->index(0, 0));
  }

  void fitColumns() {
    QHeaderView& header = *view_->header();
    header.setStretchLastSection(false);
    header.setMinimumSectionSize(48);
    for (int column = OpTableModel::kCount; column < header.count(); ++column) {
      const int titleWidth =
          fontMetrics().horizontalAdvance(model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) + 22;
      header.resizeSection(
          column, column == OpTableModel::kCost
                      ? 120
                      : std::max(titleWidth, static_cast<QAbstractItemView*>(view_)->sizeHintForColumn(column)));
      header.setSectionHidden(column, column < kFirstRuntime && listsKernels());
    }
    // With many targets the table scrolls, rather than squeeze the names away.
    constexpr int kLeastForNames = 150;
    const bool hasRoom = header.length() - header.sectionSize(0) + kLeastForNames <= view_->viewport()->width();
    header.setSectionResizeMode(0, hasRoom ? QHeaderView::Stretch : QHeaderView::Interactive);
    if (!hasRoom) header.resizeSection(0, kLeastForNames);
  }

  void summarize() {
    const auto& rows = model_->table().rows;
    if (rows.empty()) return summary_->setText(ship_.workspace.document() ? QString() : "Open a model to see its ops.");
    if (model_->rowCount() == 0) {
      std::vector<std::string> names(rows.size());
      std::ranges::transform(rows, names.begin(), [](const OpTable::Row& row) { return row.op.toStdString(); });
      return summary_->setText("None matches. The nearest: " +
                               displayText(joined(nearestNames(search_->text().toStdString(), names))));
    }
    if (listsKernels())
      return summary_->setText(displayText(kernelMatrixFor(ship_.targets.checks()).product()) +
                               ", with the release that each arrived in");
    const auto& times = ship_.workspace.times();
    summary_->setText(QString("%L1 %2").arg(rows.size()).arg(rows.size() == 1 ? "op" : "ops") +
                      (times && !times->statistic.isEmpty() ? " · times: " + times->statistic : QString()));
  }

  void goTo(const QModelIndex& index) {
    const OpTable::Row& row = model_->rowAt(index);
    const int column = index.column() - kFirstRuntime;
    if (listsKernels()) return offerRemedies(row, column);
    selectNext(ship_.workspace, column < 0 ? row.nodes : row.cells[column].nodes);
  }

  /// For the column that was clicked where it lacks the kernel, or else for a chosen target that does.
  void offerRemedies(const OpTable::Row& row, int clicked) {
    const auto& columns = model_->table().columns;
    const auto rank = [&](const OpTable::Column& column) {
      const ptrdiff_t place = &column - columns.data();
      const auto isIt = [&](const TargetController::Check& check) {
        return check.target.name == column.target.value().name;
      };
      return std::tuple(row.cells[place].state == Badge::State::No, place == clicked,
                        std::ranges::any_of(ship_.targets.checks(), isIt));
    };
    const NamedTarget& target = std::ranges::max_element(columns, {}, rank)->target.value();
    if (kernelMatrixOf(*target.family) != &kernelMatrix()) return remedies_->hide();  // no library calls these
    const std::vector<Finding> findings = checkAgainst({.calls = {{row.op.toStdString()}}}, target).findings;
    remedies_->clear();
    for (Finding finding : findings) {
      finding.when.clear();
      addFindingCard(*remedies_, ship_, finding, target.name);
    }
    remedies_->setHidden(findings.empty());
  }

  ShipParts ship_;
  OpTableModel* model_ = new OpTableModel(this);
  QComboBox* scope_ = new QComboBox;
  QLineEdit* search_ = new QLineEdit;
  QLabel* summary_ = plainLabel({}, "muted");
  QLabel* refusals_ = plainLabel({}, "muted");
  QTreeView* view_ = new QTreeView;
  CardList* remedies_ = new CardList("kernelRemedies", "Remedies for the missing kernel");
  std::shared_ptr<const Document> tallied_;  // null where the table is not of a document
  bool isStale_ = true;
  bool hasStaleTimes_ = false;
  BackgroundJob tallying_;
};

}  // namespace

QWidget* makeOpsPanel(const ShipParts& ship) { return new OpsPanel(ship); }

}  // namespace opscope
