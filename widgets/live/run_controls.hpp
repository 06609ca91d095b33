#pragma once

#include "widgets/live/live_view.hpp"

class QMenu;
class QToolBar;

namespace opscope {

/// Adds the choice of pipeline, source, backend and threads, the switches and Pause. They follow the controller.
void addRunControls(QToolBar& bar, QMenu& menu, Workspace& workspace, LiveController& live);

/// The camera's resolution, rotation, and mirroring of the preview.
QWidget* makePictureControls(LiveController& live, LiveView& view);

/// What the user last chose in these controls, with no source.
LiveSettings rememberedLiveSettings();

}  // namespace opscope
