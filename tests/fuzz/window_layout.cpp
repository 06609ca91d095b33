#include "tests/fuzz/window_layout.hpp"

#include <QSettings>

#include "core/tensor/error.hpp"
#include "widgets/views/dock_state.hpp"

namespace opscope::fuzz {

void readWindowLayout(std::string_view bytes) {
  if (!isSoundDockState(QByteArrayView(bytes).toByteArray())) fail("The stored layout is damaged");
}

std::string windowLayoutIn(const std::string& settingsPath) {
  const QSettings settings(QString::fromStdString(settingsPath), QSettings::IniFormat);
  return settings.value("v1/window/docks").toByteArray().toStdString();
}

}  // namespace opscope::fuzz
