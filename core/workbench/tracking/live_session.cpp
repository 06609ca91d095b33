#include "core/workbench/tracking/live_session.hpp"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "core/capture/mailbox.hpp"
#include "core/resources/data_paths.hpp"
#include "core/runtime/node_error.hpp"
#include "core/runtime/workers.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/tracking/pipeline_run.hpp"
#include "core/workbench/tracking/restartable_job.hpp"
#include "core/workbench/tracking/saved_frame.hpp"
#include "core/workbench/tracking/tracking_history.hpp"

namespace opscope {
namespace {

/// What the graph is drawn for until a frame arrives.
constexpr Resolution kUsualSize{640, 480};

/// The frames of one opening of a source.
struct Channel {
  Mailbox mailbox;
  std::string sourceName;
  bool isContinuous = true;
  bool canSeek = false;
  bool canStep = false;
  SourceSettings source;
  std::shared_ptr<const SavedFrame> saved;
};

std::unique_ptr<FrameSource> sourceOf(const LiveSettings& settings, const SourceWarning& warn) {
  if (settings.saved) return repeatFrame(settings.saved->frame, settings.saved->sourceName);
  if (isSavedFrame(settings.source.source))
    fail("{} is a saved frame, which brings its own settings. Open it with File > Open.", settings.source.source);
  return openSource(settings.source, dataPath("demo"), warn);
}

TrackSettings trackSettingsOf(const LiveSettings& settings) {
  return {.run = settings.run,
          .maxHands = settings.maxHands,
          .mirrored = settings.mirrored,
          .flip = settings.flip,
          .live = true};
}

const std::string& resolvedBackend(const RunSettings& run) {
  return run.backend == "auto" ? backendNames().front() : run.backend;
}

/// The nodes that keep the pipeline from being planned.
std::vector<NodeId> blamedNodes(const Document& document, const RunSettings& run) {
  const std::vector<std::string>& names = backendNames();
  const size_t backend = std::ranges::find(names, resolvedBackend(run)) - names.begin();
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < std::ssize(document.nodes); ++id) {
    const NodeReport& report = document.nodes[id];
    const bool isMissing = !run.fallback && backend < report.availability.size() &&
                           report.availability[backend].state == Availability::State::Missing;
    if (isMissing || !report.problem.empty()) nodes.push_back(id);
  }
  return nodes;
}

template <typename Callback, typename Value>
void tell(const Callback& callback, Value&& value, const std::stop_token& stop) {
  if (callback && !stop.stop_requested()) callback(std::forward<Value>(value));
}

}  // namespace

class LiveSession::Impl {
 public:
  explicit Impl(LiveListener listener) : listener_(std::move(listener)) {}

  void apply(const LiveSettings& settings) {
    std::unique_lock lock(mutex_);
    std::optional<LiveSettings> old = std::exchange(settings_, settings);
    lock.unlock();
    const bool isNewSource = !old || old->source != settings.source || old->saved != settings.saved;
    if (old) std::tie(old->source, old->saved) = std::tie(settings.source, settings.saved);
    restart(isNewSource, old != settings);
  }

  /// Whatever has failed starts again too.
  void restart(bool source, bool pipeline) {
    if (sourceFailed_.exchange(false) || source) capturing_.restart();
    if (pipelineFailed_.exchange(false) || pipeline) tracking_.restart();
  }

  bool hasFailed(LiveProblem::Origin origin) const {
    return origin == LiveProblem::Origin::Source ? sourceFailed_ : pipelineFailed_;
  }

  CaptureProgress captureProgress() { return read(progress_); }

  void setPaused(bool paused) {
    const std::lock_guard lock(mutex_);
    isPaused_ = paused;
    if (!paused) {
      wantedSteps_ = 0;
      isHolding_ = false;
    }
    changed_.notify_all();
  }

