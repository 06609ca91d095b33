#include "widgets/repair/repair_controller.hpp"

#include <QFileInfo>
#include <QMessageBox>
#include <QPushButton>

#include "core/tensor/text.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/repair/edit.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/remedy_offers.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "repair";

/// The first node that the edit changed, or else the model's new end.
NodeId placeOf(const Edit& edit, const Graph& graph) {
  if (!edit.repair) return kNoNode;
  const auto idOf = [](const Graph& within, const std::string& name) {
    const auto node = std::ranges::find(within.nodes, name, &Node::name);
    return node == within.nodes.end() ? kNoNode : static_cast<NodeId>(node - within.nodes.begin());
  };
  for (const rewrite::Change& change : edit.repair->changes) {
    if (const NodeId id = idOf(graph, change.node); id != kNoNode) return id;
  }
  const Graph& before = *edit.repair->original;
  const Graph& after = *edit.repair->graph;
  for (const auto ends : {&Graph::inputs, &Graph::outputs}) {
    for (const Endpoint& end : after.*ends) {
      const std::string& name = after.node(end.tensor.node).name;
      const auto isSame = [&](const Endpoint& old) { return before.node(old.tensor.node).name == name; };
      if (std::ranges::none_of(before.*ends, isSame)) return idOf(graph, name);
    }
  }
  return kNoNode;
}

}  // namespace

RepairController::RepairController(Workspace& workspace, QWidget& window) : workspace_(workspace), window_(window) {
  connect(&workspace, &Workspace::documentChanged, this, &RepairController::followDocument);
}

void RepairController::fix(const NamedTarget& target, const Finding& finding) {
  start(QString("Fix %1 for %2").arg(titleOf(finding), displayText(target.name)),
        [target, finding](Edit& edit, const std::string& newTitle, const std::stop_token& stop) {
          fixFindings(edit, target, {finding}, false, newTitle, stop);
        });
}

void RepairController::fixAll(const NamedTarget& target, const std::vector<Finding>& findings) {
  start("Fix all for " + displayText(target.name),
        [target, findings](Edit& edit, const std::string& newTitle, const std::stop_token& stop) {
          fixFindings(edit, target, findings, true, newTitle, stop);
        });
}

void RepairController::rewrite(const QString& title, const RepairRequest& request) {
  start(title, [request](Edit& edit, const std::string& newTitle, const std::stop_token& stop) {
    rewriteModel(edit, request, newTitle, stop);
  });
}

void RepairController::start(const QString& title, const Work& work) {
  if (!canEdit()) return;
  const auto before = workspace_.document();
  // Views tell documents apart by their titles, so each step of the history has its own.
  const QString newTitle =
      QString("%1 (edit %2)")
          .arg(displayText((done_.empty() ? before : done_.front()->before)->title), QString::number(done_.size() + 1));
  task_ = title;
  workspace_.withdraw(kTopic);
  editing_.start(
      [this, title, before, newTitle, work](const std::stop_token& stop) {
        auto edit = std::make_shared<Edit>(Edit{.title = title.toStdString(), .before = before});
        work(*edit, newTitle.toStdString(), stop);
        return [this, edit] { finish(edit); };
      },
      [this, title](const QString& message) {
        cancel();
        workspace_.post({kTopic, QString("%1: %2").arg(title, message), true});
      });
  emit changed();
  emit reportWanted();
}

void RepairController::proveAgain() {
  if (isBusy() || shown() == nullptr) return;
  const std::shared_ptr<const Edit> old = attempt_ ? attempt_ : done_.back();
  task_ = "Prove again: " + displayText(old->title);
  workspace_.withdraw(kTopic);
  editing_.start(
      [this, old](const std::stop_token& stop) {
        return [this, old, edit = std::make_shared<const Edit>(provedAgain(*old, stop))] {
          std::ranges::replace(done_, old, edit);
          if (attempt_ == old) attempt_ = edit;
          if (exported_ == old) exported_ = edit;
          cancel();
          if (edit->after && edit->repair && edit->repair->proof.isDisproved())
            workspace_.post({kTopic,
                             "The edit does not pass the proof on the real runtime.",
                             true,
                             {{"Undo it", [this] { undo(); }}}});
        };
      },
      [this](const QString& message) {
        cancel();
        workspace_.post({kTopic, "The proof was not run again: " + message, true});
      });
  emit changed();
}

void RepairController::finish(const std::shared_ptr<const Edit>& edit) {
  task_.clear();
  if (edit->after) {
    done_.push_back(edit);
    undone_.clear();
    showSide(false);
  } else {
    attempt_ = edit;
    emit changed();
  }
  emit reportWanted();
}

void RepairController::cancel() {
  editing_.cancel();
  task_.clear();
  emit changed();
}

const Edit* RepairController::shown() const { return attempt_ || done_.empty() ? attempt_.get() : done_.back().get(); }

std::shared_ptr<const Document> RepairController::current() const {
  if (done_.empty()) return undone_.back()->before;
  return showsBefore_ ? done_.back()->before : done_.back()->after;
}

void RepairController::undo() {
  if (done_.empty()) return;
  undone_.push_back(done_.back());
  done_.pop_back();
  showSide(false);
  workspace_.select(placeOf(*undone_.back(), *seen_->graph));
}

void RepairController::redo() {
  if (undone_.empty()) return;
  done_.push_back(undone_.back());
  undone_.pop_back();
  showSide(false);
}

