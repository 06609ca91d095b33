#include "widgets/menus/menus.hpp"

#include <QActionGroup>
#include <QCoreApplication>
#include <QMenu>
#include <QMessageBox>

#include "widgets/state/settings.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

void addThemeMenu(QMenu& viewMenu) {
  const QStringList names{"System", "Light", "Dark"};  // in the order of ThemeChoice
  const auto current = std::max<qsizetype>(names.indexOf(remembered<QString>("view/theme")), 0);
  applyTheme(static_cast<ThemeChoice>(current));
  QMenu* menu = viewMenu.addMenu("&Theme");
  auto* group = new QActionGroup(menu);
  for (qsizetype i = 0; i < names.size(); ++i) {
    QAction* action = menu->addAction('&' + names[i], menu, [i, name = names[i]] {
      remember("view/theme", name);
      applyTheme(static_cast<ThemeChoice>(i));
    });
    action->setCheckable(true);
    action->setChecked(i == current);
    group->addAction(action);
  }
}

void fillHelpMenu(QMenu& helpMenu) {
  helpMenu.addAction("&Reading the Graph", QKeySequence::HelpContents, &helpMenu, [&helpMenu] {
    QMessageBox::about(helpMenu.parentWidget(), "Reading the graph",
                       "✓ The backend has a kernel. A filled badge is the one that runs.\n"
                       "✗ It has none. Point at the badge for the reason.\n"
                       "! The target runs the node, but is known to give wrong values.\n"
                       "? It is not known until the model runs.\n"
                       "↪ The node fell back to another backend, or from a delegate to the CPU.\n\n"
                       "Drag or scroll to pan, and hold Ctrl while scrolling to zoom.\n"
                       "The arrow keys walk from node to node, and Home goes to the start.");
  });
  helpMenu.addAction("&About opscope", &helpMenu, [&helpMenu] {
    QMessageBox::about(helpMenu.parentWidget(), "About opscope",
                       "opscope " + QCoreApplication::applicationVersion() +
                           "\n\nShows which backends can run a model, and where its time goes.\nMIT licence.");
  });
}

}  // namespace opscope
