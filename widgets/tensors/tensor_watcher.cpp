#include "widgets/tensors/tensor_watcher.hpp"

#include "widgets/model/model_controller.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr qint64 kShortestRestMs = 120;
/// So that watching takes at most a quarter of one core.
constexpr qint64 kRestPerWork = 3;

/// The run's backend, for its values. Ours get one thread, to leave the others to the run. A real TensorFlow.js keeps
/// its threads, since another number would start another Node.
RunSettings probeSettings(RunSettings settings) {
  if (settings.backend == "auto") settings.backend = backendNames().front();
  if (std::ranges::count(backendNames(), settings.backend) > 0) settings.threads = 1;
  settings.fallback = true;
  return settings;
}

}  // namespace

TensorWatcher::TensorWatcher(Workspace& workspace, LiveController& live, ModelController& model)
    : workspace_(workspace), live_(live), model_(model) {
  rest_.setSingleShot(true);
  connect(&rest_, &QTimer::timeout, this, [this] {
    isBusy_ = false;
    if (isStale_) refresh();
  });
  connect(&live, &LiveController::frameArrived, this, &TensorWatcher::followFrame);
  connect(&live, &LiveController::stateChanged, this, &TensorWatcher::followFrame);
  connect(&model, &ModelController::resultChanged, this, [this] {
    if (workspace_.showsFile() && choice_.tensor && choice_.tensor.node < std::ssize(workspace_.document()->nodes) &&
        !isKnownWithoutRun(*workspace_.document(), choice_.tensor))
      refresh();
  });
}

void TensorWatcher::setActive(bool active) {
  if (std::exchange(isActive_, active) != active) watch(choice_);
}

void TensorWatcher::watch(const Choice& choice) {
  choice_ = choice;
  job_.cancel();
  rest_.stop();
  isBusy_ = false;
  probe_ = std::make_shared<TensorProbe>();  // a cancelled reading may still be using the last
  frame_ = watchesPipeline() ? live_.frame() : nullptr;
  live_.setWantsInputs(this, watchesPipeline());
  show({.text = "Reading…"});
  refresh();
}

bool TensorWatcher::watchesPipeline() const {
  const auto& document = workspace_.document();
  return isActive_ && document && !workspace_.showsFile() && choice_.tensor &&
         choice_.tensor.node < std::ssize(document->nodes) && !isKnownWithoutRun(*document, choice_.tensor);
}

bool TensorWatcher::isFlowing() const { return workspace_.showsFile() ? model_.isRunning() : !live_.isPaused(); }

void TensorWatcher::followFrame() {
  if (!watchesPipeline() || !live_.frame()) return;
  const auto ran = [stage = sectionOf(*workspace_.document(), choice_.tensor.node)](const LiveFrame& frame) {
    return !runsOfStage(frame.stageRuns, stage).empty();
  };
  // A stage that runs on some frames only would flicker, so its last run stays while frames flow.
  if (isFlowing() && frame_ && ran(*frame_) && !ran(*live_.frame())) return;
  frame_ = live_.frame();
  refresh();
}

void TensorWatcher::refresh() {
  isStale_ = isBusy_;
  if (!isActive_ || isBusy_) return;
  const ProbeOrder order{workspace_.document(), choice_.tensor, choice_.asStored};
  if (!order.document || !order.tensor)
    return show({.text = "Select a node to see its output, its inputs and its weights."});
  if (isKnownWithoutRun(*order.document, order.tensor))
    return read(order, {.text = order.document->graph->node(order.tensor.node).isConstant() ? "the file"
                                                                                            : "constants, at load"});
  workspace_.showsFile() ? readFromModel(order) : readFromPipeline(order);
}

void TensorWatcher::readFromModel(ProbeOrder order) {
  const auto& run = model_.result();
  if (!run || run->document->graph != order.document->graph)
    return show({.text = "This tensor has values once the model has run. Weights, in the list above, need no run.",
                 .needsRun = true});
  order.inputs = run->fed.tensors;
  order.feeds = run->fed.feeds;
  order.settings = probeSettings(run->ranWith);
  read(order, {.text = "the last run, on " + displayText(order.settings.backend)});
}

void TensorWatcher::readFromPipeline(ProbeOrder order) {
  if (!frame_ || frame_->document != order.document || frame_->stageRuns.empty())
    return show({.text = "This tensor has values once a frame has been tracked."});
  const int stage = sectionOf(*order.document, order.tensor.node);
  const std::vector<StageRun> runs = runsOfStage(frame_->stageRuns, stage);
  if (runs.empty()) {
    const Section& section = order.document->sections[stage];
    return show({.text = QString("The %1 stage did not run on this frame. It runs %2.")
                             .arg(displayText(section.name), displayText(section.condition))});
  }
  order.inputs = runs[std::min(choice_.turn, runs.size() - 1)].inputs;
  order.settings = probeSettings(frame_->settings.run);
  const QString text = QString("frame %1, on ").arg(frame_->frame.position) + displayText(order.settings.backend);
  read(order, {.text = text, .turns = runs.size()});
}

void TensorWatcher::read(ProbeOrder order, const Seen& about) {
  isBusy_ = true;
  QElapsedTimer timer;
  timer.start();
  job_.start(
      [this, probe = probe_, order = std::move(order), about, timer](const std::stop_token& stop) {
        Seen seen = about;
        seen.reading = std::make_shared<const TensorReading>(probe->read(order, stop));
        return [this, seen, timer] { finish(seen, timer.elapsed()); };
      },
      [this, timer](const QString& message) { finish({.text = asSentence(message)}, timer.elapsed()); });
}

void TensorWatcher::finish(const Seen& seen, qint64 elapsedMs) {
  rest_.start(isFlowing() ? static_cast<int>(std::max(kShortestRestMs, kRestPerWork * elapsedMs)) : 0);
  show(seen);
}

void TensorWatcher::show(const Seen& seen) {
  seen_ = seen;
  emit seenChanged();
}

}  // namespace opscope