  void pauseOn(const LiveFrame& shown) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(isPaused_, true)) return;
    if (!channel_ || !channel_->canStep || channel_->source != shown.settings.source) return;
    isHolding_ = true;
    if (newestIndex_ != shown.frame.index) deliver(*channel_, shown.frame);
  }

  void step(int frames) {
    const std::lock_guard lock(mutex_);
    if (isPaused_) wantedSteps_ += frames;
    changed_.notify_all();
  }

  void seek(int64_t position) {
    const std::lock_guard lock(mutex_);
    wantedPosition_ = position;
    wantedSteps_ = 0;
    changed_.notify_all();
  }

  void setKeepsInputs(bool keeps) {
    const std::lock_guard lock(mutex_);
    keepsInputs_ = keeps;
    if (keeps && isPaused_ && channel_) channel_->mailbox.repeat();
  }

 private:
  template <typename T>
  T read(const T& member) {
    const std::lock_guard lock(mutex_);
    return member;
  }

  /// False where asked to stop.
  template <typename Condition>
  bool waitUntil(const std::stop_token& stop, const Condition& condition) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, condition);
    return !stop.stop_requested();
  }

  std::shared_ptr<Channel> openChannel(const FrameSource& source, const LiveSettings& settings) {
    const auto channel = std::make_shared<Channel>();
    channel->sourceName = source.name();
    channel->isContinuous = source.isContinuous();
    channel->canSeek = source.canSeek();
    channel->canStep = source.canSeek() || source.isLive();
    channel->source = settings.source;
    channel->saved = settings.saved;
    const std::lock_guard lock(mutex_);
    wantedSteps_ = 0;
    wantedPosition_.reset();
    isHolding_ = false;
    progress_ = {};
    channel_ = channel;
    changed_.notify_all();
    return channel;
  }

  /// Under the mutex.
  void deliver(Channel& channel, Frame frame) {
    newestIndex_ = frame.index;
    newestPosition_ = frame.position;
    channel.mailbox.put(std::move(frame));
  }

  void deliverUnlessHolding(Channel& channel, Frame frame) {
    const std::lock_guard lock(mutex_);
    ++progress_.frames;
    if (!isHolding_) deliver(channel, std::move(frame));
  }

  /// True for a frame that was under way when an earlier one was paused on.
  bool isOvertaken(const Frame& frame) {
    const std::lock_guard lock(mutex_);
    return isHolding_ && frame.index != newestIndex_;
  }

  /// Waits while paused, and seeks where a step is wanted. False where asked to stop.
  bool awaitTurn(FrameSource& source, int64_t sourcePosition, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    progress_.isResting = true;
    changed_.wait(lock, stop, [this] { return !isPaused_ || wantedSteps_ != 0 || wantedPosition_; });
    progress_.isResting = false;
    if (stop.stop_requested()) return false;
    if (wantedSteps_ != 0 || wantedPosition_) {
      source.seek(std::exchange(wantedPosition_, std::nullopt).value_or(newestPosition_) +
                  std::exchange(wantedSteps_, 0));
    } else if (!source.isContinuous() && newestPosition_ != sourcePosition) {
      // A film can spare the frames that a pause has held back, but each image of a folder is to be seen.
      source.seek(newestPosition_ + 1);
    }
    isHolding_ = false;
    return true;
  }

  void capture(const std::stop_token& stop) {
    std::shared_ptr<Channel> channel;
    try {
      const LiveSettings settings = *read(settings_);
      const auto warn = [&](const std::string& warning) { tell(listener_.warned, warning, stop); };
      const std::unique_ptr<FrameSource> source = sourceOf(settings, warn);
      channel = openChannel(*source, settings);
      // Even while paused, a new source shows its first frame.
      while (std::optional<Frame> frame = source->next(stop)) {
        const int64_t position = frame->position;
        deliverUnlessHolding(*channel, std::move(*frame));
        if (!awaitTurn(*source, position, stop)) break;
      }
    } catch (const std::exception& error) {
      sourceFailed_ = !stop.stop_requested();
      tell(listener_.failed, LiveProblem{LiveProblem::Origin::Source, error.what()}, stop);
    }
    if (channel) channel->mailbox.close();
  }

  void track(const std::stop_token& stop) {
    const LiveSettings settings = *read(settings_);
    try {
      load(settings, stop);
      show(settings, size_, stop);
      PipelineRun run(pipeline_, trackSettingsOf(settings));
      run.prepare(size_, stop);
      trackFrames(run, settings, stop);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      LiveProblem problem{LiveProblem::Origin::Pipeline, error.what()};
      if (const auto* atRunTime = dynamic_cast<const NodeError*>(&error)) {
        problem.nodes = atRunTime->nodes;
      } else if (document_) {
        problem.nodes = blamedNodes(*document_, settings.run);
      }
      if (!settings.flip) std::erase_if(problem.nodes, [this](NodeId node) { return isInFlipStage(node); });
      pipeline_.reset();  // the user may mend its file before trying again
      pipelineFailed_ = true;
      tell(listener_.failed, std::move(problem), stop);
    }
  }

  bool isInFlipStage(NodeId node) const {
    if (flipSection_ >= document_->sections.size()) return false;
    const Section& flip = document_->sections[flipSection_];
    return node >= flip.firstNode && node < flip.firstNode + flip.nodeCount;
  }

  void load(const LiveSettings& settings, const std::stop_token& stop) {
    if (pipeline_ && settings.pipeline == pipelineName_ && settings.thresholds == thresholds_) return;
    if (settings.pipeline != pipelineName_) history_ = {};
    document_.reset();
    pipeline_.reset();
    pipeline_ = loadPipeline(settings.pipeline, stop);
    if (settings.thresholds) pipeline_ = withThresholds(*pipeline_, *settings.thresholds);
    pipelineName_ = settings.pipeline;
    thresholds_ = settings.thresholds;
  }

  /// Makes a new document, unless the last one still holds.
  void show(const LiveSettings& settings, Resolution size, const std::stop_token& stop) {
    if (document_ && size == size_ && settings.maxHands == maxHands_) return;
    const TrackerOptions options = trackerOptions(trackSettingsOf(settings), size);
    const std::vector<PipelineStage> stages = pipelineStages(*pipeline_, options);
    std::shared_ptr<const Document> document = pipelineDocument(*pipeline_, stages);
    checkStop(stop);
    document_ = std::move(document);
    flipSection_ = std::ranges::find(stages, &TrackerStages::flip, &PipelineStage::role) - stages.begin();
    size_ = size;
    maxHands_ = settings.maxHands;
    if (listener_.documentChanged) listener_.documentChanged(document_);
  }

  void trackFrames(PipelineRun& run, const LiveSettings& settings, const std::stop_token& stop) {
    // The paused picture is tracked again, so that its hands and times follow the settings.
    if (lastChannel_ && read(isPaused_)) {
      lastFrame_.captured = std::chrono::steady_clock::now();
      trackLastFrame(run, settings, stop);
    }
    std::shared_ptr<Channel> channel;
    while (waitUntil(stop, [&] { return channel_ != channel; })) {
      channel = read(channel_);
      while (std::optional<Frame> frame = channel->mailbox.take(stop)) {
        lastFrame_ = std::move(*frame);
        if (std::exchange(lastChannel_, channel) != channel) history_ = {};
        trackLastFrame(run, settings, stop);
      }
    }
  }

  TrackingState stateBeforeLastFrame() {
    if (lastChannel_->saved) return lastChannel_->saved->state;
    if (!lastChannel_->isContinuous) return {};
    return history_.arriveAt(lastFrame_, lastChannel_->canStep && read(isPaused_));
  }

  void trackLastFrame(PipelineRun& run, const LiveSettings& settings, const std::stop_token& stop) {
    TrackingState before = stateBeforeLastFrame();
    run.setKeepsInputs(read(keepsInputs_));
    const std::span<const Hand> found = run.trackFrom(before, lastFrame_, stop);
    history_.leave(run.state());
    if (isOvertaken(lastFrame_)) return;
    show(settings, {lastFrame_.width(), lastFrame_.height()}, stop);
    LiveFrame result{.frame = lastFrame_,
                     .hands = {found.begin(), found.end()},
                     .document = document_,
                     .steps = run.steps(),
                     .stepMs = run.stepMs(),
                     .trackMs = run.trackMs(),
                     .droppedFrames = lastChannel_->mailbox.dropped(),
                     .sourceName = lastChannel_->sourceName + (lastFrame_.file.empty() ? "" : "/" + lastFrame_.file),
                     .backend = resolvedBackend(settings.run),
                     .threads = settings.run.threads > 0 ? settings.run.threads : Workers::coreCount(),
                     .settings = settings,
                     .pipeline = pipeline_,
                     .stateBefore = std::move(before),
                     .cropped = {run.cropped().begin(), run.cropped().end()},
                     .stageRuns = run.stageRuns(),
                     .canStepBack = lastChannel_->canSeek && lastFrame_.position > 0,
                     .canStepOn = lastChannel_->canStep};
    // A new source does not restart tracking, so `settings` may name an older one.
    result.settings.source = lastChannel_->source;
    result.settings.saved = lastChannel_->saved;
    for (const double ms : run.stageMs()) {
      const size_t stage = result.stages.size();
      result.stages.push_back({document_->sections[stage].name, ms, run.stageRuns(stage)});
    }
    tell(listener_.frameReady, std::make_shared<const LiveFrame>(std::move(result)), stop);
  }

  const LiveListener listener_;
  std::atomic<bool> sourceFailed_ = false;
  std::atomic<bool> pipelineFailed_ = false;

  // Shared under the mutex.
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<LiveSettings> settings_;
  std::shared_ptr<Channel> channel_;
  bool isPaused_ = false;
  bool keepsInputs_ = false;
  int64_t wantedSteps_ = 0;
  std::optional<int64_t> wantedPosition_;
  bool isHolding_ = false;  ///< paused on a given frame, so that later ones are not wanted
  CaptureProgress progress_;
  int64_t newestIndex_ = 0;
  int64_t newestPosition_ = 0;

  // The tracking thread's own, kept from one run of its job to the next.
  std::string pipelineName_;
  std::optional<Thresholds> thresholds_;
  std::shared_ptr<const Pipeline> pipeline_;
  std::shared_ptr<const Document> document_;
  size_t flipSection_ = 0;  ///< past the last section where there is none
  Resolution size_ = kUsualSize;
  int maxHands_ = 0;
  Frame lastFrame_;
  TrackingHistory history_;
  std::shared_ptr<Channel> lastChannel_;

  RestartableJob capturing_{[this](std::stop_token stop) { capture(stop); }};
  RestartableJob tracking_{[this](std::stop_token stop) { track(stop); }};
};

LiveSession::LiveSession(LiveListener listener) : impl_(std::make_unique<Impl>(std::move(listener))) {}
LiveSession::~LiveSession() = default;

void LiveSession::apply(const LiveSettings& settings) { impl_->apply(settings); }
void LiveSession::retry() { impl_->restart(false, false); }
bool LiveSession::hasFailed(LiveProblem::Origin origin) const { return impl_->hasFailed(origin); }
CaptureProgress LiveSession::captureProgress() const { return impl_->captureProgress(); }
void LiveSession::setPaused(bool paused) { impl_->setPaused(paused); }
void LiveSession::pauseOn(const LiveFrame& shown) { impl_->pauseOn(shown); }
void LiveSession::step(int frames) { impl_->step(frames); }
void LiveSession::seek(int64_t position) { impl_->seek(position); }
void LiveSession::setKeepsInputs(bool keeps) { impl_->setKeepsInputs(keeps); }

}  // namespace opscope
