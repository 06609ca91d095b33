#pragma once

#include <QSettings>
#include <QVariant>

namespace opscope {

/// Each format has a group of its own, so that no release misreads or overwrites the settings of another.
inline constexpr int kSettingsVersion = 1;

inline QString settingKey(const QString& name) { return QString("v%1/%2").arg(kSettingsVersion).arg(name); }

template <typename T>
T remembered(const QString& name, const T& otherwise = {}) {
  return QSettings().value(settingKey(name), otherwise).template value<T>();
}

void remember(const QString& name, const QVariant& value);

}  // namespace opscope
