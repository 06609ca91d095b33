#include <QDockWidget>
#include <QMenu>

#include "widgets/model/model_controller.hpp"
#include "widgets/panels/inspector.hpp"
#include "widgets/shell.hpp"
#include "widgets/tensors/crops_panel.hpp"
#include "widgets/tensors/frame_commands.hpp"
#include "widgets/tensors/tensor_panel.hpp"

namespace opscope {
namespace {

/// A tab behind another still counts as visible, so only its dock knows whether it shows.
template <typename Panel>
Shell::Show addPanel(const Shell& shell, const QString& title, Panel* panel, Shell::Offered offered) {
  Shell::Show show = shell.addPanel(title, panel, offered);
  auto* dock = qobject_cast<QDockWidget*>(panel->parentWidget());
  QObject::connect(dock, &QDockWidget::visibilityChanged, panel, &Panel::setActive);
  // The controllers go before the window's docks do.
  QObject::connect(&shell.model, &QObject::destroyed, panel, [dock, panel] { dock->disconnect(panel); });
  return show;
}

/// A run brings its outputs forward, but whoever is looking at a tensor wants that tensor.
void stayInFrontOfRuns(ModelController& model, TensorPanel* panel, const Shell::Show& show) {
  const auto wasWatching = std::make_shared<bool>();
  QObject::connect(&model, &ModelController::resultChanged, panel, [=] { *wasWatching = panel->isWatching(); });
  QObject::connect(&model, &ModelController::answered, panel, [=](ModelController::Task task) {
    if (*wasWatching && task == ModelController::Task::Run) show();
  });
}

}  // namespace

void addTensorViews(const Shell& shell) {
  auto* tensors = new TensorPanel(shell.workspace, shell.live, shell.model);
  const Shell::Show showTensors = addPanel(shell, "Tensor", tensors, Shell::Offered::Always);
  const auto showTensor = [tensors, showTensors](TensorRef tensor, size_t turn) {
    tensors->showTensor(tensor, turn);
    showTensors();
  };
  stayInFrontOfRuns(shell.model, tensors, showTensors);
  whenTensorIsChosen(shell.window, [showTensor](TensorRef tensor) { showTensor(tensor, 0); });

  addFrameCommands(shell);
  const Shell::Show showCrops =
      addPanel(shell, "Crops", new CropsPanel(shell.workspace, shell.live, showTensor), Shell::Offered::WithPipeline);
  shell.viewMenu.addAction("Te&nsor", QKeySequence("Ctrl+T"), tensors, showTensors);
  shell.viewMenu.addAction("Cro&ps", QKeySequence("Ctrl+Shift+T"), tensors, showCrops);
}

}  // namespace opscope
