#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

#include "widgets/explore/color_picker.hpp"
#include "widgets/explore/diff_controller.hpp"
#include "widgets/explore/history.hpp"
#include "widgets/explore/spotlight.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/graph_panel.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/shell.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

QToolButton* addButton(QBoxLayout& row, QMenu& menu, QAction* action) {
  menu.addAction(action);
  QToolButton* button = toolButton(action);
  button->setAccessibleName(action->text().remove('&'));
  row.addWidget(button);
  return button;
}

}  // namespace

void addExploring(const Shell& shell) {
  auto& graph = *shell.window.findChild<GraphPanel*>();
  auto& search = *shell.window.findChild<SearchBox*>();
  QObject::connect(&search, &SearchBox::dismissed, &graph, qOverload<>(&QWidget::setFocus));
  shell.viewMenu.addSeparator();
  QMenu& menu = *shell.viewMenu.addMenu("&Go");
  menu.addAction("&Next Match", QKeySequence("F3"), &search, [&search] { search.advance(1); });
  menu.addAction("&Previous Match", QKeySequence("Shift+F3"), &search, [&search] { search.advance(-1); });

  auto* footer = new QWidget;
  auto* row = new QHBoxLayout(footer);
  row->setContentsMargins({});
  row->setSpacing(2);
  auto* history = new History(shell.workspace, search, *graph.focusProxy());
  for (QAction* action : {history->back(), history->forward()}) addButton(*row, menu, action);
  auto* spotlight = new Spotlight(shell.workspace, search, footer);
  for (QAction* action : {spotlight->upstream(), spotlight->downstream()}) addButton(*row, shell.viewMenu, action);
  row->addSpacing(8);
  row->addWidget(makeColorPicker(shell.workspace, *graph.findChild<GraphCanvas*>(),
                                 *shell.window.findChild<DiffController*>(), shell.viewMenu),
                 1);
  graph.addTools(footer);
}

}  // namespace opscope
