#pragma once

class QMenu;
class QWidget;

namespace opscope {

class ModelController;
class Workspace;

/// The opened model's inputs and outputs, and what to feed it. Adds its actions to the menu too.
QWidget* makeModelPanel(Workspace& workspace, ModelController& model, QMenu& runMenu);
/// The outputs of the last run: their figures, their values, and a picture or the top classes.
QWidget* makeOutputsPanel(Workspace& workspace, ModelController& model);

}  // namespace opscope
