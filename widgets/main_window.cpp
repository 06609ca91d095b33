#include "widgets/main_window.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QLabel>
#include <QMenuBar>
#include <QScreen>
#include <QToolBar>

#include "widgets/compare/compare_panels.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/graph_panel.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/live/run_controls.hpp"
#include "widgets/menus/menus.hpp"
#include "widgets/model/model_panels.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/repair/repair_views.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_views.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

void bringForward(QDockWidget* dock) {
  dock->show();
  dock->raise();
}

}  // namespace

MainWindow::MainWindow() {
  QMenu& fileMenu = *menuBar()->addMenu("&File");
  QMenu& editMenu = *menuBar()->addMenu("&Edit");
  QMenu& viewMenu = *menuBar()->addMenu("&View");
  QMenu& runMenu = *menuBar()->addMenu("&Run");
  QMenu& helpMenu = *menuBar()->addMenu("&Help");
  helpMenu.addAction("&Explain an Error…", QKeySequence("Ctrl+E"), this,
                     [this] { emit targets_.explanationWanted({}); });
  fillHelpMenu(helpMenu);
  addReportExamples(opener_.addActions(fileMenu), targets_, opener_);
  fileMenu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
  addThemeMenu(viewMenu);
  menuBar()->setFont(QApplication::font());  // it was made before the theme chose a font
  viewMenu.addSeparator();
  addToolBarWithSearch(runMenu, viewMenu);
  addGraph(viewMenu);
  fillEditMenu(editMenu, *findChild<GraphCanvas*>(), workspace_, repairs_);
  viewMenu.addSeparator();
  resize(QSize(1366, 768).boundedTo(screen()->availableSize()));
  addDocks(viewMenu, runMenu);

  setWindowIcon(namedIcon("opscope"));
  connect(&workspace_, &Workspace::documentChanged, this, [this] {
    setWindowTitle(workspace_.document() ? displayText(workspace_.document()->title) + " – opscope" : "opscope");
  });
  restoreGeometry(remembered<QByteArray>("window/geometry"));
  restoreState(remembered<QByteArray>("window/docks"));
  emit docksRestored();
}

void MainWindow::start(const LiveSettings& settings, const QString& model) {
  live_.start(settings, model.isEmpty());
  if (!model.isEmpty()) opener_.open(model);
}

void MainWindow::addGraph(QMenu& viewMenu) {
  auto* graph = new GraphPanel(workspace_, viewMenu);
  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeNoticeBar(workspace_));
  column->addWidget(opener_.progressBar());
  column->addWidget(graph, 1);
  graph->setFocus();
}

void MainWindow::addToolBarWithSearch(QMenu& runMenu, QMenu& viewMenu) {
  QToolBar* bar = addToolBar("Controls");
  bar->setObjectName("controls");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->toggleViewAction()->setVisible(false);
  addRunControls(*bar, runMenu, workspace_, live_);
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar->addWidget(gap);
  bar->addWidget(makeTargetsButton(targets_));
  auto* search = new SearchBox(workspace_);
  bar->addWidget(search);
  viewMenu.addAction("&Find", QKeySequence::Find, search, [search] {
    search->setFocus();
    search->selectAll();
  });
}

QDockWidget* MainWindow::addDock(const QString& title, Qt::DockWidgetArea area, QWidget* content, QWidget* controls) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(title + "Dock");
  dock->setWidget(content);
  QWidget* header = styledBox("header");
  QLabel* label = plainLabel(title, "muted");
  label->setMinimumHeight(24);
  auto* row = new QHBoxLayout(header);
  row->setContentsMargins(12, 3, 6, 3);
  row->addWidget(label);
  row->addStretch();
  if (controls) row->addWidget(controls);
  dock->setTitleBarWidget(header);
  // Under a tab that already names it, the header shrinks to a strip to drag by.
  const auto nameOnce = [this, dock, label] {
    label->setVisible(std::ranges::all_of(tabifiedDockWidgets(dock), &QWidget::isHidden));
  };
  connect(dock, &QDockWidget::visibilityChanged, label, nameOnce, Qt::QueuedConnection);
  addDockWidget(area, dock);
  return dock;
}

