#pragma once

#include "core/workbench/running/model_run.hpp"
#include "widgets/live/live_controller.hpp"

namespace opscope {

class ModelPictures;

/// Runs the opened model off the GUI thread, with the tool bar's backend, and puts its times into the workspace.
class ModelController : public QObject {
  Q_OBJECT

 public:
  enum class Task : uint8_t { Run, Profile };

  ModelController(Workspace& workspace, LiveController& live);

  /// Null while the pipeline is on show.
  const std::shared_ptr<const Graph>& graph() const { return graph_; }
  /// `input` is an index into the graph's inputs. The choice's name and shape are not taken.
  void feed(size_t input, const InputChoice& choice, bool isLive);
  /// The graph's shapes and badges follow. Returns false, and says why, where `text` holds no sizes.
  bool setShape(size_t input, const QString& text);
  void setPixels(PixelFormat pixels);
  const RunRequest& request() const { return request_; }
  bool isLive(size_t input) const { return input < isLive_.size() && isLive_[input]; }

  /// Stops the model. The function is for another thread, and gives the inputs, with one frame for those that are live.
  std::function<RunRequest(const std::stop_token&)> freezeInputs();

  /// With a live input, a run goes on from frame to frame until it is stopped.
  void start(Task task);
  void stop();
  bool isRunning() const { return isRunning_; }
  /// True while it runs on one frame of the source after another.
  bool isStreaming() const;
  /// Runs on from this frame of the source.
  void seek(int64_t position);
  ModelPictures& pictures() const { return *pictures_; }
  /// Null until the model has run.
  const std::shared_ptr<const ModelRun>& result() const { return result_; }

 signals:
  void modelChanged();
  /// What an input is fed, its shape, or how a picture becomes a tensor.
  void inputsChanged();
  void stateChanged();
  void resultChanged();
  void shapeWanted(size_t input);
  /// At the first result of a task.
  void answered(opscope::ModelController::Task task);

 private:
  struct Order;

  void followDocument();
  void followSettings();
  bool askForShape(bool isProblem);
  Order orderFor(Task task);
  std::function<void()> work(Order order, const std::stop_token& stop);
  void stream(Order& order, ModelRunner& runner, FrameSource& source, const std::stop_token& stop);
  void show(const std::shared_ptr<const ModelRun>& run);
  void blame(const QString& message, const std::vector<NodeId>& nodes);

  Workspace& workspace_;
  LiveController& live_;
  ModelPictures* pictures_;
  int64_t firstFrame_ = 0;  // of the next task
  std::shared_ptr<const Graph> graph_;
  RunRequest request_;
  std::vector<bool> isLive_;  // by input
  LiveSettings settings_;     // of the newest task
  Task task_ = Task::Run;
  bool isRunning_ = false;
  bool hasAnswered_ = false;
  std::shared_ptr<const ModelRun> result_;
  TimeKeeper timeKeeper_;
  std::mutex sourceMutex_;  // held while the source is open, since a camera serves one reader
  BackgroundJob reshaping_;
  BackgroundJob running_;
};

}  // namespace opscope
