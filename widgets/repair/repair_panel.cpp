#include <QBoxLayout>
#include <QEvent>
#include <QProgressBar>
#include <QPushButton>

#include "core/tensor/text.hpp"
#include "core/workbench/repair/edit.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/repair/repair_views.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/remedy_offers.hpp"
#include "widgets/targets/target_badges.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

QString changeText(int64_t before, int64_t after) {
  if (before == after) return QString("%L1, unchanged").arg(before);
  return QString("%L1 → %L2 (%3%L4)")
      .arg(before)
      .arg(after)
      .arg(after > before ? "+" : "−")
      .arg(std::abs(after - before));
}

QString endsText(const Graph& graph, const std::vector<Endpoint>& ends) {
  std::vector<std::string> names;
  names.reserve(ends.size());
  for (const Endpoint& end : ends) names.push_back(tensorName(graph, end.tensor));
  return displayText(abridged(names, 6));
}

QString whyNotApplied(const Edit& edit) {
  if (!edit.repair) return "kernels.js has nothing to stand in for this call.";
  if (!edit.repair->refusal.empty()) return displayText(edit.repair->refusal);
  if (edit.repair->proof.isDisproved()) return "The result did not pass the proof, so the model is as it was.";
  return edit.repair->report ? "No rewrite applies, so the model is as it was." : "The model has nothing of the kind.";
}

/// Writes an edit up. Its links go to the nodes of the graph that is on show.
class Report {
 public:
  Report(CardList& cards, const ShipParts& ship) : cards_(cards), ship_(ship) {
    for (const Node& node : ship.workspace.document()->graph->nodes) {
      ids_.emplace(node.name, static_cast<NodeId>(names_.size()));
      names_.push_back(node.name);
    }
  }

  void write(const Edit& edit) {
    const bool hasResult = edit.after || edit.pipeline;
    const QString title = displayText(edit.title);
    AdviceCard& card =
        cards_.add(hasResult ? title : title + ": not applied", hasResult ? theme().text : theme().warning);
    if (!hasResult) card.paragraph(whyNotApplied(edit));
    if (!edit.calls.kernels.empty()) writeKernels(card, edit.calls);
    const bool isRewritten = edit.repair && (edit.after || edit.repair->proof.isDisproved());
    if (isRewritten) writeCost(card, *edit.repair);
    if (edit.pipeline) writeModels(card, *edit.pipeline);
    writeRemaining(edit);
    if (isRewritten) writeProofAndChanges(*edit.repair);
  }

 private:
  static void writeKernels(AdviceCard& card, const CallRepair& calls) {
    card.paragraph(displayText("The library calls " + joined(calls.kernels) +
                               " outside the model. Export writes kernels.js, which registers what is missing. "
                               "Load it after the backend, and before the library:"));
    card.code(loadingCode(*calls.standIns));
    card.paragraph("kernels.js has not been run here.", "Proof");
  }

  void writeModels(AdviceCard& card, const PipelineRepair& pipeline) {
    for (const PipelineRepair::Model& model : pipeline.models) {
      if (!model.repair) {
        card.paragraph("needs no repair", displayText(model.folder));
        continue;
      }
      writeCost(cards_.add(displayText(model.folder), theme().text), *model.repair);
      writeProofAndChanges(*model.repair);
      for (const Finding& finding : model.repair->report.value().findings) writeLeftOver(finding);
    }
  }

  static void writeCost(AdviceCard& card, const Repair& repair) {
    if (repair.report)
      card.paragraph(verdictText(repair.report->verdict), "The result on " + displayText(repair.report->target));
    card.paragraph(changeText(repair.before.ops, repair.after.ops), "Ops");
    card.paragraph(changeText(repair.before.bytes, repair.after.bytes), "Bytes of weights");
    for (const auto& [ends, label] : {std::pair(&Graph::inputs, "Inputs"), std::pair(&Graph::outputs, "Outputs")}) {
      const QString before = endsText(*repair.original, (*repair.original).*ends);
      const QString after = endsText(*repair.graph, (*repair.graph).*ends);
      if (before != after) card.paragraph(before + " → " + after, label);
    }
    for (const std::string& note : repair.notes) card.remark(displayText(note));
  }

