#pragma once

class QAction;
class QWidget;

namespace opscope {

class DiffController;
class Workspace;

/// Lists what differs between two models, and shares the graph's selection. `choose` asks for the second model.
QWidget* makeDiffPanel(Workspace& workspace, DiffController& diffs, QAction& choose);

}  // namespace opscope
