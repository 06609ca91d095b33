#include "widgets/compare/node_rows.hpp"

#include <QHeaderView>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr int kNodeRole = Qt::UserRole;

}  // namespace

QLabel* makeSummary(const char* name) {
  QLabel* summary = plainLabel();
  summary->setObjectName(name);
  summary->setWordWrap(true);
  summary->setTextInteractionFlags(Qt::TextSelectableByMouse);
  summary->setContentsMargins(12, 0, 12, 0);
  return summary;
}

NodeRows::NodeRows(Workspace& workspace, const char* name) {
  setObjectName(name);
  setAccessibleName("Nodes");
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  header()->setStretchLastSection(false);
  setTextElideMode(Qt::ElideMiddle);
  connect(this, &QTreeWidget::currentItemChanged, &workspace, [&workspace](const QTreeWidgetItem* row) {
    if (row && row->data(0, kNodeRole).isValid()) workspace.select(row->data(0, kNodeRole).toInt());
  });
  connect(&workspace, &Workspace::selectionChanged, this, [this, &workspace] { select(workspace.selection()); });
}

QTreeWidgetItem* NodeRows::addRow(NodeId node, const std::string& title, const std::string& detail) {
  auto* row = new QTreeWidgetItem(this, {displayText(title), displayText(detail)});
  row->setToolTip(0, plainTooltip(row->text(0)));
  row->setForeground(1, theme().muted);
  row->setData(0, kNodeRole, node);
  return row;
}

void NodeRows::select(NodeId node) {
  const auto isOfNode = [node](const QTreeWidgetItem* row) { return row && row->data(0, kNodeRole) == QVariant(node); };
  for (int i = 0; i < topLevelItemCount() && !isOfNode(currentItem()); ++i) {
    if (isOfNode(topLevelItem(i))) setCurrentItem(topLevelItem(i));
  }
}

}  // namespace opscope
