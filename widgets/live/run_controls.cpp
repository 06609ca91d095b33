#include "widgets/live/run_controls.hpp"

#include <QActionGroup>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QMenu>
#include <QThread>
#include <QToolBar>
#include <QToolButton>

#include "widgets/live/chooser.hpp"
#include "widgets/runtimes/backend_box.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/settings.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

void playSource(LiveController& live, const QString& source) {
  if (source.isEmpty()) return;
  live.change([&](LiveSettings& settings) { settings.source = {.source = source.toStdString()}; });
  if (!live.showsModel()) live.resume();
}

QComboBox* makeSourceChooser(LiveController& live) {
  const auto choices = [&live] {
    Choices list{.current = QString::fromStdString(live.settings().source.source)};
    for (const CameraInfo& camera : live.cameras()) {
      list.items.emplace_back(displayText(camera.name), QString::fromStdString(camera.device));
    }
    list.items.emplace_back("Demo", "demo");
    if (list.current.isEmpty()) list.current = list.items.front().second;  // what Track would play
    return list;
  };
  return makeChooser("Source", live, choices, [&live](const QString& to) { playSource(live, to); });
}

std::vector<std::string> backendChoices() {
  std::vector<std::string> names = backendNames();
  names.insert(names.begin(), "auto");
  return names;
}

/// The hand pipelines, after the opened model if there is one.
QComboBox* makeDocumentChooser(Workspace& workspace, LiveController& live) {
  Choices pipelines;
  for (const LibraryUse& library : builtInLibraries()) {
    if (library.hasTracker)
      pipelines.items.emplace_back(displayText(library.title), QString::fromStdString(library.name));
  }
  const auto choices = [&workspace, &live, pipelines] {
    Choices list = pipelines;
    if (workspace.showsFile()) {
      list.items.insert(list.items.begin(), {displayText(workspace.document()->title), QString()});
    } else {
      list.current = QString::fromStdString(live.settings().pipeline);
    }
    return list;
  };
  QComboBox* box = makeChooser("Pipeline", live, choices, [&live](const QString& name) {
    if (name.isEmpty()) return;
    remember("run/pipeline", name);
    live.change([&](LiveSettings& settings) { settings.pipeline = name.toStdString(); });
    live.resume();
  });
  box->setMaximumWidth(260);
  box->setToolTip("The pipeline or model on show");
  QObject::connect(&workspace, &Workspace::documentChanged, box, [box, choices] { listChoices(*box, choices()); });
  return box;
}

QComboBox* makeThreadsChooser(LiveController& live) {
  const auto choices = [&live] {
    Choices list{{{"All threads", "0"}, {"1 thread", "1"}}, QString::number(live.settings().run.threads)};
    for (int i = 2; i <= QThread::idealThreadCount(); ++i)
      list.items.emplace_back(QString("%1 threads").arg(i), QString::number(i));
    return list;
  };
  return makeChooser("Threads", live, choices, [&live](const QString& count) {
    remember("run/threads", count);
    live.change([&](LiveSettings& settings) { settings.run.threads = count.toInt(); });
  });
}

