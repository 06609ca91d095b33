#pragma once

#include <QSettings>

#include "widgets/state/workspace.hpp"

namespace opscope {

/// Tells the user where the settings are damaged or cannot be saved. A damaged file is copied before it is rewritten.
class SettingsGuard {
 public:
  explicit SettingsGuard(Workspace& workspace);
  SettingsGuard(const SettingsGuard&) = delete;
  SettingsGuard& operator=(const SettingsGuard&) = delete;
  ~SettingsGuard();

  void warnUnsaved();

 private:
  void keepDamagedFile();
  void warn(const QString& message);

  Workspace& workspace_;
  QSettings settings_;  // also keeps in memory what could not be written
  bool hasWarnedUnsaved_ = false;
};

}  // namespace opscope
