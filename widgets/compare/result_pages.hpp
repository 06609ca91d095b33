#pragma once

class QWidget;

namespace opscope {

class CompareController;
class Workspace;

/// The first wrong node, each tensor's error, and the two tensors with their difference.
QWidget* makeValuesPage(Workspace& workspace, CompareController& controller);
/// The times of several backends: the totals, and a bar for each node and backend.
QWidget* makeTimesPage(Workspace& workspace, CompareController& controller);

}  // namespace opscope
