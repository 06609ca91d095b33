#pragma once

class QMenu;
class QWidget;

namespace opscope {

class GraphCanvas;
class RepairController;
class Workspace;
struct ShipParts;

/// What the last edit changed, its cost and its proof, with Before and After, Undo, Redo and Export.
QWidget* makeRepairPanel(const ShipParts& ship);
/// Undo, Redo, the cuts, the folds and Export. The cuts are also the canvas's context menu.
void fillEditMenu(QMenu& editMenu, GraphCanvas& canvas, Workspace& workspace, RepairController& repairs);

}  // namespace opscope
