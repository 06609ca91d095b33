#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>

#include "core/runtime/timing_note.hpp"
#include "core/workbench/profiling/step_names.hpp"
#include "widgets/compare/compare_controller.hpp"
#include "widgets/compare/node_rows.hpp"
#include "widgets/compare/result_pages.hpp"
#include "widgets/panels/meter_delegate.hpp"
#include "widgets/runtimes/backend_box.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

class TimesPage : public QWidget {
 public:
  TimesPage(Workspace& workspace, CompareController& controller)
      : workspace_(workspace), controller_(controller), rows_(new NodeRows(workspace, "sideBySide")) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(summary_);
    column->addWidget(rows_, 1);
    rows_->setItemDelegate(new MeterDelegate(rows_, 90));
    connect(&controller, &CompareController::profilesChanged, this, &TimesPage::showResult);
    showResult();
  }

 private:
  static constexpr int kFirstBackend = 2;

  void showResult() {
    rows_->clear();
    const std::vector<BackendProfile>& columns = controller_.profiles();
    rows_->setVisible(!columns.empty());
    summary_->setAlignment(columns.empty() ? Qt::AlignCenter : Qt::AlignLeft);
    if (columns.empty()) return summary_->setText("Compare times each node on each backend, on one input.");
    QStringList titles{"Step", "Node"};
    QStringList lines{QString("Medians of %1 runs, with fusion off. ↪ marks a node that fell back.")
                          .arg(CompareController::kTimedRuns)};
    for (const BackendProfile& column : columns) {
      titles << backendLabel(QString::fromStdString(column.backend));
      if (!column.error.empty()) lines << QString("✗ %1: %2").arg(titles.back(), displayText(column.error));
      const std::string note = timingNote(timingOfInfos(column.profile.steps));
      if (!note.empty()) lines << titles.back() + ": " + QString::fromStdString(note);
    }
    summary_->setText(lines.join('\n'));
    rows_->setColumnCount(static_cast<int>(titles.size()));
    rows_->setHeaderLabels(titles);
    rows_->header()->setSectionResizeMode(QHeaderView::Stretch);
    rows_->header()->setSectionResizeMode(0, QHeaderView::Interactive);
    rows_->setColumnWidth(0, 370);
    addTotals(columns);
    addNodes(columns);
  }

  static void setTime(QTreeWidgetItem& row, int column, double ms, double slowest) {
    row.setText(column, timeText(ms));
    row.setData(column, MeterDelegate::kFractionRole, ms / slowest);
  }

  void addTotals(const std::vector<BackendProfile>& columns) {
    auto* row = new QTreeWidgetItem(rows_, {"Total"});
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    for (int i = 0; i < rows_->columnCount(); ++i) row->setFont(i, bold);
    double slowest = 0;
    for (const BackendProfile& column : columns) slowest = std::max(slowest, column.profile.medianMs);
    for (int i = kFirstBackend; const BackendProfile& column : columns) {
      column.error.empty() ? setTime(*row, i, column.profile.medianMs, slowest) : row->setText(i, "✗ failed");
      ++i;
    }
  }

  /// Slowest first, with all bars on one scale.
  void addNodes(const std::vector<BackendProfile>& columns) {
    std::vector<std::pair<double, NodeId>> order;
    for (NodeId node = 0; node < std::ssize(columns.front().nodeMs); ++node) {
      double ms = 0;
      for (const BackendProfile& column : columns) ms = std::max(ms, column.nodeMs[node]);
      if (ms > 0) order.emplace_back(ms, node);
    }
    const std::vector<std::string> names = namesByNode(order);
    std::ranges::sort(order, std::greater());
    std::vector<QTreeWidgetItem*> rows(columns.front().nodeMs.size());
    for (const auto& [ms, node] : order)
      rows[node] = rows_->addRow(node, names[node], workspace_.document()->graph->node(node).name);
    for (int i = kFirstBackend; const BackendProfile& column : columns) {
      for (const StepProfile& step : column.profile.steps) {
        QTreeWidgetItem* row = step.info.nodes.empty() ? nullptr : rows[step.info.nodes.front()];
        if (!row) continue;
        setTime(*row, i, column.nodeMs[step.info.nodes.front()], order.front().first);
        row->setToolTip(
            i, plainTooltip(QString("%1 on %2").arg(displayText(step.info.kernel), displayText(step.info.backend))));
        if (!step.info.fallbackReason.empty()) row->setText(i, "↪ " + row->text(i));
      }
      ++i;
    }
  }

  /// Each of these nodes is named as the step that it is without fusion.
  std::vector<std::string> namesByNode(const std::vector<std::pair<double, NodeId>>& timed) const {
    const Document& document = *workspace_.document();
    std::vector<StepInfo> steps;
    steps.reserve(timed.size());
    for (const auto& [ms, node] : timed) steps.push_back({.kernel = document.graph->node(node).op, .nodes = {node}});
    std::vector<std::string> names(document.nodes.size());
    for (size_t step = 0; std::string & name : nameSteps(document, steps))
      names[timed[step++].second] = std::move(name);
    return names;
  }

  Workspace& workspace_;
  CompareController& controller_;
  NodeRows* rows_;
  QLabel* summary_ = makeSummary("sideBySide");
};

}  // namespace

QWidget* makeTimesPage(Workspace& workspace, CompareController& controller) {
  return new TimesPage(workspace, controller);
}

}  // namespace opscope
