#include "widgets/state/settings.hpp"

#include <QFile>

#include "widgets/state/settings_guard.hpp"

namespace opscope {
namespace {

SettingsGuard* currentGuard = nullptr;

QString unusedName(const QString& path) {
  QString name = path;
  for (int number = 2; QFile::exists(name); ++number) name = path + QString::number(number);
  return name;
}

}  // namespace

void remember(const QString& name, const QVariant& value) {
  QSettings settings;
  settings.setValue(settingKey(name), value);
  settings.sync();
  if (settings.status() == QSettings::AccessError && currentGuard != nullptr) currentGuard->warnUnsaved();
}

SettingsGuard::SettingsGuard(Workspace& workspace) : workspace_(workspace) {
  currentGuard = this;
  settings_.allKeys();  // groups are parsed on first use
  if (settings_.status() == QSettings::FormatError) keepDamagedFile();
}

SettingsGuard::~SettingsGuard() {
  if (currentGuard == this) currentGuard = nullptr;
}

void SettingsGuard::keepDamagedFile() {
  const QString path = settings_.fileName();
  const QString copy = unusedName(path + ".damaged");
  if (!QFile::copy(path, copy)) return warn("Some settings in " + path + " cannot be read. Mend or delete that file.");
  warn("Some settings could not be read, and have their defaults. The damaged file is kept as " + copy + ".");
  remember("repaired", true);  // writing drops the damaged lines, so that this is said once
}

void SettingsGuard::warnUnsaved() {
  if (std::exchange(hasWarnedUnsaved_, true)) return;
  warn("The settings cannot be saved to " + settings_.fileName() +
       ", so changes last only until you quit. Free some disk space, or make that folder writable.");
}

void SettingsGuard::warn(const QString& message) {
  // Queued, since the notice bar may not exist yet.
  QMetaObject::invokeMethod(
      &workspace_,
      [&workspace = workspace_, message] {
        workspace.post({message, message, true});
      },
      Qt::QueuedConnection);
}

}  // namespace opscope
