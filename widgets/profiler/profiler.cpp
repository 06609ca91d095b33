#include <QFileInfo>
#include <QMenu>

#include "core/workbench/profiling/profile_exports.hpp"
#include "core/workbench/profiling/profile_file.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/profiler/profile_controller.hpp"
#include "widgets/profiler/profile_panel.hpp"
#include "widgets/profiler/report_export.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

using Encode = std::string (*)(const ProfileTable&);

/// The profile is taken as it is when the command is given, though frames go on while the dialog is open.
void save(QWidget& window, ProfileController& profiles, const QString& filter, const QString& suffix, Encode encode) {
  const QString name = QFileInfo(displayText(profiles.recording()->plan->title)).completeBaseName() + suffix;
  askWhereToSave(window, "Save the profile", filter, name,
                 [&profiles, encode, make = profiles.tableMaker()](const QString& path) {
                   profiles.write(path, [encode, make](const std::stop_token&) { return encode(make()); });
                 });
}

void enableWhile(QAction* action, ProfileController& profiles, const std::function<bool()>& isPossible) {
  action->setEnabled(isPossible());
  QObject::connect(&profiles, &ProfileController::changed, action, [=] { action->setEnabled(isPossible()); });
}

void addOpening(QMenu& menu, QWidget& window, ProfileController& profiles) {
  menu.addAction("&Open Profile…", &profiles, [&window, &profiles] {
    askWhatToOpen(window, "Open a profile", kProfileFiles, std::bind_front(&ProfileController::open, &profiles));
  });
  enableWhile(menu.addAction("C&lose Profile", &profiles, &ProfileController::close), profiles,
              [&profiles] { return profiles.opened().has_value(); });
}

void addExports(QMenu& menu, QWidget& window, ProfileController& profiles) {
  const auto add = [&](const char* title, const char* filter, const char* suffix, Encode encode) {
    const auto act = [=, &window, &profiles] { save(window, profiles, filter, suffix, encode); };
    enableWhile(menu.addAction(title, &profiles, act), profiles,
                [&profiles] { return profiles.recording() != nullptr; });
  };
  add("&Save Profile…", kProfileFiles, ".opsprofile",
      [](const ProfileTable& table) { return encodeProfile(table.recording); });
  add("Export CS&V…", "CSV (*.csv)", ".csv", csvOf);
  add("Export &Chrome Trace…", "Chrome traces (*.json)", "-trace.json",
      [](const ProfileTable& table) { return chromeTraceOf(table.recording); });
}

}  // namespace

void addProfiler(const Shell& shell) {
  auto* profiles = new ProfileController(shell.workspace, shell.model, &shell.window);
  auto* exports = new QMenu(&shell.window);
  addExports(*exports, shell.window, *profiles);
  QMenu& menu = *shell.fileMenu.addMenu("&Profile");
  addOpening(menu, shell.window, *profiles);
  menu.addSeparator();
  menu.addActions(exports->actions());
  exports->addAction(addReportExport(shell, *profiles));
  const Shell::Show show = shell.addPanel("Profile", makeProfilePanel(shell.workspace, *profiles, *exports));
  QObject::connect(profiles, &ProfileController::fileOpened, profiles, show);
  QObject::connect(&shell.model, &ModelController::answered, profiles, [show](ModelController::Task task) {
    if (task == ModelController::Task::Profile) show();
  });
}

}  // namespace opscope
