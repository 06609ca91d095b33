#include "widgets/compare/compare_controller.hpp"

#include <QFileInfo>
#include <cmath>

#include "core/runtime/node_error.hpp"
#include "core/workbench/compare/frozen_input.hpp"
#include "widgets/runtimes/backend_box.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "compare";

/// A node with several outputs is marked by its worst.
NodeMarks marksOf(const Comparison& comparison, size_t nodeCount) {
  NodeMarks marks(nodeCount);
  for (const TensorComparison& tensor : comparison.tensors) {
    const Difference& difference = tensor.difference;
    NodeMark& mark = marks[tensor.tensor.node];
    if (mark.text.isEmpty() || severityOf(difference) > mark.severity)
      mark = {(isWrong(difference) ? "✗ Δ " : "Δ ") + differenceText(difference), severityOf(difference),
              isWrong(difference)};
  }
  return marks;
}

}  // namespace

QString differenceText(const Difference& difference) {
  if (difference.shapesDiffer) return "other shape";
  if (difference.firstHasNan || difference.secondHasNan) return "NaN";
  return QString::number(difference.relative, 'g', 2);
}

double severityOf(const Difference& difference) {
  constexpr double kDecades = 7;
  return difference.relative > 0 ? std::clamp(1 + std::log10(difference.relative) / kDecades, 0.0, 1.0) : 0;
}

bool isWrong(const Difference& difference) { return !difference.agrees(); }

CompareController::CompareController(Workspace& workspace, LiveController& live, ModelController& model)
    : workspace_(workspace), live_(live), model_(model) {
  connect(&workspace, &Workspace::documentChanged, this, &CompareController::followDocument);
  // The errors stand where the times do, and give way to new ones.
  connect(&model, &ModelController::answered, this, [this] { workspace_.setMarks({}); });
  connect(&live, &LiveController::stateChanged, this, [this] {
    if (live_.isPaused()) return;
    cancel();
    workspace_.setMarks({});
  });
}

void CompareController::followDocument() {
  const auto old = std::exchange(document_, workspace_.document());
  if (hasSameNodes(old.get(), document_.get()) && (!workspace_.showsFile() || old->graph == document_->graph)) return;
  cancel();
  workspace_.withdraw(kTopic);
  show(nullptr);
  profiles_.clear();
  emit profilesChanged();
}

std::function<FrozenInput(const std::stop_token&)> CompareController::freeze() {
  if (model_.graph()) {
    return [graph = model_.graph(), request = model_.freezeInputs()](const std::stop_token& stop) {
      return FrozenInput{{graph, bindRequest(*graph, request(stop))}};
    };
  }
  live_.pause();
  return [settings = live_.settings(), shown = live_.frame(), document = document_](const std::stop_token& stop) {
    if (!shown || !hasSameNodes(shown->document.get(), document.get()))
      fail("There is no frame to freeze. Track hands on a backend that runs, or open a model.");
    const TrackSettings tracking{.maxHands = settings.maxHands, .mirrored = settings.mirrored, .flip = settings.flip};
    return freezeFrame(settings.pipeline, tracking, shown->frame, stop);
  };
}

void CompareController::start(Task task, const Work& work) {
  workspace_.withdraw(kTopic);
  const auto run = [this, work, input = freeze()](const std::stop_token& stop) -> std::function<void()> {
    try {
      return [this, finish = work(input(stop), stop)] {
        cancel();
        finish();
      };
    } catch (const NodeError& error) {
      return [this, message = QString::fromUtf8(error.what()), node = error.nodes.empty() ? kNoNode : error.nodes[0]] {
        blame(message, node);
      };
    }
  };
  job_.start(run, [this](const QString& message) { blame(message, kNoNode); });
  task_ = task;
  emit taskChanged();
}

void CompareController::cancel() {
  job_.cancel();
  task_ = Task::None;
  emit taskChanged();
}

void CompareController::compare(const std::string& first, const std::string& second, const QString& secondModel) {
  show(nullptr);
  const auto on = [run = live_.settings().run](const std::string& backend) {
    RunSettings settings = run;
    settings.backend = backend;
    return settings;
  };
  const QString secondPrefix = secondModel.isEmpty() ? QString() : QFileInfo(secondModel).fileName() + " on ";
  start(Task::Compare, [=, this](const FrozenInput& input, const std::stop_token& stop) {
    const Contender other{secondModel.isEmpty() ? nullptr : openGraph(secondModel.toStdString(), stop), on(second)};
    const auto compared = std::make_shared<const Compared>(
        Compared{compareStages(input, on(first), other, stop), backendLabel(QString::fromStdString(first)),
                 secondPrefix + backendLabel(QString::fromStdString(second))});
    return [this, compared] { show(compared); };
  });
}

void CompareController::profile(const std::vector<std::string>& backends) {
  start(Task::Profile,
        [this, backends, settings = live_.settings().run](const FrozenInput& input, const std::stop_token& stop) {
          return [this, columns = profileStages(input, backends, settings, kTimedRuns, stop)] {
            profiles_ = columns;
            emit profilesChanged();
          };
        });
}

void CompareController::show(const std::shared_ptr<const Compared>& compared) {
  compared_ = compared;
  workspace_.setMarks(compared ? marksOf(compared->comparison, document_->nodes.size()) : NodeMarks());
  emit comparedChanged();
}

void CompareController::blame(const QString& message, NodeId node) {
  cancel();
  workspace_.post({kTopic, "Stopped: " + message, true});
  if (node != kNoNode) workspace_.select(node);
}

}  // namespace opscope
