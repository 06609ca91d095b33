#pragma once

class QMenu;
class QWidget;

namespace opscope {

class ProfileController;
class Workspace;

/// The total, the timeline, the frame history and the table. It shares the selection.
QWidget* makeProfilePanel(Workspace& workspace, ProfileController& profiles, QMenu& exports);

}  // namespace opscope
