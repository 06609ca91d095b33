#pragma once

class QWidget;

namespace opscope {

class DiffController;
class Workspace;

/// Lists what differs between two models, and shares the graph's selection.
QWidget* makeDiffPanel(Workspace& workspace, DiffController& diffs);

}  // namespace opscope
