#pragma once

#include <QWidget>

#include "widgets/graph/scene.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

class LabelCache;
class SceneKeeper;

/// Shows the workspace's document through a view that pans and zooms. GraphInput steers it.
class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  static constexpr double kReadableZoom = 0.9;

  explicit GraphCanvas(Workspace& workspace);
  ~GraphCanvas() override;

  /// Null while the document is being laid out.
  const Scene* scene() const;
  SceneKeeper& keeper() const { return *keeper_; }
  const Card* selectedCard() const;
  /// Selects a card, be it a node or a folded group.
  void choose(const Card* card);

  double zoom() const { return zoom_; }
  /// From afar, cards show their time in the place of their kind.
  bool showsTimeTiles() const;
  QRectF visibleRect() const { return {corner_, QSizeF(size()) / zoom_}; }
  QPointF toScene(QPointF point) const { return corner_ + point / zoom_; }
  QPointF fromScene(QPointF point) const { return (point - corner_) * zoom_; }

  void panBy(QPointF pixels) { moveView(corner_ - pixels / zoom_, zoom_); }
  /// Keeps the scene's point under `anchor` in its place.
  void zoomBy(double factor, QPointF anchor);
  void zoomBy(double factor) { zoomBy(factor, QRectF(rect()).center()); }
  void centerOn(QPointF point);
  /// Wraps the graph so that all of it fills the canvas. It stays wrapped until `showStart`.
  void showAll();
  /// The top of a model, or the slowest step of a pipeline.
  void showStart();
  /// The top of a stage or a function, or with any other name that of the main graph.
  void showRegion(const std::string& name);
  void revealSelection();

 signals:
  void sceneChanged();
  void viewChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// What the view keeps to, until the user moves it.
  enum class Focus : uint8_t { None, Start, Whole };

  void keepFocus();
  void followSlowestStep();
  void followScene(const Scene* before);
  void keepInPlace(const Scene& before);
  void setView(QPointF corner, double zoom);
  void moveView(QPointF corner, double zoom);
  void showTop(const QRectF& box, QPointF entry);
  double fittingZoom() const;

  Workspace& workspace_;
  std::unique_ptr<SceneKeeper> keeper_;
  std::unique_ptr<LabelCache> labels_;
  Focus focus_ = Focus::Start;
  NodeId followed_ = kNoNode;  ///< the slow step in the middle of the view
  int timesSeen_ = 0;          ///< how often the times have changed since the view went to the start
  QPointF corner_;
  double zoom_ = kReadableZoom;
};

}  // namespace opscope
