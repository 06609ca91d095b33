#pragma once

#include "widgets/live/live_controller.hpp"

class QMenu;
class QToolBar;

namespace opscope {

struct Shell;

/// Adds the choice of document, source, backend and threads, and the commands that run what is on show. Call it when
/// the panels have made their commands.
void fillToolBar(QToolBar& bar, const Shell& shell);
/// The ways to choose a source that is no camera.
void addSourceCommands(QMenu& runMenu, LiveController& live);

/// What the user last chose in these controls, with no source.
LiveSettings rememberedLiveSettings();

}  // namespace opscope
