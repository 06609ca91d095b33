#pragma once

#include "core/drawing/annotations.hpp"
#include "widgets/graph/scene.hpp"
#include "widgets/state/background_job.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

/// Keeps a scene and its annotations in step with the workspace, and knows what is folded.
class SceneKeeper : public QObject {
  Q_OBJECT

 public:
  explicit SceneKeeper(Workspace& workspace);

  /// Null while a new document is being laid out.
  const std::shared_ptr<const Scene>& scene() const { return scene_; }
  const drawing::Annotations& annotations() const { return annotations_; }

  /// The card of the workspace's selection, or else a chosen group. Null while a hidden node is being unfolded, since
  /// commands act on the selection, and no other card may seem to be it.
  const Card* selectedCard() const;
  /// Selects a card's node. A folded scope or region is no node, so it is selected only here. Null clears both.
  void choose(const Card* card);

  /// Folds the selected card's constants, or the card into its reader, or else the group around it.
  void foldSelection();
  void unfoldSelection();
  void foldAll(drawing::Group::Kind kind);
  /// Opens all groups, and leaves the constants as they are.
  void unfoldAll();
  void unfoldComputedConstants();
  void foldConstants();
  /// It takes effect whenever something runs.
  void setFoldsSteps(bool folds);
  /// Wraps the scene to a page so many times as wide as it is high, or with 0 unwraps it. False where it already is so.
  bool setWrapping(double aspect);

 signals:
  /// `before` is the scene of the same nodes that it replaces, or null.
  void sceneReplaced(const opscope::Scene* before);
  void selectionMoved();
  void timesChanged();
  /// Those of the backends and the targets.
  void answersChanged();
  /// What shows at any zoom: tints, dimming and faults.
  void colorsChanged();

 private:
  void followDocument();
  void followSelection();
  void followTimes();
  void followMarks();
  void followLooks();
  void askColumns();
  void layOut();
  void arrange(const std::function<std::shared_ptr<const Scene>(const std::stop_token&)>& build);
  void setScene(std::shared_ptr<const Scene> scene);
  void layOutFolded();
  bool unfoldSelectedConstant();
  bool unfoldAroundSelection();
  bool updateLeads();

  Workspace& workspace_;
  std::shared_ptr<const Scene> scene_;
  std::shared_ptr<const Scene> unwrapped_;  ///< null while it is being laid out
  double aspect_ = 0;
  drawing::Annotations annotations_;
  drawing::Folding folding_;
  bool foldsSteps_ = false;
  NodeId chosen_ = kNoNode;  ///< a node in the card that is selected, where that is or becomes a folded group
  int targetRows_ = 0;       ///< of the newest layout, which may be under way
  BackgroundJob layout_;
  BackgroundJob answers_;
};

}  // namespace opscope
