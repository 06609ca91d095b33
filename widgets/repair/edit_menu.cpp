#include <QMenu>

#include "core/workbench/repair/edit.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/repair/repair_views.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

class EditMenu : public QObject {
 public:
  EditMenu(QMenu& menu, GraphCanvas& canvas, Workspace& workspace, RepairController& repairs)
      : QObject(&menu), canvas_(canvas), workspace_(workspace), repairs_(repairs) {
    undo_ = menu.addAction("&Undo", QKeySequence::Undo, &repairs, &RepairController::undo);
    redo_ = menu.addAction("&Redo", QKeySequence::Redo, &repairs, &RepairController::redo);
    menu.addSeparator();
    cuts_ = {menu.addAction("Make This the &Input", this, [this] { makeInput(); }),
             menu.addAction("Make This the &Output", this, [this] { makeOutput(false); }),
             menu.addAction("&Add This to the Outputs", this, [this] { makeOutput(true); })};
    menu.addSeparator();
    addFold(menu, "Fold &Constants", "Fold constants", {.dropDebugOps = false, .foldConstants = true});
    addFold(menu, "Fold &Batch Norms", "Fold batch norms", {.dropDebugOps = false, .foldBatchNorms = true});
    addFold(menu, "&Drop Debug Ops", "Drop debug ops", {.dropDebugOps = true});
    menu.addSeparator();
    export_ = menu.addAction("&Export…", QKeySequence::Save, &repairs, &RepairController::exportResult);

    auto* popup = new QMenu(&canvas);
    popup->setObjectName("nodeMenu");
    popup->addActions(cuts_);
    canvas.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&canvas, &QWidget::customContextMenuRequested, this, [this, &canvas, popup](QPoint point) {
      const Card* card = canvas.scene() ? canvas.scene()->cardAt(fromQt(canvas.toScene(point))) : nullptr;
      if (card) canvas.choose(card);
      if (canvas.selectedCard()) popup->popup(canvas.mapToGlobal(point));
    });
    connect(&repairs, &RepairController::changed, this, &EditMenu::refresh);
    connect(&workspace, &Workspace::selectionChanged, this, &EditMenu::refresh);
    refresh();
  }

 private:
  void addFold(QMenu& menu, const QString& text, const QString& title, const RepairRequest& request) {
    folds_ << menu.addAction(text, this, [this, title, request] { repairs_.rewrite(title, request); });
  }

  const Graph& graph() const { return *workspace_.document()->graph; }
  QString selectedName() const { return displayText(graph().node(nodeToCut()).name); }

  /// The card of a fused step is selected by its first node, but what leaves the card comes from its last.
  NodeId nodeToCut() const {
    const Card* card = canvas_.selectedCard();
    if (!card || card->members.empty()) return workspace_.selection();
    const auto isReadInside = [&](NodeId id) {
      return std::ranges::any_of(card->members, [&](NodeId reader) {
        return std::ranges::count(graph().node(reader).inputs, id, &TensorRef::node) > 0;
      });
    };
    const auto last = std::ranges::find_if_not(card->members, isReadInside);
    return last == card->members.end() ? workspace_.selection() : *last;
  }

  void makeInput() { repairs_.rewrite("Make " + selectedName() + " the input", startingAfter(graph(), {nodeToCut()})); }

  void makeOutput(bool keepsOthers) {
    RepairRequest request{.dropDebugOps = false};
    std::vector<std::string>& outputs = request.tensors.outputs;
    for (const Endpoint& output : graph().outputs) {
      if (keepsOthers && output.tensor.node != nodeToCut()) outputs.push_back(tensorName(graph(), output.tensor));
    }
    std::ranges::move(usedTensorsOf(graph(), nodeToCut()), std::back_inserter(outputs));
    repairs_.rewrite("Make " + selectedName() + (keepsOthers ? " an output" : " the output"), request);
  }

  void refresh() {
    const bool canEdit = repairs_.canEdit() && workspace_.showsFile();
    const NodeId node = workspace_.selection();
    const bool canCut = canEdit && node != kNoNode && graph().node(node).function == kMainGraph;
    for (QAction* cut : std::as_const(cuts_)) cut->setEnabled(canCut && !graph().node(node).isPlaceholder());
    for (QAction* fold : std::as_const(folds_)) fold->setEnabled(canEdit);
    undo_->setEnabled(!repairs_.isBusy() && !repairs_.done().empty());
    redo_->setEnabled(!repairs_.isBusy() && !repairs_.undone().empty());
    export_->setEnabled(repairs_.canExport());
  }

  const GraphCanvas& canvas_;
  Workspace& workspace_;
  RepairController& repairs_;
  QAction* undo_;
  QAction* redo_;
  QAction* export_;
  QList<QAction*> cuts_;
  QList<QAction*> folds_;
};

}  // namespace

void fillEditMenu(QMenu& editMenu, GraphCanvas& canvas, Workspace& workspace, RepairController& repairs) {
  new EditMenu(editMenu, canvas, workspace, repairs);
}

}  // namespace opscope
