#pragma once

#include <QObject>

#include "widgets/profiler/shown_profile.hpp"
#include "widgets/state/background_job.hpp"

namespace opscope {

class ModelController;
class Workspace;

constexpr auto kProfileFiles = "Profiles (*.opsprofile)";

/// Holds the saved profile and the baseline, beside the recording behind the workspace's times. Figures are worked out
/// only on `refresh`.
class ProfileController : public QObject {
  Q_OBJECT

 public:
  struct Named {
    Recording recording;
    QString name;
  };

  ProfileController(Workspace& workspace, ModelController& model, QObject* parent);

  /// The opened profile, or else what has been running. Null where there is neither.
  const Recording* recording() const;
  const std::optional<Named>& opened() const { return opened_; }
  const std::optional<Named>& baseline() const { return baseline_; }
  /// Makes the table as it is now, on whichever thread calls the result. There must be a recording.
  std::function<ProfileTable()> tableMaker() const;

  Grouping grouping() const { return grouping_; }
  void setGrouping(Grouping grouping);
  /// What is on show stays where the file cannot be read.
  void open(const QString& path);
  void close();
  void openBaseline(const QString& path);
  void keepAsBaseline();
  void dropBaseline();
  /// Makes the bytes off the GUI thread, writes them, and says how it went.
  void write(const QString& path, const std::function<std::string(const std::stop_token&)>& makeBytes);

  /// Null where there is no recording.
  const std::shared_ptr<const ShownProfile>& shown() const { return shown_; }
  /// Brings `shown` up to date, if it is not.
  void refresh();

 signals:
  /// `shown` is out of date.
  void changed();
  void shownChanged();
  /// A profile has been opened, which the user will want to see.
  void fileOpened();

 private:
  void followDocument();
  void followTimes();
  void markChanged();
  void read(const QString& path, std::optional<Named>& into);
  void complain(const QString& message);

  Workspace& workspace_;
  std::shared_ptr<const Recording> running_;
  std::optional<Named> opened_;
  std::optional<Named> baseline_;
  Grouping grouping_ = Grouping::Step;
  std::shared_ptr<const ShownProfile> shown_;
  bool isStale_ = false;
  bool isRefreshing_ = false;
  BackgroundJob refreshing_;
  BackgroundJob reading_;
  std::deque<BackgroundJob> writing_;  // one for each file, since a job cancels its last work
};

}  // namespace opscope
