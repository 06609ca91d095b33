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
class Views;
class Workspace;

/// What a feature needs to put its panels and commands into the main window.
struct Shell {
  using Show = std::function<void()>;
  /// With which documents a panel is there.
  enum class Offered : uint8_t { Always, WithPipeline, WithModel, OnceShown };

  QWidget& window;
  Views& views;
  Workspace& workspace;
  LiveController& live;
  ModelController& model;
  TargetController& targets;
  ModelOpener& opener;
  QMenu& fileMenu;
  QMenu& viewMenu;
  QMenu& runMenu;

  /// Adds a panel to the views whose plans name it. The result brings it forward, in a view that has it.
  Show addPanel(const QString& title, QWidget* content, Offered offered = Offered::Always) const;
};

/// Each is defined in its feature's folder.
void addProfiler(const Shell& shell);
void addTensorViews(const Shell& shell);
void addExploring(const Shell& shell);
void addGraphCommands(const Shell& shell);

}  // namespace opscope
