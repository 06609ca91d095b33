#include "widgets/compare/backends_button.hpp"

#include <QMenu>

#include "widgets/runtimes/backend_box.hpp"
#include "widgets/state/text.hpp"

namespace opscope {

BackendsButton::BackendsButton(Workspace& workspace) : QPushButton("More") {
  setObjectName("profiled");
  setAccessibleName("More backends to time");
  setMenu(new QMenu(this));
  menu()->setObjectName("profiled");
  menu()->setToolTipsVisible(true);
  connect(menu(), &QMenu::aboutToShow, this,
          [this, &workspace] { listBackends(workspace.document() ? workspace.document()->graph.get() : nullptr); });
}

void BackendsButton::listBackends(const Graph* graph) {
  menu()->clear();
  for (const BackendEntry& entry : backendEntries(graph)) {
    const std::string name = entry.name.toStdString();
    QAction* action = menu()->addAction(backendLabel(entry.name).replace('&', "&&"), this, [this, name](bool isOn) {
      std::erase(chosen_, name);
      if (isOn) chosen_.push_back(name);
      setText(chosen_.empty() ? "More" : QString("%1 more").arg(chosen_.size()));
    });
    action->setCheckable(true);
    action->setChecked(std::ranges::count(chosen_, name) > 0);
    action->setEnabled(!entry.obstacle || action->isChecked());
    if (entry.obstacle) action->setToolTip(plainTooltip(QString::fromStdString(entry.obstacle->reason)));
  }
}

}  // namespace opscope
