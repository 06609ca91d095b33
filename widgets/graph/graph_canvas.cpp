#include "widgets/graph/graph_canvas.hpp"

#include <QPainter>

#include "widgets/graph/scene_painter.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr double kLargestZoom = 4;
constexpr double kMargin = 14;
constexpr double kRoomAfterEntry = 290;  // half a card, and the minimap

}  // namespace

GraphCanvas::GraphCanvas(Workspace& workspace) : workspace_(workspace) {
  setAccessibleName("Op graph");
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(320, 160);
  connect(&workspace, &Workspace::documentChanged, this, &GraphCanvas::layOutDocument);
  connect(&workspace, &Workspace::selectionChanged, this, &GraphCanvas::revealSelection);
  connect(&workspace, &Workspace::timesChanged, this, qOverload<>(&QWidget::update));
  connect(&workspace, &Workspace::columnsChanged, this, [this] {
    if (std::ssize(workspace_.columns()) != badgeCount_) layOutDocument();
    update();
  });
}

const Card* GraphCanvas::selectedCard() const { return scene_ ? scene_->cardFor(workspace_.selection()) : nullptr; }

void GraphCanvas::layOutDocument() {
  const auto document = workspace_.document();
  // A scene with the same nodes can stay up meanwhile, since the ids of the selection and the times still fit it.
  if (scene_ && !hasSameNodes(scene_->document.get(), document.get())) setScene(nullptr);
  if (!document) return layout_.cancel();
  badgeCount_ = static_cast<int>(workspace_.columns().size());
  layout_.start(
      [this, document, badges = badgeCount_](std::stop_token stop) {
        auto scene = std::make_shared<const Scene>(buildScene(document, badges, std::move(stop)));
        return [this, scene] { setScene(scene); };
      },
      [this](const QString& message) {
        workspace_.post({"layout", "The graph cannot be drawn: " + message, true});
      });
}

void GraphCanvas::setScene(std::shared_ptr<const Scene> scene) {
  const bool keepsView = scene_ != nullptr;
  const bool cardsMoved = scene_ && scene && scene_->badgeCount != scene->badgeCount;
  scene_ = std::move(scene);
  emit sceneChanged();
  update();
  if (!keepsView) showStart();
  if (!keepsView || cardsMoved) revealSelection();
}

double GraphCanvas::fittingZoom() const {
  if (!scene_ || scene_->bounds.isEmpty()) return 1;
  return std::min(
      {(width() - 2 * kMargin) / scene_->bounds.width(), (height() - 2 * kMargin) / scene_->bounds.height(), 1.0});
}

void GraphCanvas::setView(QPointF corner, double zoom) {
  if (!scene_) return;
  zoom_ = zoom;
  // Some of the graph always stays in sight.
  const QSizeF reach = QSizeF(size()) / zoom_;
  const QRectF& bounds = scene_->bounds;
  corner_ = {std::clamp(corner.x(), bounds.left() - 0.85 * reach.width(), bounds.right() - 0.15 * reach.width()),
             std::clamp(corner.y(), bounds.top() - 0.85 * reach.height(), bounds.bottom() - 0.15 * reach.height())};
  update();
  emit viewChanged();
}

void GraphCanvas::zoomBy(double factor, QPointF anchor) {
  const double zoom = std::clamp(zoom_ * factor, std::min(fittingZoom(), 0.25), kLargestZoom);
  setView(toScene(anchor) - anchor / zoom, zoom);
}

void GraphCanvas::centerOn(QPointF point) { setView(point - QRectF(rect()).center() / zoom_, zoom_); }

void GraphCanvas::showAll() {
  if (!scene_) return;
  zoom_ = fittingZoom();
  centerOn(scene_->bounds.center());
}

void GraphCanvas::showStart() {
  if (!scene_) return;
  const std::vector<Region>& regions = scene_->regions;
  if (regions.size() < 2 || scene_->document->sections.empty()) return showTop(scene_->bounds, scene_->entry);
  // A pipeline opens on its last two stages, since the earlier ones idle while a hand is followed.
  const double leftmost = regions.back().entry.x() + kRoomAfterEntry - width() / kReadableZoom;
  const QPointF corner = regions[regions.size() - 2].box.topLeft() - QPointF(kMargin, kMargin);
  setView({std::max(corner.x(), leftmost), corner.y()}, kReadableZoom);
}

void GraphCanvas::showRegion(const Region& region) { showTop(region.box, region.entry); }

void GraphCanvas::showTop(const QRectF& box, QPointF entry) {
  const double reach = width() / kReadableZoom;
  const double spare = box.width() + 2 * kMargin - reach;
  const double left = box.left() - kMargin;
  const double x = spare > 0 ? std::clamp(entry.x() - reach / 2, left, left + spare) : left + spare / 2;
  setView({x, box.top() - kMargin}, kReadableZoom);
}

void GraphCanvas::revealSelection() {
  update();
  const Card* card = selectedCard();
  if (!card || visibleRect().contains(card->box)) return;
  zoom_ = std::max(zoom_, kReadableZoom);
  centerOn(card->box.center());
}

void GraphCanvas::resizeEvent(QResizeEvent* /*event*/) { emit viewChanged(); }

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (!scene_ || scene_->cards.empty()) {
    const char* text = scene_                  ? "This model has no nodes."
                       : workspace_.document() ? "Laying out the graph…"
                                               : "Drop a model here, or choose File > Open.";
    drawLabel(painter, rect(), text, paintFont(14), theme().muted, Qt::AlignHCenter);
    return;
  }
  painter.scale(zoom_, zoom_);
  painter.translate(-corner_);
  paintScene(painter, *scene_,
             {workspace_.columns(), workspace_.times().get(), workspace_.selection(), workspace_.marks()}, theme(),
             visibleRect(), zoom_);
}

}  // namespace opscope
