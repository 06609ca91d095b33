#include <fmt/core.h>

#include <csignal>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/interruptible.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "app/cli/timing_output.hpp"
#include "core/capture/camera.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/picture/recorder.hpp"
#include "core/workbench/picture/result_lines.hpp"
#include "core/workbench/tracking/replay.hpp"

namespace opscope::cli {
namespace {

std::string textLine(const TrackedFrame& tracked) {
  std::string line = fmt::format("frame {:<5} {:7.2f} ms", tracked.frame.position, tracked.ms);
  if (!tracked.frame.file.empty()) line += "  " + printableLine(tracked.frame.file);
  for (const Hand& hand : tracked.hands) {
    line += fmt::format("  | {}, wrist at {:.1f},{:.1f}, score {:.2f}, gesture {}",
                        hand.handedness ? handednessName(*hand.handedness) : "Hand", hand.landmarks[0].x,
                        hand.landmarks[0].y, hand.score, gestureName(hand.gesture));
  }
  return tracked.hands.empty() ? line + "  | no hand" : line;
}

Resolution parseResolution(const std::string& text) {
  if (text.empty()) return {};
  const size_t cross = text.find('x');
  const int64_t width = parseInteger(text.substr(0, cross)).value_or(0);
  const int64_t height = cross == std::string::npos ? 0 : parseInteger(text.substr(cross + 1)).value_or(0);
  if (std::min(width, height) < 1 || std::max(width, height) > 16384)
    fail("--resolution takes a size such as 1280x720, not '{}'", text);
  return {static_cast<int>(width), static_cast<int>(height)};
}

/// Prints each frame's line, and keeps what the options ask to save of the last.
class Reporter {
 public:
  explicit Reporter(const Arguments& arguments)
      : asJson_(arguments.has("--json")),
        framePath_(arguments.text("--save-frame")),
        cropsPath_(arguments.text("--crops")) {
    const std::string videoPath = arguments.text("--record");
    for (const std::string& path : {framePath_, cropsPath_, videoPath})
      refuseToOverwrite(arguments.text("SOURCE"), path);
    if (!arguments.has("--record")) return;
    recorder_.emplace(videoPath, "");
    // A reader that leaves, as head does, is then an error, after which the video is finished.
    std::signal(SIGPIPE, SIG_IGN);
  }
  bool wantsCrops() const { return !cropsPath_.empty(); }

  void report(const TrackedFrame& tracked) {
    if (!std::exchange(hasNoted_, true)) printTimingNote(tracked.run.timing());
    printLine(asJson_ ? handsLine(tracked.frame, tracked.ms, tracked.run.timing(), tracked.hands) : textLine(tracked));
    flushResults();
    if (recorder_) record(tracked);
    if (wantsCrops()) crops_ = cropsOf(*tracked.run.pipeline(), tracked.run.stageRuns());
    if (framePath_.empty()) return;
    last_ = frameToSave(tracked);
    pipeline_ = tracked.run.pipeline();
  }

  /// Keeps what was recorded before a source failed.
  void finishRecording() {
    if (recorder_ && started_) recorder_->finish();
  }

  void save() {
    if (recorder_) recorder_->finish();
    if (pipeline_) writeSavedFrame(framePath_, last_, *pipeline_);
    if (!wantsCrops()) return;
    std::vector<NamedTensor> arrays;
    arrays.reserve(crops_.size());
    for (const Crop& crop : crops_) arrays.push_back({crop.name, crop.tensor});
    writeNpz(cropsPath_, arrays);
  }

 private:
  /// A camera drops the frames that tracking has no time for, so its video follows the clock.
  void record(const TrackedFrame& tracked) {
    const Frame& frame = tracked.frame;
    if (!started_) started_ = frame.captured;
    const double seconds = tracked.run.settings().live
                               ? std::chrono::duration<double>(frame.captured - *started_).count()
                           : frame.rate > 0 ? static_cast<double>(frame.index) / frame.rate
                                            : 0;
    recorder_->add({frame, {.hands = {tracked.hands.begin(), tracked.hands.end()}}, seconds});
  }

