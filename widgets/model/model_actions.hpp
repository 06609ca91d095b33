#pragma once

class QMenu;
class QWidget;

namespace opscope {

class ModelController;

/// Adds "runModel", "runLive" and "profileModel" to the menu, as children of `owner`.
void addModelActions(QWidget& owner, QMenu& menu, ModelController& model);

}  // namespace opscope
