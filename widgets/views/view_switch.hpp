#pragma once

class QMenu;
class QWidget;

namespace opscope {

class Views;

/// A button for each view. The menu gets the same commands.
QWidget* makeViewSwitch(Views& views, QMenu& viewMenu);
/// Shows and hides the panels of the view on show.
QMenu& addPanelsMenu(Views& views, QMenu& viewMenu);

}  // namespace opscope
