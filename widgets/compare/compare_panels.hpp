#pragma once

class QWidget;

namespace opscope {

class CompareController;
class Workspace;

/// Two backends or two models: each tensor's error, and the two tensors with their difference.
QWidget* makeComparePanel(Workspace& workspace, CompareController& controller);
/// The times of several backends: a bar for each node and backend, and the totals.
QWidget* makeSideBySidePanel(Workspace& workspace, CompareController& controller);

}  // namespace opscope
