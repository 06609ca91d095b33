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

constexpr int kReadableHeight = 250;
constexpr auto kProfileFiles = "Profiles (*.opsprofile)";

using Encode = std::string (*)(const ProfileTable&);

/// The profile is taken as it is when the command is given, though frames go on while the dialog is open.
void save(QWidget& window, ProfileController& profiles, const QString& filter, const QString& suffix, Encode encode) {
  const QString name = QFileInfo(displayText(profiles.recording()->plan->title)).completeBaseName() + suffix;
  askWhereToSave(window, "Save the profile", filter, name,
                 [&profiles, encode, make = profiles.tableMaker()](const QString& path) {
                   profiles.write(path, [encode, make](const std::stop_token&) { return encode(make()); });
                 });
}

void addCommands(QMenu& menu, QWidget& window, ProfileController& profiles) {
  const auto add = [&](const char* title, const std::function<bool()>& isPossible, const std::function<void()>& act) {
    QAction* action = menu.addAction(title, &profiles, act);
    action->setEnabled(isPossible());
    QObject::connect(&profiles, &ProfileController::changed, action, [=] { action->setEnabled(isPossible()); });
  };
  const auto always = [] { return true; };
  const auto isRecorded = [&profiles] { return profiles.recording() != nullptr; };
  const auto addSave = [&](const char* title, const char* filter, const char* suffix, Encode encode) {
    add(title, isRecorded, [=, &window, &profiles] { save(window, profiles, filter, suffix, encode); });
  };
  const auto addOpen = [&](const char* title, void (ProfileController::*open)(const QString&)) {
    add(title, always, [open, &window, &profiles] {
      askWhatToOpen(window, "Open a profile", kProfileFiles, std::bind_front(open, &profiles));
    });
  };
  addSave("&Save Profile…", kProfileFiles, ".opsprofile",
          [](const ProfileTable& table) { return encodeProfile(table.recording); });
  addOpen("&Open Profile…", &ProfileController::open);
  add(
      "C&lose Profile", [&profiles] { return profiles.opened().has_value(); }, [&profiles] { profiles.close(); });
  menu.addSeparator();
  add("&Keep as the Baseline", isRecorded, [&profiles] { profiles.keepAsBaseline(); });
  addOpen("&Compare with a Saved Profile…", &ProfileController::openBaseline);
  add(
      "Sto&p Comparing", [&profiles] { return profiles.baseline().has_value(); },
      [&profiles] { profiles.dropBaseline(); });
  menu.addSeparator();
  addSave("Export CS&V…", "CSV (*.csv)", ".csv", csvOf);
  addSave("Export Chrome &Trace…", "Chrome traces (*.json)", "-trace.json",
          [](const ProfileTable& table) { return chromeTraceOf(table.recording); });
}

}  // namespace

void addProfiler(const Shell& shell) {
  auto* profiles = new ProfileController(shell.workspace, shell.live, shell.model, &shell.window);
  QMenu& commands = *shell.fileMenu.addMenu("&Profile");
  addCommands(commands, shell.window, *profiles);
  addReportExport(shell, *profiles);
  const Shell::Show show =
      shell.addTab("Profile", makeProfilePanel(shell.workspace, *profiles, commands), kReadableHeight);
  QObject::connect(profiles, &ProfileController::fileOpened, profiles, show);
  QObject::connect(&shell.model, &ModelController::answered, profiles, [show](ModelController::Task task) {
    if (task == ModelController::Task::Profile) show();
  });
}

}  // namespace opscope