  AdviceCard& addProofCard(Proof::Result result) {
    if (result == Proof::Result::Proved) return cards_.add("✓ Proof", theme().good);
    return result == Proof::Result::Unproved ? cards_.add("? Unproved", theme().warning)
                                             : cards_.add("✗ Proof", theme().bad);
  }

  void writeProofAndChanges(const Repair& repair) {
    AdviceCard& proof = addProofCard(repair.proof.result());
    Proof shown = repair.proof;
    // The reason names a command, for which there is a button here.
    if (shown.onTarget.outcome == Trial::Outcome::Skipped && repair.request.target &&
        needsInstall(whyNotTried(repair.request.target->name)))
      shown.onTarget.detail = "it is not installed.";
    for (const std::string& line : shown.lines()) proof.paragraph(displayText(line));
    std::map<std::string, std::vector<std::string>> byKind;
    for (const rewrite::Change& change : repair.changes) byKind[change.label].push_back(change.node);
    if (byKind.empty()) return;
    AdviceCard& changes = cards_.add("Changes", theme().text);
    for (const auto& [kind, nodes] : byKind) writeNodes(changes, nodes, displayText(kind));
  }

  /// For what the window cannot act on, since its model is not the one on show.
  void writeLeftOver(const Finding& finding) {
    AdviceCard& card = cards_.add("Remains: " + titleOf(finding), badgeOf(finding).color(theme()));
    card.paragraph(displayText(finding.reason));
    for (const Remedy& remedy : finding.remedies) {
      if (remedy.kind != Remedy::Kind::Fix) card.advice(displayText(remedy.plainText()));
    }
  }

  /// What the model on show still has on the edit's target, or after a cut on the first, so that the user can go on.
  void writeRemaining(const Edit& edit) {
    for (const Finding& finding : edit.calls.remaining) writeLeftOver(finding);
    if (!edit.repair || ship_.repairs.showsBefore()) return;
    const auto& wanted = edit.repair->request.target;
    const auto& checks = ship_.targets.checks();
    const auto check = std::ranges::find_if(checks, [&](const TargetController::Check& one) {
      return one.report && (wanted ? one.target.name == wanted->name : one.report->verdict >= Verdict::Suspect);
    });
    if (check == checks.end()) return;
    constexpr size_t kMostCards = 12;
    const std::vector<Finding>& findings = check->report->findings;
    for (size_t i = 0; i < std::min(findings.size(), kMostCards); ++i) {
      Finding finding = findings[i];
      if (hasBeenTried(edit))
        std::erase_if(finding.remedies, [](const Remedy& remedy) { return remedy.kind == Remedy::Kind::Fix; });
      addFindingCard(cards_, ship_, finding, check->target.name, "Remains: ");
    }
    if (findings.size() > kMostCards)
      cards_.add(QString("%L1 more remain, under Findings").arg(findings.size() - kMostCards), theme().text);
  }

  /// Whether another press of Fix would only repeat the edit.
  static bool hasBeenTried(const Edit& edit) {
    return edit.repair->request.target && (!edit.after || edit.repair->request.onlyNodes.empty());
  }

  /// As links where the graph on show has them all.
  void writeNodes(AdviceCard& card, const std::vector<std::string>& nodes, const QString& label) {
    std::vector<NodeId> ids;
    for (const std::string& name : nodes) {
      if (const auto found = ids_.find(name); found != ids_.end()) ids.push_back(found->second);
    }
    ids.size() == nodes.size() ? card.nodes(ship_.workspace, ids, names_, label)
                               : card.paragraph(displayText(abridged(nodes, 3)), label);
  }

  CardList& cards_;
  const ShipParts& ship_;
  std::vector<std::string> names_;
  std::map<std::string_view, NodeId> ids_;
};