void MainWindow::addDocks(QMenu& viewMenu, QMenu& runMenu) {
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  auto* view = new LiveView(workspace_, live_);
  QDockWidget* picture = addDock("Live", Qt::RightDockWidgetArea, view, makePictureControls(live_, *view));
  QDockWidget* inspector = addDock("Inspector", Qt::RightDockWidgetArea, makeInspector(workspace_));
  QDockWidget* profile = addDock("Profile", Qt::BottomDockWidgetArea, makeProfilePanel(workspace_));
  QDockWidget* log = addDock("Log", Qt::BottomDockWidgetArea, makeLogPanel());
  QDockWidget* inputs = addDock("Model", Qt::RightDockWidgetArea, makeModelPanel(workspace_, model_, runMenu));
  QDockWidget* outputs = addDock("Outputs", Qt::BottomDockWidgetArea, makeOutputsPanel(workspace_, model_));
  tabifyDockWidget(picture, inputs);
  tabifyDockWidget(profile, outputs);
  tabifyDockWidget(outputs, log);
  addTargetDocks(log, viewMenu);
  addCompareDocks(log, viewMenu, runMenu);
  inputs->hide();
  outputs->hide();
  followModel(inputs, outputs, profile);
  profile->raise();
  resizeDocks({picture}, {440}, Qt::Horizontal);
  resizeDocks({picture, inspector, profile}, {432, 268, 160}, Qt::Vertical);
  for (const QDockWidget* dock : {picture, inputs, inspector, profile, outputs, log})
    viewMenu.addAction(dock->toggleViewAction());
  viewMenu.addAction("&Reset Panels", this, [this, state = saveState()] {
    restoreState(state);
    emit docksRestored();
  });
}

void MainWindow::addTargetDocks(QDockWidget* neighbour, QMenu& viewMenu) {
  const auto add = [&](const QString& title, QWidget* content) {
    QDockWidget* dock = addDock(title, Qt::BottomDockWidgetArea, content);
    tabifyDockWidget(std::exchange(neighbour, dock), dock);
    viewMenu.addAction(dock->toggleViewAction());
    return [this, dock] {
      constexpr int kReadableHeight = 250;
      bringForward(dock);
      if (dock->height() < kReadableHeight) resizeDocks({dock}, {kReadableHeight}, Qt::Vertical);
    };
  };
  const auto showFindings = add("Findings", makeFindingsPanel(workspace_, targets_, repairs_));
  connect(&targets_, &TargetController::findingsWanted, this, showFindings);
  connect(&targets_, &TargetController::faultsFound, this, [this, showFindings] {
    if (!model_.isRunning() && !model_.result() && repairs_.done().empty()) showFindings();
  });
  connect(&repairs_, &RepairController::reportWanted, this, add("Repair", makeRepairPanel(workspace_, repairs_)));
  connect(&targets_, &TargetController::kernelWanted, this, add("Kernels", makeMatrixPanel(targets_)));
  connect(&targets_, &TargetController::explanationWanted, this,
          add("Explain", makeExplainPanel(workspace_, targets_)));
}

void MainWindow::addCompareDocks(QDockWidget* neighbour, QMenu& viewMenu, QMenu& runMenu) {
  const auto add = [&](const QString& title, const QString& command, const char* keys, QWidget* content) {
    QDockWidget* dock = addDock(title, Qt::BottomDockWidgetArea, content);
    tabifyDockWidget(neighbour, dock);
    viewMenu.addAction(dock->toggleViewAction());
    const auto open = [this, dock] {
      constexpr int kReadableHeight = 330;
      bringForward(dock);
      if (dock->height() < kReadableHeight) resizeDocks({dock}, {kReadableHeight}, Qt::Vertical);
    };
    runMenu.addAction(command, QKeySequence(keys), this, open);
    return open;
  };
  runMenu.addSeparator();
  const auto openCompare = add("Compare", "Compare…", "Ctrl+D", makeComparePanel(workspace_, compare_));
  const auto openProfiles =
      add("Side by side", "Profile Side by Side…", "Ctrl+Shift+D", makeSideBySidePanel(workspace_, compare_));
  connect(&compare_, &CompareController::taskChanged, this, [=, this] {
    if (compare_.task() == CompareController::Task::Compare) openCompare();
    if (compare_.task() == CompareController::Task::Profile) openProfiles();
  });
}

void MainWindow::followModel(QDockWidget* inputs, QDockWidget* outputs, QDockWidget* profile) {
  const auto showForModel = [this, inputs, outputs] {
    for (QDockWidget* dock : {inputs, outputs}) dock->setVisible(model_.graph() != nullptr);
    if (model_.graph()) inputs->raise();
  };
  connect(this, &MainWindow::docksRestored, this, showForModel);
  connect(&model_, &ModelController::modelChanged, this, showForModel);
  connect(&model_, &ModelController::shapeWanted, this, [=] { bringForward(inputs); });
  connect(&model_, &ModelController::answered, this,
          [=](ModelController::Task task) { bringForward(task == ModelController::Task::Run ? outputs : profile); });
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!repairs_.mayClose()) return event->ignore();
  remember("window/geometry", saveGeometry());
  remember("window/docks", saveState());
  model_.stop();
  compare_.cancel();
  live_.pause();
  QMainWindow::closeEvent(event);
}

}  // namespace opscope
