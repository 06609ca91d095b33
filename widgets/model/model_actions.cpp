#include "widgets/model/model_actions.hpp"

#include <QApplication>
#include <QLineEdit>
#include <QMenu>

#include "core/workbench/engine/picture_input.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

using Task = ModelController::Task;

/// So that a shape or a value that is being typed counts.
void finishTyping() {
  if (auto* editor = qobject_cast<QLineEdit*>(QApplication::focusWidget())) editor->clearFocus();
}

/// `obstacle` is empty where the action can work.
void offer(QAction& action, const QString& purpose, const QString& obstacle) {
  action.setEnabled(obstacle.isEmpty());
  action.setToolTip(obstacle.isEmpty() ? purpose + " (" + action.shortcut().toString() + ')' : obstacle);
}

void showRunOrStop(QAction& action, bool isRunning) {
  action.setText(isRunning ? "Stop the Model" : "Run the Model");
  action.setIconText(isRunning ? "Stop" : "Run");
  action.setIcon(namedIcon(isRunning ? "stop" : "play"));
  action.setShortcut(QKeySequence(isRunning ? "Ctrl+." : "Ctrl+R"));
}

}  // namespace

void addModelActions(QWidget& owner, QMenu& menu, ModelController& model) {
  menu.addSeparator();
  const auto add = [&](const char* name, const QString& text, const char* icon, const char* keys,
                       const std::function<void()>& act) {
    auto* action = new QAction(namedIcon(icon), text, &owner);
    action->setObjectName(name);
    action->setShortcut(QKeySequence(keys));
    QObject::connect(action, &QAction::triggered, &model, [act] {
      finishTyping();
      act();
    });
    menu.addAction(action);
    return action;
  };
  QAction* run =
      add("runModel", {}, "play", "", [&model] { model.isRunning() ? model.stop() : model.start(Task::Run); });
  QAction* live = add("runLive", "Run Live", "camera", "Ctrl+L", [&model] {
    model.feed(pictureInput(*model.graph()).value(), {}, true);
    model.start(Task::Run);
  });
  QAction* profile =
      add("profileModel", "Profile the Model", "stopwatch", "Ctrl+Shift+R", [&model] { model.start(Task::Profile); });
  profile->setIconText("Profile");

  const auto follow = [&model, run, live, profile] {
    const QString noModel = model.graph() ? "" : "Open a model first.";
    const bool lacksPicture = model.graph() && !pictureInput(*model.graph());
    showRunOrStop(*run, model.isRunning());
    offer(*run, model.isRunning() ? "Stop the model" : "Run the model on the Model panel's inputs", noModel);
    offer(*live, "Run the model on the source's frames, and draw its outputs",
          lacksPicture ? "None of this model's inputs has the shape of a picture." : noModel);
    offer(*profile, "Time each step over many runs", noModel);
  };
  QObject::connect(&model, &ModelController::stateChanged, &owner, follow);
  QObject::connect(&model, &ModelController::modelChanged, &owner, follow);
  follow();
}

}  // namespace opscope
