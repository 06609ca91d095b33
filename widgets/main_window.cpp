#include "widgets/main_window.hpp"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QToolBar>

#include "widgets/compare/compare_panel.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/graph_panel.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/live/picture_panel.hpp"
#include "widgets/live/run_controls.hpp"
#include "widgets/map/model_map.hpp"
#include "widgets/menus/menus.hpp"
#include "widgets/model/model_panels.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/repair/repair_views.hpp"
#include "widgets/shipping/ship_table.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_views.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"
#include "widgets/views/stored_layout.hpp"
#include "widgets/views/view_switch.hpp"

namespace opscope {
namespace {

QWidget* stacked(std::initializer_list<QWidget*> rows) {
  auto* box = new QWidget;
  auto* column = new QVBoxLayout(box);
  column->setContentsMargins({});
  column->setSpacing(0);
  for (QWidget* row : rows) column->addWidget(row);
  return box;
}

}  // namespace

MainWindow::MainWindow() : views_(*new Views(*this)) {
  applyColors(rememberedTheme());
  setFont({});  // The window was made before the theme chose a font, and would hand the old one down.
  auto* menus = new QMenuBar;
  QMenu& fileMenu = *menus->addMenu("&File");
  QMenu& editMenu = *menus->addMenu("&Edit");
  QMenu& viewMenu = *menus->addMenu("&View");
  QMenu& runMenu = *menus->addMenu("&Run");
  QMenu& helpMenu = *menus->addMenu("&Help");
  helpMenu.addAction("&Explain an Error…", QKeySequence("Ctrl+E"), this,
                     [this] { emit targets_.explanationWanted({}); });
  addReportExamples(opener_.addActions(fileMenu), targets_, opener_);

  // All that spans the window stands in the place of its menu bar, so that it is no part of a view's layout.
  QWidget* topRow = makeTopRow(menus, viewMenu);
  setCentralWidget(new GraphPanel(workspace_, viewMenu));
  auto& canvas = *findChild<GraphCanvas*>();
  auto* toolBar = new QToolBar;
  auto* map = new ModelMap(workspace_, canvas);
  setMenuWidget(stacked({topRow, toolBar, makeNoticeBar(workspace_), opener_.progressBar(), map}));
  connect(&views_, &Views::chosen, map, [this, map] { map->setVisible(planOf(views_.current()).hasMap); });
  connect(map, &ModelMap::targetsWanted, &targets_, &TargetController::findingsWanted);

  const Shell shell{*this, views_, workspace_, live_, model_, targets_, opener_, fileMenu, viewMenu, runMenu};
  addSourceCommands(runMenu, live_);
  fillEditMenu(editMenu, canvas, workspace_, repairs_);
  addPanels(shell);
  fillToolBar(*toolBar, shell);
  fillHelpMenu(helpMenu, *this);
  auto* stored = new StoredLayout(*this, views_, workspace_);
  viewMenu.addSeparator();
  addThemeMenu(viewMenu);
  addPanelsMenu(views_, viewMenu);
  viewMenu.addAction("&Reset Panels", stored, &StoredLayout::reset);
  fileMenu.addSeparator();
  fileMenu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

  applyStyleSheet();
  setWindowIcon(namedIcon("opscope"));
  connect(&workspace_, &Workspace::documentChanged, this, &MainWindow::followDocument);
  canvas.setFocus();
  stored->restore();
}

void MainWindow::start(const LiveSettings& settings, const QString& model) {
  live_.start(settings, model.isEmpty());
  if (!model.isEmpty()) opener_.open(model);
}

QWidget* MainWindow::makeTopRow(QMenuBar* menus, QMenu& viewMenu) {
  QWidget* box = styledBox("topRow");
  auto* row = new QHBoxLayout(box);
  row->setContentsMargins(0, 4, 8, 0);
  row->addWidget(menus, 1, Qt::AlignVCenter);
  row->addWidget(makeViewSwitch(views_, viewMenu));
  auto* search = new SearchBox(workspace_);
  auto* right = new QHBoxLayout;
  right->addStretch();
  right->addWidget(search, 1);
  row->addLayout(right, 1);
  viewMenu.addSeparator();
  viewMenu.addAction("&Find", QKeySequence::Find, search, [search] {
    search->setFocus();
    search->selectAll();
  });
  return box;
}

void MainWindow::addPanels(const Shell& shell) {
  const Shell::Show showPicture = shell.addPanel("Live", makePicturePanel(workspace_, live_, model_, shell.runMenu));
  connect(&targets_, &TargetController::summaryWanted, this, shell.addPanel("Inspector", makeInspector(workspace_)));
  addModelPanels(shell);
  connect(findChild<QAction*>("runLive"), &QAction::triggered, this, showPicture);
  addProfiler(shell);
  addTensorViews(shell);
  addShipPanels(shell);
  addComparing(shell, compare_);
  addGraphCommands(shell);
  addExploring(shell);
}

void MainWindow::addModelPanels(const Shell& shell) {
  constexpr auto kWithModel = Shell::Offered::WithModel;
  connect(&model_, &ModelController::shapeWanted, this,
          shell.addPanel("Model", makeModelPanel(workspace_, model_, shell.runMenu), kWithModel));
  const Shell::Show showOutputs = shell.addPanel("Outputs", makeOutputsPanel(workspace_, model_), kWithModel);
  connect(&model_, &ModelController::answered, this, [this, showOutputs](ModelController::Task task) {
    if (task == ModelController::Task::Run && views_.current() == View::Graph) showOutputs();
  });
}

void MainWindow::addShipPanels(const Shell& shell) {
  const ShipParts ship{*this, workspace_, targets_, repairs_, tryouts_, model_, opener_};
  opener_.setGuard([this](const auto& then) { repairs_.whenSafeToLeave(then); });
  QWidget* table = makeShipTable(ship);
  menuWidget()->layout()->addWidget(table);
  connect(&views_, &Views::chosen, table, [this, table] { table->setVisible(views_.current() == View::Ship); });
  QWidget* explain = makeExplainPanel(ship);
  const auto showFindings = shell.addPanel("Findings", makeFindingsPanel(ship));
  connect(&targets_, &TargetController::findingsWanted, this, showFindings);
  connect(&targets_, &TargetController::faultsFound, this, [this, showFindings, explain] {
    if (!explain->visibleRegion().isEmpty()) return;  // the model was opened for the error there
    if (!model_.isRunning() && !model_.result() && repairs_.done().empty()) showFindings();
  });
  connect(&repairs_, &RepairController::reportWanted, this,
          shell.addPanel("Repair", makeRepairPanel(ship), Shell::Offered::OnceShown));
  connect(&targets_, &TargetController::kernelWanted, this, shell.addPanel("Ops", makeOpsPanel(ship)));
  connect(&targets_, &TargetController::explanationWanted, this, shell.addPanel("Explain", explain));
}

void MainWindow::followDocument() {
  const auto& document = workspace_.document();
  const QString title = document ? displayText(document->title) + " – opscope" : "opscope";
  // A model that has just been opened has no picture yet.
  if (title != windowTitle() && workspace_.showsFile() && views_.current() == View::Live) views_.choose(View::Graph);
  setWindowTitle(title);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!repairs_.mayClose()) return event->ignore();
  findChild<StoredLayout*>()->save();
  model_.stop();
  compare_.cancel();
  tryouts_.cancel();
  live_.pause();
  QMainWindow::closeEvent(event);
}

}  // namespace opscope
