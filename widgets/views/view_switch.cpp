#include "widgets/views/view_switch.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

#include "widgets/theme/parts.hpp"
#include "widgets/views/panel.hpp"
#include "widgets/views/views.hpp"

namespace opscope {

QWidget* makeViewSwitch(Views& views, QMenu& viewMenu) {
  QWidget* box = styledBox("viewSwitch");
  auto* row = new QHBoxLayout(box);
  row->setContentsMargins(2, 2, 2, 2);
  row->setSpacing(2);
  auto* group = new QActionGroup(box);
  for (const View view : kViews) {
    const ViewPlan& plan = planOf(view);
    const QString keys = QString("Ctrl+%1").arg(static_cast<int>(view) + 1);
    QAction* action =
        viewMenu.addAction(plan.name + " View", QKeySequence(keys), &views, [&views, view] { views.choose(view); });
    action->setIconText(plan.name);
    action->setToolTip(QString("%1 (%2)").arg(plan.purpose, keys));
    action->setCheckable(true);
    group->addAction(action);
    QObject::connect(&views, &Views::chosen, action,
                     [&views, action, view] { action->setChecked(views.current() == view); });
    QToolButton* button = toolButton(action);
    button->setObjectName(plan.name + "View");
    row->addWidget(button);
  }
  return box;
}

QMenu& addPanelsMenu(Views& views, QMenu& viewMenu) {
  QMenu* menu = viewMenu.addMenu("&Panels");
  QObject::connect(menu, &QMenu::aboutToShow, &views, [menu, &views] {
    menu->clear();
    for (const Panel* panel : views.panels()) {
      if (panel->isOffered()) menu->addAction(panel->toggleViewAction());
    }
  });
  return *menu;
}

}  // namespace opscope
