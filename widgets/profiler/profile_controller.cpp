#include "widgets/profiler/profile_controller.hpp"

#include <QFileInfo>
#include <QTime>

#include "core/workbench/profiling/profile_file.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "profile";

}  // namespace

ProfileController::ProfileController(Workspace& workspace, ModelController& model, QObject* parent)
    : QObject(parent), workspace_(workspace) {
  connect(&workspace, &Workspace::documentChanged, this, &ProfileController::followDocument);
  connect(&workspace, &Workspace::timesChanged, this, &ProfileController::followTimes);
  connect(&model, &ModelController::answered, this, [this](ModelController::Task task) {
    if (task == ModelController::Task::Profile) close();
  });
}

const Recording* ProfileController::recording() const {
  if (opened_) return &opened_->recording;
  return running_.get();
}

void ProfileController::followDocument() {
  // What is under way would tie steps to the nodes of the last document.
  refreshing_.cancel();
  isRefreshing_ = false;
  shown_.reset();
  emit shownChanged();
  markChanged();
}

void ProfileController::followTimes() {
  const auto recording = workspace_.times() ? workspace_.times()->recording : nullptr;
  if (std::exchange(running_, recording) != recording && !opened_) markChanged();
}

void ProfileController::markChanged() {
  isStale_ = true;
  emit changed();
}

std::function<ProfileTable()> ProfileController::tableMaker() const {
  return [now = *recording(), grouping = grouping_, before = baseline_] {
    return tabulate(now, grouping, before ? std::optional(before->recording) : std::nullopt);
  };
}

void ProfileController::refresh() {
  if (isRefreshing_ || !std::exchange(isStale_, false)) return;
  const auto show = [this](const std::shared_ptr<const ShownProfile>& shown) {
    isRefreshing_ = false;
    shown_ = shown;
    emit shownChanged();
    if (isStale_) emit changed();
  };
  if (!recording()) return show(nullptr);
  isRefreshing_ = true;
  refreshing_.start(
      [show, make = tableMaker(), document = workspace_.document()](const std::stop_token&) {
        return [show, shown = std::make_shared<const ShownProfile>(make(), document.get())] { show(shown); };
      },
      [this, show](const QString& message) {
        show(nullptr);
        complain("The profile cannot be shown: " + message);
      });
}

void ProfileController::setGrouping(Grouping grouping) {
  grouping_ = grouping;
  markChanged();
}

void ProfileController::open(const QString& path) { read(path, opened_); }

void ProfileController::close() {
  opened_.reset();
  markChanged();
}

void ProfileController::openBaseline(const QString& path) { read(path, baseline_); }

void ProfileController::keepAsBaseline() {
  if (!recording()) return;
  baseline_ = opened_ ? *opened_ : Named{*recording(), "the profile of " + QTime::currentTime().toString()};
  markChanged();
}

void ProfileController::dropBaseline() {
  baseline_.reset();
  markChanged();
}

void ProfileController::read(const QString& path, std::optional<Named>& into) {
  workspace_.withdraw(kTopic);
  reading_.start(
      [this, path, &into](const std::stop_token&) {
        return [this, &into, named = Named{openProfile(path.toStdString()), QFileInfo(path).fileName()}] {
          into = named;
          markChanged();
          if (&into == &opened_) emit fileOpened();
        };
      },
      [this](const QString& message) { complain(message); });
}

void ProfileController::write(const QString& path,
                              const std::function<std::string(const std::stop_token&)>& makeBytes) {
  workspace_.post({kTopic, "Writing " + path + "…"});
  const std::string model = workspace_.showsFile() ? workspace_.document()->path : std::string();
  writing_.emplace_back().start(
      [this, path, model, makeBytes](const std::stop_token& stop) {
        refuseToOverwrite(model, path.toStdString());
        writeFileAtomically(path.toStdString(), makeBytes(stop));
        return [this, path] { workspace_.post({.topic = kTopic, .text = "Saved " + path, .isNews = true}); };
      },
      [this](const QString& message) { complain(message); });
}

void ProfileController::complain(const QString& message) { workspace_.post({kTopic, asSentence(message), true}); }

}  // namespace opscope
