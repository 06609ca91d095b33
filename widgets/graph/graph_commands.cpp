#include <QFileInfo>
#include <QMenu>

#include "core/drawing/painter.hpp"
#include "core/drawing/svg_export.hpp"
#include "core/workbench/files/files.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/scene_export.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/graph/scene_surface.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

using drawing::Group;

/// Saves the graph as it is on show: folded, wrapped, tinted and timed.
class ExportMenu : public QMenu {
 public:
  ExportMenu(QMenu& fileMenu, GraphCanvas& canvas, Workspace& workspace)
      : QMenu("Export the &Graph", &fileMenu), canvas_(canvas), workspace_(workspace) {
    addAction("As &SVG…", this, [this] { ask("svg", &ExportMenu::saveSvg); });
    addAction("As &PNG…", this, [this] { ask("png", &ExportMenu::savePng); });
    addAction("What Is in &View, as PNG…", this, [this] { ask("png", &ExportMenu::saveView); });
    setEnabled(canvas.scene() != nullptr);
    connect(&canvas, &GraphCanvas::sceneChanged, this, [this] { setEnabled(canvas_.scene() != nullptr); });
  }

 private:
  void ask(const QString& suffix, void (ExportMenu::*save)(const QString&)) {
    if (!canvas_.scene()) return;
    const QString name = QFileInfo(displayText(canvas_.scene()->document->title)).completeBaseName() + '.' + suffix;
    askWhereToSave(canvas_, "Export the graph", QString("%1 (*.%2)").arg(suffix.toUpper(), suffix), name,
                   [this, save](const QString& path) {
                     if (canvas_.scene()) (this->*save)(path);
                   });
  }

  void saveSvg(const QString& path) {
    write(path, {},
          [scene = canvas_.keeper().scene(), annotations = canvas_.keeper().annotations(),
           colors = graphPalette(theme())] {
            return drawing::sceneAsSvg(*scene, annotations, colors, scene->document->title);
          });
  }

  void savePng(const QString& path) {
    const bool losesDetail = pngScale(canvas_.scene()->bounds) < drawing::View::kDetailZoom;
    write(path, losesDetail ? " It had to shrink, and so lost detail. Fold it, or export it as SVG." : "",
          [scene = canvas_.keeper().scene(), annotations = canvas_.keeper().annotations(),
           colors = graphPalette(theme())] { return sceneAsPng(*scene, annotations, colors); });
  }

  void saveView(const QString& path) {
    write(path, {}, [picture = canvas_.grab().toImage()] { return pngOf(picture); });
  }

  /// `encode` runs on another thread.
  void write(const QString& path, const QString& remark, const std::function<std::string()>& encode) {
    constexpr auto kTopic = "graph export";
    workspace_.post({kTopic, "Exporting the graph…"});
    job_.start(
        [=, this, model = canvas_.scene()->document->path](const std::stop_token&) {
          refuseToOverwrite(model, path.toStdString());
          writeFileAtomically(path.toStdString(), encode());
          return [=, this] {
            workspace_.post({.topic = kTopic, .text = "The graph is in " + path + '.' + remark, .isNews = true});
          };
        },
        [this](const QString& message) {
          workspace_.post({kTopic, "The graph was not exported: " + message, true});
        });
  }

  GraphCanvas& canvas_;
  Workspace& workspace_;
  BackgroundJob job_;
};

class GroupsMenu : public QMenu {
 public:
  GroupsMenu(QMenu& viewMenu, SceneKeeper& keeper) : QMenu("Group&s", &viewMenu), keeper_(keeper) {
    // The canvas takes these two keys itself, so that they can still be typed elsewhere.
    fold_ = addAction("&Fold the Selection\t-", &keeper, &SceneKeeper::foldSelection);
    unfold_ = addAction("&Unfold the Selection\t+", &keeper, &SceneKeeper::unfoldSelection);
    addSeparator();
    scopes_ = addAction("Fold All &Name Scopes", QKeySequence("Ctrl+G"), this,
                        [this] { keeper_.foldAll(Group::Kind::Scope); });
    regions_ = addAction("Fold All Functions and S&tages", this, [this] { keeper_.foldAll(Group::Kind::Region); });
    steps_ = addAction("Fold Fused &Steps", &keeper, &SceneKeeper::setFoldsSteps);
    steps_->setCheckable(true);
    addAction("Unfold &All", QKeySequence("Ctrl+Shift+G"), this, [this] {
      keeper_.unfoldAll();
      steps_->setChecked(false);
    });
    addSeparator();
    computed_ = addAction("Unfold What Is Computed at &Load", QKeySequence("Ctrl+K"), &keeper,
                          &SceneKeeper::unfoldComputedConstants);
    constants_ = addAction("Fold All &Constants Into Their Readers", QKeySequence("Ctrl+Shift+K"), &keeper,
                           &SceneKeeper::foldConstants);
    connect(&keeper, &SceneKeeper::sceneReplaced, this, &GroupsMenu::refresh);
    connect(&keeper, &SceneKeeper::selectionMoved, this, &GroupsMenu::refresh);
    refresh();
  }

  QList<QAction*> selectionActions() const { return {unfold_, fold_}; }

 private:
  void refresh() {
    const Scene* scene = keeper_.scene().get();
    const auto has = [scene](Group::Kind kind) {
      return scene && std::ranges::find(scene->grouping.groups, kind, &Group::kind) != scene->grouping.groups.end();
    };
    const Card* card = keeper_.selectedCard();
    fold_->setEnabled(card && scene->canFold(*card));
    unfold_->setEnabled(card && card->canUnfold());
    computed_->setEnabled(scene && std::ranges::any_of(scene->source.nodes, &drawing::Source::NodeFacts::isFolded));
    constants_->setEnabled(scene != nullptr);
    scopes_->setEnabled(has(Group::Kind::Scope));
    regions_->setEnabled(has(Group::Kind::Region));
  }

  SceneKeeper& keeper_;
  QAction* fold_ = nullptr;
  QAction* unfold_ = nullptr;
  QAction* scopes_ = nullptr;
  QAction* regions_ = nullptr;
  QAction* steps_ = nullptr;
  QAction* computed_ = nullptr;
  QAction* constants_ = nullptr;
};

}  // namespace

void addGraphCommands(const Shell& shell) {
  GraphCanvas& canvas = *shell.window.findChild<GraphCanvas*>();
  shell.fileMenu.addMenu(new ExportMenu(shell.fileMenu, canvas, shell.workspace));
  auto* groups = new GroupsMenu(shell.viewMenu, canvas.keeper());
  shell.viewMenu.addMenu(groups);
  auto* nodeMenu = shell.window.findChild<QMenu*>("nodeMenu");
  nodeMenu->addSeparator();
  nodeMenu->addActions(groups->selectionActions());
}

}  // namespace opscope
