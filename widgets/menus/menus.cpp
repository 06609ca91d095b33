#include "widgets/menus/menus.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QMenu>
#include <QMessageBox>

#include "widgets/panels/panels.hpp"
#include "widgets/state/settings.hpp"

namespace opscope {
namespace {

/// In the order of ThemeChoice.
QStringList themeNames() { return {"System", "Light", "Dark"}; }

void addLog(QMenu& helpMenu, QWidget& window) {
  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle("Log");
  dialog->resize(860, 400);
  (new QVBoxLayout(dialog))->addWidget(makeLogPanel());
  helpMenu.addAction("&Log", dialog, [dialog] {
    dialog->show();
    dialog->raise();
  });
}

}  // namespace

ThemeChoice rememberedTheme() {
  return static_cast<ThemeChoice>(std::max<qsizetype>(themeNames().indexOf(remembered<QString>("view/theme")), 0));
}

void addThemeMenu(QMenu& viewMenu) {
  const QStringList names = themeNames();
  const auto current = static_cast<qsizetype>(rememberedTheme());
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

void fillHelpMenu(QMenu& helpMenu, QWidget& window) {
  helpMenu.addAction("&Reading the Graph", QKeySequence::HelpContents, &helpMenu, [&window] {
    QMessageBox::about(&window, "Reading the graph",
                       "A card's coloured badges are targets, the runtimes that you may ship to:\n"
                       "✓ runs the node\n"
                       "✗ fails on it\n"
                       "! runs it, but is known to give wrong values\n"
                       "? may run it: the facts do not settle it\n"
                       "↪ leaves it to the CPU\n\n"
                       "The words below them are opscope's own backends. The framed one runs the node. "
                       "Where one has no kernel, another takes over.\n\n"
                       "Drag or scroll to pan, and hold Ctrl while scrolling to zoom.\n"
                       "The arrow keys walk from node to node, and Home goes to the start.");
  });
  addLog(helpMenu, window);
  helpMenu.addAction("&About opscope", &helpMenu, [&window] {
    QMessageBox::about(&window, "About opscope",
                       "opscope " + QCoreApplication::applicationVersion() +
                           "\n\nShows which backends can run a model, and where its time goes.\nMIT licence.");
  });
}

}  // namespace opscope
