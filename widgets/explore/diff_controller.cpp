#include "widgets/explore/diff_controller.hpp"

#include <QWidget>

#include "core/formats/open.hpp"
#include "core/workbench/compare/diffing.hpp"
#include "widgets/menus/model_choice.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "diff";

/// Without the sizes that the user gave its inputs, which the other model has not got.
Document asOpened(const Document& document) { return {.graph = document.graph, .nodes = reportNodes(*document.graph)}; }

bool isOf(const std::shared_ptr<const Document>& document, const std::shared_ptr<const Document>& model) {
  return document && model && document->graph == model->graph;
}

}  // namespace

DiffController::DiffController(Workspace& workspace, QWidget& window)
    : QObject(&window), workspace_(workspace), window_(window) {
  connect(&workspace, &Workspace::documentChanged, this, &DiffController::followDocument);
}

void DiffController::diffWith(const QString& path) {
  if (!workspace_.showsFile()) return;
  workspace_.withdraw(kTopic);
  busyWith_ = workspace_.document()->graph;
  const auto work = [this, first = workspace_.document(), path](const std::stop_token& stop) -> std::function<void()> {
    try {
      const auto second = openDocument(path.toStdString(), stop);
      const auto diff = std::make_shared<const ModelDiff>(diffModels(asOpened(*first), *second, 0, stop));
      return [this, result = Result{first, second, diff}] { finish(result); };
    } catch (const SeveralModels& several) {
      return [this, paths = several.paths()] { askWhich(paths); };
    }
  };
  job_.start(work, [this](const QString& message) {
    finish(result_);
    workspace_.post({kTopic, "There is no diff: " + message, true});
  });
  emit changed();
}

void DiffController::askWhich(const std::vector<std::string>& paths) {
  finish(result_);
  askWhichModel(window_, paths, "Diff", [this](const QString& path) { diffWith(path); });
}

void DiffController::close() { finish(isBusy() ? result_ : Result()); }

void DiffController::finish(const Result& result) {
  job_.cancel();
  busyWith_.reset();
  result_ = result;
  emit changed();
}

bool DiffController::showsSecond() const { return isOf(workspace_.document(), result_.second); }

void DiffController::showSide(bool second) {
  if (!result_.diff || second == showsSecond()) return;
  const NodeId node = workspace_.selection();
  const NodePairing& pairing = result_.diff->pairing;
  const NodeId partner = node == kNoNode ? kNoNode : (second ? pairing.inSecond : pairing.inFirst)[node];
  workspace_.setDocument(second ? result_.second : result_.first);
  workspace_.select(partner);
}

void DiffController::followDocument() {
  const auto& document = workspace_.document();
  if (isBusy() && (!document || document->graph != busyWith_)) close();
  const bool stays = isOf(document, result_.first) || showsSecond();
  if (stays) (showsSecond() ? result_.second : result_.first) = document;  // its inputs may have new sizes
  if (!stays) result_ = {};
  emit changed();
}

}  // namespace opscope
