#pragma once

class QMenu;
class QWidget;

namespace opscope {

class LiveController;
class ModelController;
class Workspace;

/// The picture with its controls. Its commands go into `runMenu`.
QWidget* makePicturePanel(Workspace& workspace, LiveController& live, ModelController& model, QMenu& runMenu);

}  // namespace opscope
