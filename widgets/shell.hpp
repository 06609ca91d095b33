#pragma once

#include <QString>
#include <functional>

class QMenu;
class QWidget;

namespace opscope {

class LiveController;
class ModelController;
class ModelOpener;
class TargetController;
class Workspace;

/// What a feature needs to put its panels and commands into the main window.
struct Shell {
  using Show = std::function<void()>;

  QWidget& window;
  Workspace& workspace;
  LiveController& live;
  ModelController& model;
  TargetController& targets;
  ModelOpener& opener;
  QMenu& fileMenu;
  QMenu& viewMenu;
  QMenu& runMenu;
  /// Adds a tab below the graph, and its entry in View > Panels. The result brings it forward, at least
  /// `readableHeight` tall.
  std::function<Show(const QString& title, QWidget* content, int readableHeight)> addTab;
  /// As `addTab`, but the tab stays out of the way until it is first shown.
  std::function<Show(const QString& title, QWidget* content, int readableHeight)> addHiddenTab;
};

/// Each is defined in its feature's folder.
void addProfiler(const Shell& shell);
void addTensorViews(const Shell& shell);
void addExploring(const Shell& shell);
void addGraphCommands(const Shell& shell);

}  // namespace opscope