class RepairPanel : public QWidget {
 public:
  explicit RepairPanel(const ShipParts& ship) : ship_(ship), repairs_(ship.repairs) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    progress_->setRange(0, 0);
    progress_->setTextVisible(false);
    progress_->setAccessibleName("Repairing");
    actions_->setContentsMargins(10, 6, 10, 0);
    actions_->setSpacing(6);
    export_ = addButton("export", "Export…", [this] { repairs_.exportResult(); });
    export_->setProperty("main", true);
    prove_ = addButton("proveAgain", "Prove Again", [this] { repairs_.proveAgain(); });
    cancel_ = addButton("cancelRepair", "Cancel", [this] { repairs_.cancel(); });
    actions_->addStretch();
    before_ = addButton("before", "Before", [this] { repairs_.showSide(true); });
    after_ = addButton("after", "After", [this] { repairs_.showSide(false); });
    actions_->addSpacing(10);
    undo_ = addButton("undo", "Undo", [this] { repairs_.undo(); });
    redo_ = addButton("redo", "Redo", [this] { repairs_.redo(); });
    before_->setCheckable(true);
    after_->setCheckable(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(progress_);
    column->addLayout(actions_);
    column->addWidget(cards_, 1);
    connect(&repairs_, &RepairController::changed, this, &RepairPanel::refresh);
    connect(&ship.targets, &TargetController::checksChanged, this, &RepairPanel::describe);
    connect(&repairs_, &RepairController::reportWanted, this, [this] { cards_->ensureVisible(0, 0); });
    refresh();
  }

 protected:
  void changeEvent(QEvent* event) override {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && layout()) describe();
  }

 private:
  QPushButton* addButton(const char* name, const QString& text, const std::function<void()>& run) {
    QPushButton* button = makeButton({text, {}, run});
    button->setObjectName(name);
    actions_->addWidget(button);
    return button;
  }

  void enable(QPushButton* button, bool isPossible, const QString& whyNot) const {
    button->setEnabled(isPossible && !repairs_.isBusy());
    button->setToolTip(repairs_.isBusy() ? "An edit is under way." : isPossible ? QString() : whyNot);
  }

  void refresh() {
    const Edit* edit = repairs_.shown();
    const bool isBusy = repairs_.isBusy();
    const bool hasSides = !isBusy && edit && edit->after && edit->after != edit->before;
    for (QPushButton* side : {before_, after_}) {
      enable(side, hasSides, "No edit has changed the graph.");
      side->setChecked(hasSides && repairs_.showsBefore() == (side == before_));
    }
    enable(undo_, !repairs_.done().empty(), "There is no edit to undo.");
    enable(redo_, !repairs_.undone().empty(), "No edit has been undone.");
    enable(export_, repairs_.canExport(), "There is no change to export.");
    cancel_->setVisible(isBusy);
    progress_->setVisible(isBusy);
    offerProof(edit && !isBusy ? targetNotRunOn(*edit) : nullptr);
    describe();
  }

  void offerProof(const NamedTarget* target) {
    prove_->setVisible(target != nullptr);
    if (target == nullptr) return;
    const std::optional<Obstacle> obstacle = whyNotTried(target->name);
    const bool isPossible = !obstacle || needsInstall(obstacle);
    prove_->setText(needsInstall(obstacle) ? "Install and Prove" : "Prove Again");
    prove_->setEnabled(isPossible);
    prove_->setToolTip(plainTooltip(isPossible
                                        ? "Run the proof again, on the real " + displayText(target->name) + " too"
                                        : QString::fromStdString(obstacle->reason)));
  }

  void describe() {
    cards_->clear();
    if (repairs_.isBusy())
      return cards_->add(repairs_.task() + "…", theme().text)
          .paragraph("The proof runs the old model beside the new one.");
    if (repairs_.shown() && ship_.workspace.document()) return Report(*cards_, ship_).write(*repairs_.shown());
    cards_->add("No changes", theme().text)
        .paragraph(
            "Press Fix on a finding, or cut and fold the model from the Edit menu. What changes, its cost and the "
            "proof "
            "are shown here. No file is written until you export.");
  }

  ShipParts ship_;
  RepairController& repairs_;
  CardList* cards_ = new CardList("repairText", "What changed, and the proof");
  QProgressBar* progress_ = new QProgressBar;
  QBoxLayout* actions_ = new QHBoxLayout;
  QPushButton* before_ = nullptr;
  QPushButton* after_ = nullptr;
  QPushButton* undo_ = nullptr;
  QPushButton* redo_ = nullptr;
  QPushButton* export_ = nullptr;
  QPushButton* prove_ = nullptr;
  QPushButton* cancel_ = nullptr;
};

}  // namespace

QWidget* makeRepairPanel(const ShipParts& ship) { return new RepairPanel(ship); }

}  // namespace opscope
