#pragma once

class QMenu;
class QWidget;

namespace opscope {

class ProfileController;
class Workspace;

/// The summary, the frame history, the timeline and the table. It shares the selection. A button opens `commands`.
QWidget* makeProfilePanel(Workspace& workspace, ProfileController& profiles, QMenu& commands);

}  // namespace opscope
