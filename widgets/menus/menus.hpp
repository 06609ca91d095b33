#pragma once

#include "widgets/theme/theme.hpp"

class QMenu;
class QWidget;

namespace opscope {

ThemeChoice rememberedTheme();
void addThemeMenu(QMenu& viewMenu);
/// The log starts with this call.
void fillHelpMenu(QMenu& helpMenu, QWidget& window);

}  // namespace opscope
