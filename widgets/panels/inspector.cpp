#include "widgets/panels/inspector.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QTreeWidget>

#include <QHeaderView>
#include <QStyledItemDelegate>
#include <map>
#include "core/graph/fed_constant.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/state/text.hpp"
#include "widgets/state/workspace.hpp"
#include "widgets/tensors/figures_view.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr int kTensorRole = Qt::UserRole + 1;
constexpr int kWrapsRole = Qt::UserRole + 2;

/// Gives a reason as many lines as it needs. Any other value is cut short.
class ReasonDelegate : public QStyledItemDelegate {
 public:
  explicit ReasonDelegate(QTreeWidget& tree) : QStyledItemDelegate(&tree), tree_(tree) {
    connect(tree.header(), &QHeaderView::sectionResized, &tree, &QTreeView::doItemsLayout);
  }

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    constexpr int kPadding = 20;
    const QRect room(0, 0, tree_.columnWidth(index.column()) - kPadding, 0);
    if (!index.data(kWrapsRole).toBool()) return QStyledItemDelegate::sizeHint(option, index);
    return option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString()).size() + QSize(kPadding, 5);
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->features.setFlag(QStyleOptionViewItem::WrapText, index.data(kWrapsRole).toBool());
  }

 private:
  const QTreeWidget& tree_;
};

