#pragma once

class QWidget;

namespace opscope {

class Workspace;

/// The selected node's attributes, tensors, weights and reasons; with no selection, the document's summary.
QWidget* makeInspector(Workspace& workspace);
/// What spdlog's default logger is told. Make the first one before any other thread logs.
QWidget* makeLogPanel();
/// The workspace's notices, a line each.
QWidget* makeNoticeBar(Workspace& workspace);

}  // namespace opscope