void RepairController::showSide(bool before) {
  if (done_.empty() && undone_.empty()) return;
  showsBefore_ = before && !done_.empty();
  attempt_.reset();
  seen_ = current();
  workspace_.withdraw(kTopic);
  workspace_.setDocument(seen_);
  if (!done_.empty()) workspace_.select(placeOf(*done_.back(), *seen_->graph));
  cancel();
}

void RepairController::followDocument() {
  const auto document = workspace_.document();
  // A model comes anew when its inputs get sizes, and a pipeline when its frames change theirs.
  const bool isSame =
      document && seen_ &&
      (workspace_.showsFile() ? document->graph == seen_->graph : hasSameNodes(document.get(), seen_.get()));
  if (isSame) return;
  cancel();
  if (!hasUnexportedChanges() || done_.back() == givenUp_) return forget();
  askToDiscard([this] { forget(); }, [] {});
}

void RepairController::forget() {
  done_.clear();
  undone_.clear();
  attempt_ = exported_ = givenUp_ = nullptr;
  showsBefore_ = false;
  seen_ = workspace_.document();
  workspace_.withdraw(kTopic);
  emit changed();
}

bool RepairController::mayClose() {
  if (!hasUnexportedChanges()) return true;
  const auto close = [this] {
    forget();
    QMetaObject::invokeMethod(&window_, &QWidget::close, Qt::QueuedConnection);
  };
  askToDiscard(close, close);
  return false;
}

void RepairController::whenSafeToLeave(const Then& then) {
  if (!hasUnexportedChanges()) return then();
  const auto giveUp = [this, edit = done_.back(), then] {
    givenUp_ = edit;
    then();
  };
  askToDiscard(giveUp, then);
}

void RepairController::askToDiscard(const Then& discarded, const Then& exported) {
  if (question_) return;
  givenUp_.reset();
  QMessageBox* box =
      makeQuestion(window_, "Discard the changes?",
                   "The changes to " + displayText(done_.front()->before->title) + " have not been exported.");
  const QPushButton* save = box->addButton("Export…", QMessageBox::AcceptRole);
  const QPushButton* discard = box->addButton("Discard them", QMessageBox::DestructiveRole);
  box->setDefaultButton(box->addButton("Keep editing", QMessageBox::RejectRole));
  connect(box, &QDialog::finished, this, [this, box, save, discard, discarded, exported] {
    question_.clear();
    if (box->clickedButton() == discard) return discarded();
    showSide(false);
    if (box->clickedButton() == save) exportAnd(exported);
  });
  question_ = box;
  box->open();
}

Edits RepairController::exportable() const {
  if (!attempt_ || !attempt_->pipeline) return done_;
  const auto& models = attempt_->pipeline->models;
  const auto isWrong = [](const PipelineRepair::Model& model) {
    return model.repair && model.repair->proof.isDisproved();
  };
  return std::ranges::any_of(models, isWrong) ? Edits{} : Edits{attempt_};
}

void RepairController::exportAnd(const Then& then) {
  if (!canExport()) return;
  const Edits edits = exportable();
  const auto chosen = [this, edits, then](const QString& path) { exportTo({edits, path, then}); };
  const FileType* type = singleFileOf(edits);
  if (type == nullptr) return askWhereToExport(window_, chosen);
  const QString name = QFileInfo(displayText(edits.front()->before->title)).baseName() + "-edited";
  askWhereToExport(window_, displayText(type->name), name + displayText(type->extension), chosen);
}

void RepairController::exportTo(const Export& order) {
  exporting_.start(
      [this, order](const std::stop_token&) -> std::function<void()> {
        const std::vector<WrittenFile> files = filesOf(order.edits);
        const Destination destination{order.path.toStdString(), sourcesOf(order.edits), order.mayReplace};
        if (const auto inTheWay = filesInTheWay(files, destination); !order.mayReplace && !inTheWay.empty())
          return [this, order, inTheWay] {
            askToReplace(window_, inTheWay, [this, order] { exportTo({order.edits, order.path, order.then, true}); });
          };
        return [this, order, paths = exportFiles(files, destination)] {
          exported_ = order.edits.back();
          const QString folder = QFileInfo(QString::fromStdString(paths.front())).absolutePath();
          workspace_.post(
              {.topic = kTopic, .text = QString("Exported %1 to %2.").arg(fileNamesOf(paths), folder), .isNews = true});
          order.then();
        };
      },
      [this](const QString& message) {
        workspace_.post({kTopic, "Nothing was exported: " + message, true});
      });
}

void RepairController::saveStandIns(const KernelStandIns& standIns, const std::string& kernel) {
  const WrittenFile file = standIns.file({kernel});
  const QString name = displayText(file.name);
  askWhereToSave(window_, "Save " + name, "*." + QFileInfo(name).suffix(), name, [this, file](const QString& path) {
    try {
      writeFileAtomically(path.toStdString(), file.bytes);
      workspace_.post({.topic = kTopic, .text = "Saved " + path + '.', .isNews = true});
    } catch (const std::exception& error) {
      workspace_.post({kTopic, "Nothing was saved: " + displayText(error.what()), true});
    }
  });
}

QString loadingCode(const KernelStandIns& standIns) {
  return QString::fromStdString(joined(standIns.loadingLines(), "\n"));
}

}  // namespace opscope