class Inspector : public QTreeWidget {
 public:
  Inspector(Workspace& workspace, QLabel* heading) : workspace_(workspace), heading_(heading) {
    setObjectName("inspector");
    setAccessibleName("Inspector");
    setColumnCount(2);
    setHeaderHidden(true);
    setIndentation(0);
    setColumnWidth(0, 150);
    setItemDelegate(new ReasonDelegate(*this));
    connect(&workspace, &Workspace::documentChanged, this, &Inspector::refill);
    connect(&workspace, &Workspace::selectionChanged, this, &Inspector::refill);
    connect(&workspace, &Workspace::columnsChanged, this, &Inspector::refill);
    connect(&workspace, &Workspace::timesChanged, this, &Inspector::showTime);
    connect(this, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* item) {
      const QVariant node = item->data(0, Qt::UserRole);
      // Later, since selecting deletes the item.
      if (node.isValid())
        QMetaObject::invokeMethod(
            this, [this, node] { workspace_.select(node.toInt()); }, Qt::QueuedConnection);
    });
  }

 protected:
  void changeEvent(QEvent* event) override {
    QTreeWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) refill();
  }

 private:
  static void setValue(QTreeWidgetItem* item, const QString& value) {
    item->setText(1, value);
    item->setToolTip(1, plainTooltip(value));
    item->setHidden(value.isEmpty());
  }

  /// The group's title appears with its first row.
  void group(const QString& title) { pendingTitle_ = title; }

  QTreeWidgetItem* row(const QString& key, const QString& value) {
    if (!pendingTitle_.isEmpty()) {
      auto* title = new QTreeWidgetItem(this, {std::exchange(pendingTitle_, {}).toUpper()});
      title->setFont(0, paintFont(10, QFont::DemiBold));
      title->setForeground(0, theme().accent);
      title->setTextAlignment(0, Qt::AlignBottom);
      title->setSizeHint(0, {0, 26});
      title->setFlags(Qt::ItemIsEnabled);
    }
    auto* item = new QTreeWidgetItem(this, {key});
    item->setForeground(0, theme().muted);
    item->setToolTip(0, plainTooltip(key));
    setValue(item, value);
    return item;
  }

  template <typename Items, typename Add>
  void rows(const QString& title, const Items& items, Add add) {
    constexpr size_t kMostRows = 200;
    group(title);
    for (size_t i = 0; i < std::min(items.size(), kMostRows); ++i) add(items[i]);
    if (items.size() > kMostRows) row("…", QString("and %L1 more").arg(items.size() - kMostRows));
  }

  void tensorRow(const Document& document, TensorRef tensor) {
    if (!tensor) return (void)row("–", "omitted");
    const QString label = tensorLabel(document, tensor) + "   " + displayText(tensorName(*document.graph, tensor));
    const Node& source = document.graph->node(tensor.node);
    if (isKnownAtLoad(document, tensor.node)) return viewableRow("constant", label, tensor);
    row(displayText(source.op), label)->setData(0, Qt::UserRole, tensor.node);
  }

  /// A row that opens its tensor, and one for the tensor's quantisation.
  void viewableRow(const QString& key, const QString& label, TensorRef tensor) {
    QTreeWidgetItem* item = row(key, label);
    item->setData(0, kTensorRole, QPoint(tensor.node, tensor.port));
    item->setToolTip(1, plainTooltip(label + "\nDouble-click for its values."));
    item->setForeground(1, theme().accent);
    const std::vector<DeclaredTensor>& declared = workspace_.document()->graph->node(tensor.node).outputs;
    if (tensor.port < std::ssize(declared) && declared[tensor.port].quantization)
      row({}, quantizationText(declared[tensor.port].quantization));
  }

  QTreeWidgetItem* reasonRow(const QString& key, const QString& reason, const QColor& color) {
    QTreeWidgetItem* item = row(key, reason);
    item->setForeground(0, color);
    item->setTextAlignment(0, Qt::AlignTop);
    item->setTextAlignment(1, Qt::AlignTop);
    item->setData(1, kWrapsRole, true);
    return item;
  }

  void targetRows(const Document& document, NodeId id) {
    group("Ship to");
    std::map<QString, QStringList> targetsByEvidence;
    for (const BadgeColumn& column : workspace_.columns()) {
      if (!column.isTarget() || !column.cannotLoad.isEmpty()) continue;
      const Badge badge = column.badge(document, id);
      QString key = badge.glyph() + ' ' + column.label;
      for (const QString& line : badge.reason.split('\n'))
        reasonRow(std::exchange(key, {}), line, badge.color(theme()));
      if (!badge.evidence.isEmpty()) targetsByEvidence[badge.evidence] << column.label;
    }
    for (const auto& [evidence, targets] : targetsByEvidence)
      reasonRow("Evidence", targetsByEvidence.size() == 1 ? evidence : targets.join(", ") + ": " + evidence,
                theme().muted);
  }

  void backendRows(const Document& document, NodeId id) {
    group("Run here");
    if (const std::string& problem = document.nodes[id].problem; !problem.empty()) {
      reasonRow("✗ Cannot run", displayText(problem), theme().bad);
      return;
    }
    for (const BadgeColumn& column : workspace_.columns()) {
      if (column.isTarget()) continue;
      const Badge badge = column.liveBadge(document, id, workspace_.times().get());
      const bool isGap = badge.state == Badge::State::No;
      reasonRow((isGap ? "no " : "") + displayText(column.name), badge.reason,
                isGap             ? theme().warning
                : badge.isRunning ? theme().accent
                                  : theme().muted);
    }
  }

  StepTimes::Steps stepsNow() const { return workspace_.times() ? workspace_.times()->steps : nullptr; }

  void refill() {
    clear();
    steps_ = stepsNow();
    pendingTitle_.clear();
    time_ = step_ = fallback_ = nullptr;
    const auto& document = workspace_.document();
    if (!document) return heading_->clear();
    workspace_.selection() == kNoNode ? describe(*document) : describe(*document, workspace_.selection());
  }

  void describe(const Document& document) {
    const Graph& graph = *document.graph;
    heading_->setText(displayText(document.title));
    int64_t multiplyAdds = 0;
    int64_t parameters = 0;
    std::vector<NodeId> problems;
    for (NodeId id = 0; id < std::ssize(document.nodes); ++id) {
      multiplyAdds += document.nodes[id].multiplyAdds;
      parameters += graph.node(id).value.size();
      if (!document.nodes[id].problem.empty()) problems.push_back(id);
    }
    row("Format", displayText(graph.formatName()));
    if (document.fileBytes > 0)
      row("File size", QLocale::c().formattedDataSize(document.fileBytes, 1, QLocale::DataSizeSIFormat));
    row("Nodes", QString("%L1").arg(document.nodes.size()));
    row("Parameters", countText(parameters));
    const bool isPartial = std::ranges::any_of(document.nodes, &NodeReport::isDeferred);
    row("Multiply-adds", countText(multiplyAdds) + (isPartial ? " where shapes are known" : ""));
    rows(QString("Cannot run (%L1)").arg(problems.size()), problems, [&](NodeId id) {
      reasonRow("✗ " + displayText(graph.node(id).op), displayText(document.nodes[id].problem), theme().bad)
          ->setData(0, Qt::UserRole, id);
    });
    const auto endpoint = [&](const Endpoint& end) { tensorRow(document, end.tensor); };
    const bool isGuessed = !graph.inputs.empty() && isFedConstant(graph, graph.inputs.front().tensor.node);
    rows(isGuessed ? "Inputs (guessed)" : "Inputs", graph.inputs, endpoint);
    if (isGuessed) row("Default", "the file's value");
    rows(graph.outputsAreGuessed ? "Outputs (guessed)" : "Outputs", graph.outputs, endpoint);
    rows("Metadata", graph.metadata,
         [&](const auto& entry) { row(displayText(entry.first), displayText(entry.second)); });
    rows("Notes", graph.notes, [&](const std::string& note) { reasonRow("!", displayText(note), theme().warning); });
  }

  void describe(const Document& document, NodeId id) {
    const Node& node = document.graph->node(id);
    const NodeReport& report = document.nodes[id];
    heading_->setText(displayText(node.op));
    row("Name", displayText(node.name));
    time_ = row("Time", {});
    if (node.value) row("Values", firstValues(node.value));
    rows("Inputs", node.inputs, [&](TensorRef input) { tensorRow(document, input); });
    group("Outputs");
    for (int port = 0; port < std::min<int64_t>(std::max(std::ssize(node.outputs), std::ssize(report.outputs)), 200);
         ++port) {
      viewableRow(QString::number(port), tensorLabel(document, {id, port}), {id, port});
    }
    rows("Attributes", node.attributes,
         [&](const Attribute& attribute) { row(displayText(attribute.name), displayText(attributeText(attribute))); });
    targetRows(document, id);
    backendRows(document, id);
    step_ = reasonRow("Step", {}, theme().muted);
    fallback_ = reasonRow("↪ Fell back", {}, theme().warning);
    showTime();
    if (report.folded) row("Folded", "computed once, at load");
    if (report.multiplyAdds > 0) row("Multiply-adds", countText(report.multiplyAdds));
  }

  static QString firstValues(const Tensor& tensor) {
    constexpr int64_t kShown = 16;
    if (!isFloating(tensor.dtype()) && !isInteger(tensor.dtype())) return {};
    QStringList values;
    for (int64_t i = 0; i < std::min(tensor.size(), kShown); ++i) values << QString::number(tensor.numberAt(i));
    return values.join(", ") + (tensor.size() > kShown ? ", …" : "");
  }

  void showTime() {
    if (!time_) return;
    const auto& times = workspace_.times();
    if (stepsNow() != steps_) return refill();  // the badges depend on the plan
    const NodeTime time = times ? times->nodes[workspace_.selection()] : NodeTime{};
    const StepInfo* step = time.step >= 0 ? &(*times->steps)[time.step] : nullptr;
    QString text;
    if (step) {
      const NodeTime& lead = times->nodes[time.lead];
      text = lead.ms < 0 ? "idle" : timeText(lead.ms);
      text += "  " + times->nameOf(time.step);
    }
    setValue(time_, text);
    setValue(step_, step ? stepLabel(*workspace_.document(), *step) +
                               displayText(", as " + step->kernel + " on " + step->backend)
                         : QString());
    setValue(fallback_, step ? displayText(step->fallbackReason) : QString());
  }

  Workspace& workspace_;
  QLabel* heading_;
  QString pendingTitle_;
  StepTimes::Steps steps_;
  QTreeWidgetItem* time_ = nullptr;
  QTreeWidgetItem* step_ = nullptr;
  QTreeWidgetItem* fallback_ = nullptr;
};

}  // namespace

void whenTensorIsChosen(QWidget& window, const std::function<void(TensorRef)>& chosen) {
  auto* inspector = window.findChild<QTreeWidget*>("inspector");
  QObject::connect(inspector, &QTreeWidget::itemActivated, inspector, [inspector, chosen](const QTreeWidgetItem* item) {
    const QVariant tensor = item->data(0, kTensorRole);
    // Later, since choosing may select another node, which deletes the item.
    if (tensor.isValid())
      QMetaObject::invokeMethod(
          inspector,
          [chosen, at = tensor.toPoint()] {
            chosen({at.x(), at.y()});
          },
          Qt::QueuedConnection);
  });
}

QWidget* makeInspector(Workspace& workspace) {
  QWidget* page = styledBox("page");
  QLabel* heading = plainLabel({}, "heading");
  heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  heading->setIndent(9);
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(3, 0, 0, 0);
  column->setSpacing(4);
  column->addWidget(heading);
  column->addWidget(new Inspector(workspace, heading));
  return page;
}

}  // namespace opscope
