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
  QRectF visibleRect() const { return {corner_, QSizeF(size()) / zoom_}; }
  QPointF toScene(QPointF point) const { return corner_ + point / zoom_; }
  QPointF fromScene(QPointF point) const { return (point - corner_) * zoom_; }

  void panBy(QPointF pixels) { setView(corner_ - pixels / zoom_, zoom_); }
  /// Keeps the scene's point under `anchor` in its place.
  void zoomBy(double factor, QPointF anchor);
  void zoomBy(double factor) { zoomBy(factor, QRectF(rect()).center()); }
  void centerOn(QPointF point);
  void showAll();
  void showStart();
  void showRegion(const Region& region);

 signals:
  void sceneChanged();
  void viewChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void followScene(const Scene* before);
  void keepInPlace(const Scene& before);
  void setView(QPointF corner, double zoom);
  void showTop(const QRectF& box, QPointF entry);
  void revealSelection();
  double fittingZoom() const;

  Workspace& workspace_;
  std::unique_ptr<SceneKeeper> keeper_;
  std::unique_ptr<LabelCache> labels_;
  QPointF corner_;
  double zoom_ = kReadableZoom;
};

}  // namespace opscope
