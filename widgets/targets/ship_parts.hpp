#pragma once

class QWidget;

namespace opscope {

class ModelController;
class ModelOpener;
class RepairController;
class TargetController;
class TryoutController;
class Workspace;

/// What the panels of the Ship view show, and what their buttons act on.
struct ShipParts {
  QWidget& window;
  Workspace& workspace;
  TargetController& targets;
  RepairController& repairs;
  TryoutController& tryouts;
  ModelController& model;
  ModelOpener& opener;
};

}  // namespace opscope
