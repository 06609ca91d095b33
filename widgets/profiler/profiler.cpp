#include "widgets/model/model_controller.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/shell.hpp"

namespace opscope {

void addProfiler(const Shell& shell) {
  const Shell::Show show = shell.addTab("Profile", makeProfilePanel(shell.workspace), 0);
  QObject::connect(&shell.model, &ModelController::answered, &shell.model, [show](ModelController::Task task) {
    if (task == ModelController::Task::Profile) show();
  });
}

}  // namespace opscope
