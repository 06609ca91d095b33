#include "widgets/shipping/ship_table.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QTreeWidget>

#include "core/tensor/text.hpp"
#include "core/workbench/shipping/ship_text.hpp"
#include "core/workbench/trying/real_runtime.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/shipping/ship_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/advice_cards.hpp"
#include "widgets/targets/target_badges.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr int kButtonsColumn = kShipHeadings.size();
constexpr int kRowHeight = 24;
constexpr int kHeightForTheRest = 440;  // the table takes half of what is beyond this

constexpr int columnOf(ShipColumn column) { return static_cast<int>(column); }

class ShipTable : public QWidget {
 public:
  explicit ShipTable(const ShipParts& ship) : ship_(ship), shipping_(*new ShipController(ship, this)) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    sentence_->setObjectName("recommendation");
    sentence_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    sentence_->setContentsMargins(14, 6, 10, 2);
    setUpTree();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 1);
    column->setSpacing(0);
    column->addWidget(sentence_);
    column->addWidget(tree_);
    ship.window.installEventFilter(this);
    // Queued, since a row's own button may be the cause.
    connect(&shipping_, &ShipController::changed, this, &ShipTable::refill, Qt::QueuedConnection);
    connect(tree_, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem* item) {
      ship_.targets.use(item->text(columnOf(ShipColumn::Runtime)).toStdString());
      emit ship_.targets.findingsWanted();
    });
  }

 protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide) shipping_.setWatched(isVisible());
    if (event->type() == QEvent::PaletteChange && layout()) refill();
    return QWidget::event(event);
  }

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Resize) fitHeight();
    return false;
  }

 private:
  void setUpTree() {
    tree_->setObjectName("runtimes");
    tree_->setAccessibleName("Runtimes");
    tree_->setRootIsDecorated(false);
    tree_->setSelectionMode(QAbstractItemView::NoSelection);
    tree_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QStringList headings;
    for (const std::string_view heading : kShipHeadings) headings << displayText(heading);
    tree_->setHeaderLabels(headings << QString());
    QHeaderView& header = *tree_->header();
    header.setStretchLastSection(false);
    header.setSectionResizeMode(QHeaderView::ResizeToContents);
    header.setSectionResizeMode(columnOf(ShipColumn::InTheWay), QHeaderView::Stretch);
  }

  /// It does not grow as the rows come, so nothing below it moves under the pointer.
  void fitHeight() {
    const int rows = (ship_.window.height() - kHeightForTheRest) / kRowHeight / 2;
    tree_->setFixedHeight(tree_->header()->sizeHint().height() + std::clamp(rows, 3, 13) * kRowHeight);
  }

  void refill() {
    const QString& status = shipping_.status();
    sentence_->setText(status.isEmpty() ? displayText(recommendation(shipping_.rows())) : status);
    const int scrolled = tree_->verticalScrollBar()->value();
    tree_->clear();
    for (const ShipRow& row : shipping_.rows()) addRow(row);
    tree_->verticalScrollBar()->setValue(scrolled);
    tree_->setVisible(ship_.workspace.document() != nullptr);
    fitHeight();
  }

  void addRow(const ShipRow& row) {
    QStringList cells;
    for (const std::string& cell : cellsOf(row)) cells << displayText(cell);
    const Badge badge = badgeOf(row.verdict);
    cells[columnOf(ShipColumn::Verdict)].prepend(badge.glyph() + ' ');
    auto* item = new QTreeWidgetItem(tree_, cells);
    item->setForeground(columnOf(ShipColumn::Verdict), badge.color(theme()));
    for (const ShipColumn figure : {ShipColumn::Size, ShipColumn::Time, ShipColumn::Error})
      item->setData(columnOf(figure), Qt::TextAlignmentRole, QVariant(Qt::AlignRight | Qt::AlignVCenter));
    const QString details = QString::fromStdString(joined(detailsOf(row), "\n"));
    for (int column = 0; column < kButtonsColumn && !details.isEmpty(); ++column)
      item->setToolTip(column, plainTooltip(details));
    QWidget* buttons = makeButtons(row);
    item->setSizeHint(kButtonsColumn, {buttons->sizeHint().width() + 16, kRowHeight});
    tree_->setItemWidget(item, kButtonsColumn, buttons);
  }

  QWidget* makeButtons(const ShipRow& row) {
    auto* box = new QWidget;
    auto* line = new QHBoxLayout(box);
    line->setContentsMargins({});
    line->setSpacing(4);
    for (const auto& [name, plan] :
         {std::pair("measureRow", measureOffer(row)), std::pair("exportRow", exportOffer(row))}) {
      QPushButton* button = makeButton(plan);
      button->setObjectName(name);
      button->setAccessibleName(plan.label + ' ' + displayText(row.outlet.target.name));
      button->setStyleSheet("padding: 0 8px; min-height: 0; min-width: 56px");
      line->addWidget(button);
    }
    return box;
  }

  ButtonPlan measureOffer(const ShipRow& row) {
    const std::string& name = row.outlet.target.name;
    if (shipping_.measuring() == name) return {"Cancel", "Stop measuring", [this] { shipping_.cancelMeasuring(); }};
    const std::optional<Obstacle> obstacle = whyNotTried(name);
    if (obstacle && !needsInstall(obstacle)) return {"Measure", QString::fromStdString(obstacle->reason)};
    if (row.bytes == 0) return {"Measure", "The model cannot be made for this runtime."};
    return {"Measure", obstacle ? "Install the real runtime, and time the model there" : "Time it on the real runtime",
            [this, outlet = row.outlet] { shipping_.measure(outlet); }};
  }

  ButtonPlan exportOffer(const ShipRow& row) {
    if (row.bytes == 0) return {"Export…", "The model cannot be made for this runtime."};
    return {
        "Export…", "Save the model for this runtime, with the lines that load and run it", [this, outlet = row.outlet] {
          askWhereToExport(ship_.window, [this, outlet](const QString& folder) { shipping_.exportTo(outlet, folder); });
        }};
  }

  ShipParts ship_;
  ShipController& shipping_;
  QLabel* sentence_ = plainLabel({}, "heading");
  QTreeWidget* tree_ = new QTreeWidget;
};

}  // namespace

QWidget* makeShipTable(const ShipParts& ship) { return new ShipTable(ship); }

}  // namespace opscope
