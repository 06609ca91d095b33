#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/capture/frame_source.hpp"
#include "core/hands/hand.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/pipelines/pipeline.hpp"
#include "core/workbench/tracking/stage_run.hpp"
#include "core/workbench/tracking/thresholds.hpp"

namespace opscope {

struct SavedFrame;

struct LiveSettings {
  std::string pipeline = "mediapipe-full";  ///< a name or a file
  SourceSettings source;
  RunSettings run;
  int maxHands = 2;
  bool mirrored = false;  ///< the source is already a mirror image
  bool flip = false;      ///< flip each frame before the models see it, as TF.js's flipHorizontal does
  /// Plays in the place of the source, always from its own tracking state.
  std::shared_ptr<const SavedFrame> saved;
  std::optional<Thresholds> thresholds;  ///< in the place of the pipeline's own

  bool operator==(const LiveSettings&) const = default;
};

struct StageTime {
  std::string name;
  double ms = 0;  ///< 0 where the stage did not run on this frame
  int runs = 0;   ///< a stage may run once for each hand
};

/// All that came of one frame. Immutable.
struct LiveFrame {
  Frame frame;
  std::vector<Hand> hands;
  std::shared_ptr<const Document> document;  ///< the pipeline; the same object until its graph or shapes change
  /// The steps of all stages, with the document's node ids. The same object until the plan changes.
  std::shared_ptr<const std::vector<StepInfo>> steps;
  std::vector<double> stepMs;  ///< summed over the hands; negative where the step did not run on this frame
  std::vector<StageTime> stages;
  double trackMs = 0;
  int64_t droppedFrames = 0;  ///< since the source was opened
  std::string sourceName;
  std::string backend;  ///< with "auto" resolved
  int threads = 1;

  LiveSettings settings;
  std::shared_ptr<const Pipeline> pipeline;
  TrackingState stateBefore;
  std::vector<hands::Region> cropped;  ///< the squares that the landmark model was shown
  std::vector<StageRun> stageRuns;     ///< empty unless the session keeps inputs
  bool canStepBack = false;
  bool canStepOn = false;
};

struct LiveProblem {
  enum class Origin : uint8_t { Source, Pipeline };
  Origin origin = Origin::Source;
  std::string message;
  std::vector<NodeId> nodes;  ///< of the newest document, where nodes are to blame
};

/// How far the source has got, which may be well ahead of tracking.
struct CaptureProgress {
  int64_t frames = 0;      ///< since it was opened, whether or not they were tracked
  bool isResting = false;  ///< paused, with no frame under way
};

/// Called on the session's own threads.
struct LiveListener {
  std::function<void(std::shared_ptr<const Document>)> documentChanged;  ///< also where there is no frame to track
  std::function<void(std::shared_ptr<const LiveFrame>)> frameReady;
  std::function<void(LiveProblem)> failed;  ///< the session then waits for `apply` or `retry`
  SourceWarning warned;
};

/// Captures on one thread and tracks on another. The newest frame wins. No member but the destructor blocks.
class LiveSession {
 public:
  explicit LiveSession(LiveListener listener);
  /// Stops at the next step of any inference under way. No callback follows.
  ~LiveSession();

  /// Starts, or changes whatever differs from the last settings.
  void apply(const LiveSettings& settings);
  /// Opens again whatever has failed.
  void retry();
  /// False once that part has been started again, which makes its earlier problem stale.
  bool hasFailed(LiveProblem::Origin origin) const;
  CaptureProgress captureProgress() const;
  void setPaused(bool paused);
  /// Pauses, and goes back to this frame where later ones are already under way.
  void pauseOn(const LiveFrame& shown);
  /// While paused, goes on or back by this many frames. A frame that was tracked before gets the crops that it had.
  void step(int frames);
  /// Goes to this frame of a file, and plays on from there unless paused.
  void seek(int64_t position);
  /// Whether frames come with their `stageRuns`. A paused frame comes again, with them.
  void setKeepsInputs(bool keeps);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace opscope
