#pragma once

class QMenu;
class QWidget;

namespace opscope {

class DiffController;
class GraphCanvas;
class Workspace;

/// Chooses what the cards are coloured by, keeps their colours current, and shows the legend. Its choices go into the
/// menu too.
QWidget* makeColorPicker(Workspace& workspace, const GraphCanvas& canvas, DiffController& diffs, QMenu& menu);

}  // namespace opscope
