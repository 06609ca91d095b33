#pragma once

class QMenu;

namespace opscope {

/// Adds the Theme submenu, and applies the remembered choice.
void addThemeMenu(QMenu& viewMenu);
void fillHelpMenu(QMenu& helpMenu);

}  // namespace opscope
