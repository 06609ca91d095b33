#pragma once

#include <QElapsedTimer>
#include <mutex>

#include "core/workbench/tracking/live_session.hpp"
#include "widgets/state/background_job.hpp"
#include "widgets/state/time_keeper.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

struct Replay;

/// Runs the live session for the window. Its frames reach the GUI thread through a slot that keeps only the newest.
class LiveController : public QObject {
  Q_OBJECT

 public:
  explicit LiveController(Workspace& workspace);

  /// An empty source means the first camera, or else the demo. Unless `tracks`, nothing is opened until `resume`.
  void start(const LiveSettings& settings, bool tracks);
  const LiveSettings& settings() const { return settings_; }
  void change(const std::function<void(LiveSettings&)>& edit);
  /// Goes on with our own backends, and says why. False, with nothing done, where they are what has failed.
  bool leaveFailedRuntime(const QString& message);

  bool isPaused() const { return isPaused_; }
  void pause();
  /// Also puts the pipeline back in the place of an opened model.
  void resume();
  /// Pauses, or where it is paused goes on or back by this many frames.
  void step(int frames);
  void seek(int64_t position) { session_->seek(position); }
  /// Pauses on a saved frame, with its settings.
  void replay(const Replay& replay);
  /// Frames come with what each stage was fed for as long as any viewer wants that.
  void setWantsInputs(const QObject* viewer, bool wants);
  bool showsModel() const { return workspace_.showsFile(); }
  /// Closes the source until `resume`, so that an opened model can read it, and says which it is.
  SourceSettings lendSource();
  /// Shows what the source has left out. The result may be called on any thread.
  SourceWarning sourceWarning();

  const std::vector<CameraInfo>& cameras() const { return cameras_; }
  void findCameras();

  /// Null before the first frame.
  const std::shared_ptr<const LiveFrame>& frame() const { return frame_; }
  /// True as soon as the source has failed, which `hasFailed` learns through the event queue.
  bool hasSourceFailed() const { return session_->hasFailed(LiveProblem::Origin::Source); }
  bool hasFailed() const { return hasFailed_; }

 signals:
  /// The settings, the cameras, pausing or failure.
  void stateChanged();
  void frameArrived();
  /// A few times a second.
  void figuresChanged();

 private:
  LiveListener listener();
  void apply();
  void leaveSavedFrame();
  void playDemo(const QString& why);
  void showDocument(std::shared_ptr<const Document> document);
  void showProblem(const LiveProblem& problem);
  void showWarning(const std::string& warning);
  void forgetWarnings();
  void takeFrame();
  void publishFigures();

  Workspace& workspace_;
  LiveSettings settings_;
  LiveSettings beforeSavedFrame_;
  std::vector<const QObject*> inputViewers_;
  bool sessionHasStarted_ = false;
  std::vector<CameraInfo> cameras_;
  bool isPaused_ = false;
  bool hasFailed_ = false;
  bool hasListedCameras_ = false;
  bool sourceIsOurGuess_ = false;      // until its first frame, a failure leads to the demo
  std::vector<std::string> warnings_;  // about the present source
  std::shared_ptr<const Document> pipeline_;
  std::shared_ptr<const LiveFrame> frame_;

  TimeKeeper timeKeeper_;
  QElapsedTimer sinceFigures_;

  std::mutex mutex_;
  std::shared_ptr<const LiveFrame> newest_;  // guarded by mutex_
  BackgroundJob cameraSearch_;
  std::optional<LiveSession> session_;  // last, so that its threads end first
};

}  // namespace opscope
