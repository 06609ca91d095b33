#include "widgets/live/live_controller.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/tensor/text.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "core/workbench/tracking/replay.hpp"

namespace opscope {
namespace {

constexpr int kFiguresEveryMs = 400;
constexpr auto kProblemTopic = "live";
constexpr auto kRuntimeTopic = "runtime";
constexpr auto kDemoTopic = "demo";
constexpr auto kWarningTopic = "source";
constexpr size_t kMostWarningsShown = 3;

}  // namespace

LiveController::LiveController(Workspace& workspace) : workspace_(workspace), session_(std::in_place, listener()) {
  connect(&workspace, &Workspace::documentChanged, this, [this] {
    if (!workspace_.showsFile()) return;
    workspace_.withdraw(kDemoTopic);
    workspace_.withdraw(kProblemTopic);
    if (settings_.saved) {
      settings_.source = beforeSavedFrame_.source;
      leaveSavedFrame();
    }
    pause();
  });
}

LiveListener LiveController::listener() {
  const auto onGuiThread = [this](const std::function<void()>& action) {
    QMetaObject::invokeMethod(this, action, Qt::QueuedConnection);
  };
  return {
      .documentChanged =
          [this, onGuiThread](const auto& document) { onGuiThread([this, document] { showDocument(document); }); },
      .frameReady =
          [this, onGuiThread](std::shared_ptr<const LiveFrame> frame) {
            const std::scoped_lock lock(mutex_);
            if (!std::exchange(newest_, std::move(frame))) onGuiThread([this] { takeFrame(); });
          },
      .failed = [this,
                 onGuiThread](const LiveProblem& problem) { onGuiThread([this, problem] { showProblem(problem); }); },
      .warned = sourceWarning(),
  };
}

SourceWarning LiveController::sourceWarning() {
  return [this](const std::string& warning) {
    QMetaObject::invokeMethod(
        this, [this, warning] { showWarning(warning); }, Qt::QueuedConnection);
  };
}

void LiveController::showWarning(const std::string& warning) {
  if (std::ranges::count(warnings_, warning) > 0) return;
  warnings_.push_back(warning);
  const size_t shown = std::min(warnings_.size(), kMostWarningsShown);
  std::string text = joined({warnings_.end() - static_cast<ptrdiff_t>(shown), warnings_.end()}, " ");
  if (shown < warnings_.size()) text += fmt::format(" The log has {} more.", warnings_.size() - shown);
  workspace_.post({kWarningTopic, QString::fromStdString(text), true});
}

void LiveController::forgetWarnings() {
  warnings_.clear();
  workspace_.withdraw(kWarningTopic);
}

void LiveController::start(const LiveSettings& settings, bool tracks) {
  settings_ = settings;
  isPaused_ = !tracks;
  findCameras();
  apply();
}

void LiveController::findCameras() {
  const auto found = [this](const std::vector<CameraInfo>& cameras) {
    cameras_ = cameras;
    hasListedCameras_ = true;
    if (settings_.source.source.empty()) return apply();
    emit stateChanged();
  };
  cameraSearch_.start([found](std::stop_token) { return [found, cameras = listCameras()] { found(cameras); }; },
                      [found](const QString& message) {
                        spdlog::warn("The cameras cannot be listed: {}", message.toStdString());
                        found({});
                      });
  hasListedCameras_ = false;
}

void LiveController::change(const std::function<void(LiveSettings&)>& edit) {
  const LiveSettings old = settings_;
  edit(settings_);
  if (settings_.run.backend != old.run.backend) workspace_.withdraw(kRuntimeTopic);
  if (settings_.pipeline != old.pipeline) settings_.thresholds.reset();
  if (settings_.source.source != old.source.source) {
    if (settings_.saved) leaveSavedFrame();
    sourceIsOurGuess_ = false;
    workspace_.withdraw(kDemoTopic);
    forgetWarnings();
  }
  apply();
}

bool LiveController::leaveFailedRuntime(const QString& message) {
  const std::string failed = settings_.run.backend;
  const std::optional<ChosenRuntime> chosen = findRuntime(failed);
  if (!chosen || !chosen->runtime->isInstallable()) return false;
  const auto use = [this](const std::string& backend) {
    change([&](LiveSettings& settings) { settings.run.backend = backend; });
  };
  use("auto");
  const QString cause = message.trimmed();
  workspace_.post({kRuntimeTopic,
                   cause + (cause.endsWith('.') ? "" : ".") + " The backend is now auto.",
                   true,
                   {{"Go back to it", [use, failed] { use(failed); }}}});
  return true;
}

void LiveController::replay(const Replay& replay) {
  if (!settings_.saved) beforeSavedFrame_ = settings_;
  const TrackSettings& with = replay.settings;
  settings_ = {.pipeline = replay.pipelineName,
               .source = {.source = replay.path},
               .run = with.run,
               .maxHands = with.maxHands,
               .mirrored = with.mirrored,
               .flip = with.flip,
               .saved = replay.saved,
               .thresholds = thresholdsOf(replay.pipeline->recipe)};
  sourceIsOurGuess_ = false;
  sessionHasStarted_ = true;
  workspace_.withdraw(kDemoTopic);
  forgetWarnings();
  if (workspace_.showsFile()) workspace_.setDocument(pipeline_);
  pause();
  apply();
}

/// What the tool bar does not show must not outlast the frame that brought it.
void LiveController::leaveSavedFrame() {
  settings_.saved.reset();
  settings_.thresholds.reset();
  settings_.maxHands = beforeSavedFrame_.maxHands;
  settings_.mirrored = beforeSavedFrame_.mirrored;
  settings_.flip = beforeSavedFrame_.flip;
}

void LiveController::step(int frames) {
  if (!isPaused_) return pause();
  if (!showsModel()) session_->step(frames);
}

void LiveController::setWantsInputs(const QObject* viewer, bool wants) {
  const bool wanted = !inputViewers_.empty();
  std::erase(inputViewers_, viewer);
  if (wants) inputViewers_.push_back(viewer);
  if (wanted == inputViewers_.empty()) session_->setKeepsInputs(!wanted);
}

void LiveController::apply() {
  const bool needsSource = settings_.source.source.empty();
  if (!isPaused_ && needsSource && hasListedCameras_) {
    if (cameras_.empty()) return playDemo("No camera was found.");
    settings_.source.source = cameras_.front().device;
    sourceIsOurGuess_ = true;
  }
  // A paused frame follows the settings too, while it is on show.
  if ((!isPaused_ || (sessionHasStarted_ && !showsModel())) && !settings_.source.source.empty()) {
    sessionHasStarted_ = true;
    workspace_.withdraw(kProblemTopic);
    settings_.source.playback = true;
    session_->apply(settings_);
    if (std::exchange(hasFailed_, false)) session_->retry();
  }
  emit stateChanged();
}

void LiveController::playDemo(const QString& why) {
  change([](LiveSettings& settings) { settings.source.source = "demo"; });
  const auto lookAgain = [this] {
    workspace_.withdraw(kDemoTopic);
    settings_.source.source.clear();
    findCameras();
  };
  workspace_.post({kDemoTopic, why + " The demo is playing instead.", false, {{"Look again", lookAgain}}});
}

void LiveController::pause() {
  isPaused_ = true;
  frame_ && !showsModel() ? session_->pauseOn(*frame_) : session_->setPaused(true);
  emit stateChanged();
}

void LiveController::resume() {
  isPaused_ = false;
  sinceFigures_.invalidate();
  if (workspace_.showsFile()) workspace_.setDocument(pipeline_);
  apply();
  session_->setPaused(false);
}

SourceSettings LiveController::lendSource() {
  session_.emplace(listener());
  session_->setKeepsInputs(!inputViewers_.empty());
  sessionHasStarted_ = false;
  SourceSettings source = settings_.source;
  if (source.source.empty()) source.source = cameras_.empty() ? "demo" : cameras_.front().device;
  source.playback = true;
  return source;
}

void LiveController::showDocument(std::shared_ptr<const Document> document) {
  pipeline_ = std::move(document);
  if (!workspace_.showsFile()) workspace_.setDocument(pipeline_);
}

void LiveController::showProblem(const LiveProblem& problem) {
  if (!session_->hasFailed(problem.origin)) return;  // the settings changed while the problem was on its way
  const QString message = QString::fromStdString(problem.message);
  const bool isSource = problem.origin == LiveProblem::Origin::Source;
  if (isSource && sourceIsOurGuess_) return playDemo(message);
  // Where a runtime throws at a node, that is what the user came to see.
  if (!isSource && problem.nodes.empty() && leaveFailedRuntime(message)) return;
  hasFailed_ = true;
  Notice notice{kProblemTopic, message, true, {{isSource ? "Reconnect" : "Try again", [this] { resume(); }}}};
  if (isSource && settings_.source.source != "demo") {
    notice.actions.push_back(
        {"Play the demo", [this] { change([](LiveSettings& next) { next.source.source = "demo"; }); }});
  } else if (!isSource && !settings_.run.fallback) {
    notice.actions.push_back(
        {"Allow fallback", [this] { change([](LiveSettings& next) { next.run.fallback = true; }); }});
  }
  workspace_.post(notice);
  if (!workspace_.showsFile()) {
    workspace_.setTimes(nullptr);
    if (!problem.nodes.empty()) workspace_.select(problem.nodes.front());
  }
  emit stateChanged();
}

void LiveController::takeFrame() {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const LiveFrame> frame = std::exchange(newest_, nullptr);
  lock.unlock();
  const bool isNewPlan = !frame_ || frame->steps != frame_->steps;
  const int64_t dropped = std::max<int64_t>(frame->droppedFrames - (frame_ ? frame_->droppedFrames : 0), 0);
  frame_ = std::move(frame);
  sourceIsOurGuess_ = false;
  if (frame_->document != pipeline_) showDocument(frame_->document);
  FrameTimes times{.totalMs = frame_->trackMs, .stepMs = frame_->stepMs, .dropped = dropped};
  for (const StageTime& stage : frame_->stages) times.stageRuns.push_back(stage.runs);
  timeKeeper_.add(*frame_->document, frame_->steps, frame_->settings.run, std::move(times));
  emit frameArrived();
  if (isNewPlan || isPaused_ || !sinceFigures_.isValid() || sinceFigures_.hasExpired(kFiguresEveryMs)) publishFigures();
}

void LiveController::publishFigures() {
  sinceFigures_.start();
  if (workspace_.document() == frame_->document) workspace_.setTimes(timeKeeper_.times(*frame_->document));
  emit figuresChanged();
}

}  // namespace opscope
