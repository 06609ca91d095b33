#pragma once

#include <QMainWindow>

#include "widgets/compare/compare_controller.hpp"
#include "widgets/live/live_controller.hpp"
#include "widgets/menus/model_opener.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/shell.hpp"
#include "widgets/state/settings_guard.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/targets/tryout_controller.hpp"

class QMenuBar;

namespace opscope {

/// Wires the panels, menus and controllers to one workspace.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();

  /// Opens the model, or with none starts tracking.
  void start(const LiveSettings& settings, const QString& model = {});

  Workspace& workspace() { return workspace_; }
  Views& views() { return views_; }
  LiveController& live() { return live_; }
  ModelController& model() { return model_; }
  TargetController& targets() { return targets_; }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  QWidget* makeTopRow(QMenuBar* menus, QMenu& viewMenu);
  void addPanels(const Shell& shell);
  void addModelPanels(const Shell& shell);
  void addShipPanels(const Shell& shell);
  void followDocument();

  Workspace workspace_;
  SettingsGuard settingsGuard_{workspace_};  // before all that reads a setting
  Views& views_;
  LiveController live_{workspace_};
  ModelController model_{workspace_, live_};
  TargetController targets_{workspace_, live_};
  TryoutController tryouts_{workspace_, live_, model_, targets_};
  RepairController repairs_{workspace_, *this};
  CompareController compare_{workspace_, live_, model_};
  ModelOpener opener_{workspace_, *this};
};

}  // namespace opscope
