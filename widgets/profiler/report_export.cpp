#include "widgets/profiler/report_export.hpp"

#include <QFileInfo>
#include <QMenu>

#include "core/workbench/report/html_report.hpp"
#include "core/workbench/running/model_run.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/profiler/profile_controller.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/target_controller.hpp"

namespace opscope {
namespace {

ReportContent contentOf(const Shell& shell, const ProfileController& profiles) {
  ReportContent content{.document = shell.workspace.document(),
                        .subject = shell.targets.subject(),
                        .request = shapesOf(*shell.workspace.document()),
                        .whyNoProfile = "Nothing had been run when this report was made."};
  for (const TargetController::Check& check : shell.targets.checks()) content.targets.push_back(check.target);
  if (profiles.recording()) content.recording = *profiles.recording();
  if (profiles.baseline()) content.baseline = profiles.baseline()->recording;
  return content;
}

void exportReport(const Shell& shell, ProfileController& profiles) {
  const ReportContent content = contentOf(shell, profiles);
  const QString name = QFileInfo(displayText(content.document->title)).completeBaseName() + "-report.html";
  askWhereToSave(shell.window, "Export a report", "Web pages (*.html)", name,
                 [&profiles, content](const QString& path) {
                   profiles.write(path, [content](const std::stop_token& stop) { return htmlReport(content, stop); });
                 });
}

}  // namespace

QAction* addReportExport(const Shell& shell, ProfileController& profiles) {
  QAction* action =
      shell.fileMenu.addAction("Export Repor&t…", &profiles, [shell, &profiles] { exportReport(shell, profiles); });
  const auto enable = [action, &workspace = shell.workspace] { action->setEnabled(workspace.document() != nullptr); };
  QObject::connect(&shell.workspace, &Workspace::documentChanged, action, enable);
  enable();
  return action;
}

}  // namespace opscope