  bool asJson_;
  bool hasNoted_ = false;
  std::string framePath_;
  std::string cropsPath_;
  std::vector<Crop> crops_;
  SavedFrame last_;
  std::shared_ptr<const Pipeline> pipeline_;
  std::optional<Recorder> recorder_;
  std::optional<std::chrono::steady_clock::time_point> started_;
};

/// The options that were given, over `settings`.
TrackSettings withOptions(TrackSettings settings, const Arguments& arguments) {
  const RunSettings given = runSettingsOf(arguments);
  if (arguments.has("--backend")) settings.run.backend = given.backend;
  if (arguments.has("--threads")) settings.run.threads = given.threads;
  settings.run.fallback = settings.run.fallback && given.fallback;
  settings.run.fuse = settings.run.fuse && given.fuse;
  settings.maxHands = static_cast<int>(arguments.integer("--max-hands", settings.maxHands, 1, 16));
  settings.mirrored = settings.mirrored || arguments.has("--mirrored");
  settings.flip = settings.flip || arguments.has("--flip");
  return settings;
}

Status reproduce(const Arguments& arguments, Reporter& reporter) {
  for (const char* option : {"--rotate", "--resolution"}) {
    if (arguments.has(option)) fail("{} cannot change a saved frame. Leave it out", option);
  }
  Replay replay = openReplay(arguments.text("SOURCE"), {arguments.text("--pipeline"), arguments.text("--backend")});
  for (const std::string& note : replay.notes) printMessage("note", note);
  replay.settings.keepsInputs = reporter.wantsCrops();
  PipelineRun run(replay.pipeline, withOptions(replay.settings, arguments));
  const SavedFrame& saved = *replay.saved;
  const std::span<const Hand> found = run.trackFrom(saved.state, saved.frame);
  reporter.report({saved.frame, found, run.trackMs(), run, saved.state, saved.sourceName});
  const ReplayVerdict verdict = judgeReplay(saved.results, resultsOf(run.cropped(), found));
  printMessage("note", verdict.text);
  return verdict.isSame ? Status::Yes : Status::No;
}

Status track(const Arguments& arguments, Reporter& reporter) {
  const SourceSettings source{
      .source = arguments.text("SOURCE"),
      .resolution = parseResolution(arguments.text("--resolution")),
      .rotation = 90 * static_cast<int>(arguments.choice("--rotate", {"0", "90", "180", "270"}))};
  const bool isEndless = source.source == "demo" || cameraDevice(source.source);
  if (isEndless && !arguments.has("--frames") && (arguments.has("--save-frame") || reporter.wantsCrops()))
    fail("this source has no last frame to save. Say where to stop with --frames");
  const TrackSettings settings = withOptions({.keepsInputs = reporter.wantsCrops()}, arguments);
  int64_t framesLeft = arguments.integer("--frames", INT64_MAX, 1, INT64_MAX);
  const auto report = [&](const TrackedFrame& tracked) {
    reporter.report(tracked);
    return --framesLeft > 0;
  };
  const auto warn = [](const std::string& warning) { printMessage("warning", warning); };
  const auto trackUntil = [&](const std::stop_token& stop) {
    try {
      trackSource(arguments.text("--pipeline", "mediapipe-full"), source, settings, report, warn, stop);
    } catch (const Cancelled&) {
      return;  // Ctrl-C is how the recording of a camera ends
    } catch (const Error&) {
      reporter.finishRecording();
      throw;
    }
  };
  arguments.has("--record") ? untilInterrupted(trackUntil) : trackUntil({});
  return Status::Yes;
}

Status run(const Arguments& arguments) {
  Reporter reporter(arguments);
  const Status status = (isSavedFrame(arguments.text("SOURCE")) ? reproduce : track)(arguments, reporter);
  reporter.save();
  return status;
}

}  // namespace

Command handsCommand() {
  return Command{
      "hands",
      "Track hands, and print a line for each frame",
      "hands demo --frames 30 --save-frame last.opframe",
      {required(single("SOURCE", "SOURCE",
                       "A camera (0, /dev/video0), a video, an image, a folder of images, a saved frame or demo")),
       single("--pipeline", "NAME", "mediapipe-full (the default), mediapipe-lite, handpose or a file"),
       single("--max-hands", "N", "The most hands (default 2)"), single("--frames", "N", "Stop after this many frames"),
       single("--resolution", "WxH", "What to ask the camera for"),
       single("--rotate", "DEGREES", "Turn each frame clockwise by 90, 180 or 270"),
       flag("--mirrored", "The source is already a mirror image"),
       flag("--flip", "Flip each frame before the models see it"),
       single("--save-frame", "FILE",
              "Save the last frame with its settings, for hands FILE or the window to reproduce"),
       single("--crops", "FILE.npz", "Save what each model was fed on the last frame"),
       single("--record", "FILE.mp4", "Also write the video with the hands drawn on it; Ctrl-C ends it"), jsonFlag()},
      run}
      .with(backendOptions());
}

}  // namespace opscope::cli
