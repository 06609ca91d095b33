#pragma once

#include "core/workbench/compare/comparing.hpp"
#include "widgets/model/model_controller.hpp"

namespace opscope {

struct FrozenStage;

/// Compares and profiles backends off the GUI thread, on the opened model's inputs or on the pipeline's newest frame.
/// One task runs at a time, since a second would spoil the times.
class CompareController : public QObject {
  Q_OBJECT

 public:
  enum class Task : uint8_t { None, Compare, Profile };

  static constexpr int kTimedRuns = 5;

  struct Compared {
    Comparison comparison;
    QString first;
    QString second;
  };

  CompareController(Workspace& workspace, LiveController& live, ModelController& model);

  /// `secondModel` is a path, or empty for the same model.
  void compare(const std::string& first, const std::string& second, const QString& secondModel);
  void profile(const std::vector<std::string>& backends);
  void cancel();
  Task task() const { return task_; }

  /// Null until there is a result for the document on show.
  const std::shared_ptr<const Compared>& compared() const { return compared_; }
  const std::vector<BackendProfile>& profiles() const { return profiles_; }

 signals:
  void taskChanged();
  void comparedChanged();
  void profilesChanged();

 private:
  using Input = std::vector<FrozenStage>;
  using Work = std::function<std::function<void()>(const Input&, const std::stop_token&)>;

  void followDocument();
  std::function<Input(const std::stop_token&)> freeze();
  void start(Task task, const Work& work);
  void show(const std::shared_ptr<const Compared>& compared);
  void blame(const QString& message, NodeId node);

  Workspace& workspace_;
  LiveController& live_;
  ModelController& model_;
  std::shared_ptr<const Document> document_;
  Task task_ = Task::None;
  std::shared_ptr<const Compared> compared_;
  std::vector<BackendProfile> profiles_;
  BackgroundJob job_;
};

/// "0.0012", "NaN" or "other shape".
QString differenceText(const Difference& difference);
/// From 0 at float32's rounding to 1 where the error is as large as the values.
double severityOf(const Difference& difference);
bool isWrong(const Difference& difference);

}  // namespace opscope