/// Returns what shows and hides the button.
QAction* addButton(QToolBar& bar, QAction* action) {
  QToolButton* button = toolButton(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return bar.addWidget(button);
}

/// It lives in the menu, and shows in the tool bar only while it is off, since that changes all times.
void addSwitch(QToolBar& bar, const Shell& shell, const QString& name, bool RunSettings::*member, const QString& tip) {
  LiveController& live = shell.live;
  QAction* action = shell.runMenu.addAction(name, &live, [&live, member](bool on) {
    live.change([&](LiveSettings& settings) { settings.run.*member = on; });
  });
  action->setObjectName(name.toLower());
  action->setCheckable(true);
  action->setIconText(name + " is off");
  action->setToolTip(tip);
  QAction* reminder = addButton(bar, action);
  reminder->setVisible(false);
  QObject::connect(&live, &LiveController::stateChanged, action, [action, reminder, &live, member] {
    action->setChecked(live.settings().run.*member);
    reminder->setVisible(!action->isChecked());
  });
}

QAction* addPause(QMenu& menu, LiveController& live) {
  QAction* pause = menu.addAction("Pause", QKeySequence("Ctrl+P"), &live,
                                  [&live] { live.isPaused() ? live.resume() : live.pause(); });
  pause->setObjectName("pause");
  QObject::connect(&live, &LiveController::stateChanged, pause, [pause, &live] {
    pause->setText(live.isPaused() ? "Track" : "Pause");
    pause->setIcon(namedIcon(live.isPaused() ? "play" : "pause"));
  });
  return pause;
}

/// A pipeline is paused, and a model is run or profiled.
void addCommands(QToolBar& bar, const Shell& shell) {
  QAction* pause = addButton(bar, addPause(shell.runMenu, shell.live));
  auto* forModel = new QActionGroup(&bar);
  for (const char* name : {"runModel", "runLive", "profileModel"})
    forModel->addAction(addButton(bar, shell.window.findChild<QAction*>(name)));
  addButton(bar, shell.window.findChild<QAction*>("record"));
  const auto follow = [&workspace = shell.workspace, pause, forModel] {
    pause->setVisible(!workspace.showsFile());
    forModel->setVisible(workspace.showsFile());
  };
  QObject::connect(&shell.workspace, &Workspace::documentChanged, &bar, follow);
  follow();
}

}  // namespace

void fillToolBar(QToolBar& bar, const Shell& shell) {
  bar.setIconSize({16, 16});
  bar.addWidget(makeDocumentChooser(shell.workspace, shell.live));
  const std::array<std::pair<const char*, QComboBox*>, 2> named{
      {{"&Source", makeSourceChooser(shell.live)}, {"&Backend", makeBackendMenu(shell.workspace, shell.live)}}};
  for (const auto& [name, box] : named) {
    QLabel* label = plainLabel(name, "muted");
    label->setBuddy(box);
    label->setContentsMargins(5, 0, 0, 0);
    bar.addWidget(label);
    bar.addWidget(box);
  }
  bar.addWidget(makeThreadsChooser(shell.live));
  bar.addSeparator();
  shell.runMenu.addSeparator();
  addCommands(bar, shell);
  addSwitch(bar, shell, "Fusion", &RunSettings::fuse,
            "Run neighbouring nodes as one step. Switch it off to time each node.");
  addSwitch(bar, shell, "Fallback", &RunSettings::fallback,
            "Let the next backend run a node that the chosen one lacks.");
}

void addSourceCommands(QMenu& runMenu, LiveController& live) {
  runMenu.addAction("Play a &Video or Image…", &runMenu, [&] {
    playSource(live, QFileDialog::getOpenFileName(runMenu.parentWidget(), "Play a video or image"));
  });
  runMenu.addAction("Play a &Folder of Images…", &runMenu, [&] {
    playSource(live, QFileDialog::getExistingDirectory(runMenu.parentWidget(), "Play a folder of images"));
  });
  runMenu.addAction("Look for &Cameras", &live, &LiveController::findCameras);
  runMenu.addSeparator();
}

LiveSettings rememberedLiveSettings() {
  const auto restore = [](const char* name, const std::vector<std::string>& known, std::string& setting) {
    const std::string value = remembered<QString>(name).toStdString();
    if (std::ranges::find(known, value) != known.end()) setting = value;
  };
  LiveSettings settings;
  settings.source.source.clear();
  restore("run/pipeline", runnablePipelines(), settings.pipeline);
  // Not one of TensorFlow.js, which would start Node unasked.
  restore("run/backend", backendChoices(), settings.run.backend);
  settings.run.threads = std::clamp(remembered("run/threads", 0), 0, QThread::idealThreadCount());
  return settings;
}

}  // namespace opscope
